import json

import pytest

import bpgen
from tests.gke.support import build, documents, reserved, spot
from tests.support import write_blueprint

GOOGLE = "us-docker.pkg.dev/gce-ai-infra/"
A4 = {"p": spot("a4-highgpu-8g")}
VENDOR = """\
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: vendor, namespace: gpudirect-system}
"""


@pytest.fixture(scope="module")
def mixed():
    return build(
        pools={
            "a4": spot("a4-highgpu-8g"),
            "ultra": spot("a3-ultragpu-8g"),
            "mega": spot("a3-megagpu-8g"),
            "high": spot("a3-highgpu-8g"),
            "small": spot("a3-highgpu-2g"),
            "a4x": reserved("a4x-highgpu-4g", "r", 36),
            "h4d": {"machine": "h4d-standard-192", "nodes": 2},
        }
    )


@pytest.mark.parametrize(
    ("pool", "call", "modes"),
    [
        ("a4", "pool_a4", ["NetDevice"] + ["RDMA"] * 8),
        ("a4x", "pool_a4x-1", ["NetDevice"] + ["RDMA"] * 4),
        ("mega", "pool_mega", ["NetDevice"] * 8),
        ("high", "pool_high", ["NetDevice"] * 4),
        ("h4d", "pool_h4d", ["RDMA"]),
    ],
)
def test_a_pods_interfaces_lead_to_its_nodes_subnets_in_order(mixed, pool, call, modes):
    annotations = mixed.pod(pool)["metadata"]["annotations"]
    first, *rest = json.loads(annotations["networking.gke.io/interfaces"])
    networks, sets = mixed.all("Network"), mixed.all("GKENetworkParamSet")
    reached = [sets[networks[i["network"]]["spec"]["parametersRef"]["name"]]["spec"] for i in rest]

    assert first == {"interfaceName": "eth0", "network": "default"}
    assert [i["interfaceName"] for i in rest] == [f"eth{n + 1}" for n in range(len(modes))]
    assert [each["deviceMode"] for each in reached] == modes
    assert [{"network": s["vpc"], "subnetwork": s["vpcSubnet"]} for s in reached] == (
        mixed.folder.root.modules[call].inputs["additional_networks"]
    )


def test_each_pool_gets_its_own_installer_and_no_other(mixed):
    images = {}
    for daemon in mixed.all("DaemonSet").values():
        pod = daemon["spec"]["template"]["spec"]
        working = pod.get("initContainers", pod["containers"])[-1]
        image = working["image"].removeprefix(GOOGLE).partition("@")[0]
        images.setdefault(pod["nodeSelector"]["bpgen.dev/pool"], []).append(image)

    injector = "gcr.io/gke-release/nri-device-injector"
    assert images == {
        "a4": ["gpudirect-gib/nccl-plugin-gib:v1.1.1"],
        "ultra": ["gpudirect-gib/nccl-plugin-gib:v1.1.1"],
        "a4x": ["gpudirect-gib/nccl-plugin-gib-arm64:v1.1.0"],
        "mega": ["gpudirect-tcpxo/nccl-plugin-gpudirecttcpx-dev:v1.0.15", injector],
        "high": ["gpudirect-tcpx/nccl-plugin-gpudirecttcpx-dev:v3.1.9", injector],
    }


@pytest.mark.parametrize("sample", ["job", "nccl-test"])
@pytest.mark.parametrize(
    ("pool", "image", "devices"),
    [
        ("mega", "gpudirect-tcpxo/tcpgpudmarxd-dev:v1.0.21", 11),
        ("high", "gpudirect-tcpx/tcpgpudmarxd-dev:v2.0.12", 10),
    ],
)
def test_the_paired_sidecar_is_given_the_gpus(mixed, sample, pool, image, devices):
    pod = mixed.pod(pool, sample)
    _, sidecar = pod["spec"]["initContainers"]  # after the wait for its installer
    (given,) = documents(
        pod["metadata"]["annotations"][f"devices.gke.io/container.{sidecar['name']}"]
    )

    assert (sidecar["image"], sidecar["restartPolicy"]) == (GOOGLE + image, "Always")
    assert len(given) == devices
    assert {"path": "/dev/nvidia7"} in given


def test_a_job_on_nvl72_stays_in_one_rack_and_claims_its_domain(mixed):
    pod = mixed.pod("a4x", "nccl-test")["spec"]
    domain = mixed.one("ComputeDomain", "samples/a4x/nccl-test.yaml")["spec"]

    assert pod["nodeSelector"]["cloud.google.com/gke-nodepool"] == "a4x-0"
    assert [claim["resourceClaimTemplateName"] for claim in pod["resourceClaims"]] == [
        domain["channel"]["resourceClaimTemplate"]["name"]
    ]
    assert "kubernetes.io/arch" in [toleration["key"] for toleration in pod["tolerations"]]
    assert "k8s_dra-driver-quota" in mixed.folder.root.modules["chart_dra-driver"].needs


def test_dranet_has_claims_and_no_network_objects():
    built = build(pools=A4, gke={"networking": "dranet"})
    claim, pod = built.one("ResourceClaimTemplate"), built.pod("p")

    assert built.all("Network") == {}
    assert claim["spec"]["spec"]["devices"]["requests"][0]["exactly"] == {
        "deviceClassName": "mrdma.google.com",
        "allocationMode": "All",
    }
    assert "metadata" not in pod
    assert (
        pod["spec"]["resourceClaims"][0]["resourceClaimTemplateName"] == claim["metadata"]["name"]
    )
    assert pod["spec"]["containers"][0]["resources"]["claims"] == [{"name": "rdma"}]


def test_network_names_fit_gke_and_tell_calendar_reservations_apart():
    pools = {
        name: reserved("a4-highgpu-8g", name, 2, type="calendar") for name in ("a" * 24, "b" * 24)
    }
    names = build(name="n" * 40, pools=pools).all("Network")

    assert len(names) == 1 + 8 + 8
    assert max(map(len, names)) <= 41


def test_images_can_be_replaced():
    tcpxo = {"image": "example.com/plugin:2", "sidecar_image": "example.com/daemon:2"}
    built = build(
        pools={"p": spot("a3-megagpu-8g", job_image="example.com/mine:1")},
        gke={"components": {"tcpxo": tcpxo, "device-injector": {"enabled": False}}},
    )
    installer, job = built.one("DaemonSet")["spec"]["template"]["spec"], built.pod("p")["spec"]

    assert {step["image"] for step in installer["initContainers"]} == {"example.com/plugin:2"}
    assert job["initContainers"][-1]["image"] == "example.com/daemon:2"
    assert job["containers"][0]["image"] == "example.com/mine:1"


def test_everything_can_be_left_out():
    off = {name: {"enabled": False} for name in ("networks", "gib-arm64", "dra-driver")}
    built = build(pools={"p": reserved("a4x-highgpu-4g", "r")}, gke={"components": off})

    releases = [name for name in built.folder.root.modules if name.startswith(("k8s_", "chart_"))]
    assert releases == ["k8s_storage-class"]


def test_a_users_manifest_takes_the_place_of_bpgens_byte_for_byte():
    built = build(pools=A4, gke={"components": {"gib": {"manifest": VENDOR}}})

    assert built.text("manifests/gib.yaml") == VENDOR
    assert list(built.all("DaemonSet")) == ["vendor"]
    assert built.folder.root.modules["k8s_gib"].inputs["namespace"] == "gpudirect-system"


def test_a_missing_vendor_manifest_is_named_in_the_readme_until_given():
    pools = {"p": reserved("a4x-maxgpu-4g-metal", "r")}
    given = {"components": {"asapd-lite": {"manifest": VENDOR}}}

    assert "`asapd-lite` is not installed" in build(pools=pools).guide("before")
    assert "asapd-lite" not in build(pools=pools, gke=given).guide("before")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "holds no YAML mapping"),
        ("- a\n", "holds no YAML mapping"),
        ("a: 1\nb: [\n", "is not YAML (its line 3)"),
        ("a: !!python/name:os.system\n", "is not YAML"),
        ("a: 2020-13-45\n", "is not YAML"),
        ("a: " + "[" * 400, "is not YAML"),
        (VENDOR + "---\nkind: Pod\nmetadata: 3\n", "document 2"),
        ("{apiVersion: v1, kind: Secret, metadata: {name: s}}", "Terraform's state"),
    ],
    ids=range(8),
)
def test_a_bad_manifest_is_refused(tmp_path, text, says):
    blueprint = {"pools": A4, "gke": {"components": {"gib": {"manifest": text}}}}
    (found,) = bpgen.validate(write_blueprint(tmp_path, blueprint))

    assert (found.code, found.path) == ("gke-component-text", "gke.components.gib.manifest")
    assert says in found.message
