"""What the samples ask for, against Google's guides and the images' own sources."""

import re

import pytest

from tests.gke.support import STORAGE, build, reserved, spot

GIB = "us-docker.pkg.dev/gce-ai-infra/gpudirect-gib/nccl-plugin-gib"
SLICES = spot("ct6e-standard-4t", topology="4x4", slices=2)


def jobset_pod(built):
    (job,) = built.one("JobSet", "samples/p/")["spec"]["replicatedJobs"]
    return job["template"]["spec"]["template"]["spec"]


@pytest.mark.parametrize("machine", ["a4x-highgpu-4g", "a4x-maxgpu-4g-metal"])
def test_nvl72_jobs_use_an_image_that_carries_gib(machine):
    """Google's "Use gIB NCCL plugins in NVIDIA NGC containers": those from July 2026 on."""
    image = build(pools={"p": reserved(machine, "r")}).pod("p")["spec"]["containers"][0]["image"]
    year, month = re.fullmatch(r"nvcr\.io/nvidia/pytorch:(\d\d)\.(\d\d)-py3", image).groups()

    assert (int(year), int(month)) >= (26, 7)


@pytest.mark.parametrize(
    ("pool", "name", "image", "tests"),
    [
        (spot("a4-highgpu-8g"), "gib", f"{GIB}:v1.1.2", f"{GIB}-diagnostic:v1.1.2"),
        (spot("a4-highgpu-8g"), "gib", "example.com/gib:mine", f"{GIB}-diagnostic:v1.1.1"),
        (spot("a4-highgpu-8g"), "gib", f"{GIB}@sha256:{'0' * 64}", f"{GIB}-diagnostic:v1.1.1"),
        (
            reserved("a4x-highgpu-4g", "r"),
            "gib-arm64",
            f"{GIB}-arm64:v1.1.2",
            f"{GIB}-diagnostic-arm64:v1.1.2",
        ),
    ],
)
def test_the_nccl_test_is_of_the_same_release_as_googles_installer(pool, name, image, tests):
    built = build(pools={"p": pool}, gke={"components": {name: {"image": image}}})

    assert built.pod("p", "nccl-test")["spec"]["containers"][0]["image"] == tests


def test_no_volume_hides_the_python_of_rays_image():
    """Its Dockerfile puts that in /home/ray/anaconda3."""
    built = build(pools={"p": spot("g2-standard-8")}, storage=STORAGE, gke={"addons": ["ray"]})
    (group,) = built.one("RayCluster", "samples/p/")["spec"]["workerGroupSpecs"]

    def paths(pod):
        return {each["mountPath"] for each in pod["spec"]["containers"][0]["volumeMounts"]}

    assert paths(group["template"]) == paths(built.pod("p")) - {"/home"} | {"/volumes/home"}
    assert "/home" in paths(built.pod("p"))


def test_slices_with_no_nics_to_claim_use_the_hosts_network_and_still_reach_buckets():
    built = build(pools={"p": SLICES}, storage=STORAGE)
    pod = jobset_pod(built)
    volumes = {each["name"]: each for each in pod["volumes"]}
    (bucket,) = (
        each["spec"]["csi"]["volumeHandle"]
        for each in built.all("PersistentVolume", "manifests/volume-data").values()
    )

    assert (pod["hostNetwork"], pod["dnsPolicy"]) == (True, "ClusterFirstWithHostNet")
    assert volumes["volume-data"]["csi"] == {
        "driver": "gcsfuse.csi.storage.gke.io",
        "volumeAttributes": {
            "bucketName": bucket,
            "mountOptions": "implicit-dirs",
            "hostNetworkPodKSA": "true",
        },
    }
    assert volumes["volume-home"]["persistentVolumeClaim"] == {"claimName": "home"}
    assert "hostNetwork" not in built.pod("p")["spec"]
    assert "tcp_rmem" in built.guide("test")


@pytest.mark.parametrize(
    ("orchestrator", "changes"),
    [
        ("gke", {"slices": 1}),
        ("gke", {"capacity": {"type": "flex-start", "queued": True}}),
        ("gke", {"extra_nics": True}),
        ("gke-autopilot", {}),
    ],
)
def test_no_other_jobset_uses_the_hosts_network(orchestrator, changes):
    built = build(orchestrator=orchestrator, pools={"p": SLICES | changes})

    assert "hostNetwork" not in jobset_pod(built)
    assert "tcp_rmem" not in built.guide("test")


def test_a_cluster_too_old_to_mount_buckets_there_keeps_off_the_hosts_network():
    old = {"pools": {"p": SLICES}, "gke": {"version": "1.32", "release_channel": "extended"}}

    assert "hostNetwork" in jobset_pod(build(**old))
    assert "hostNetwork" not in jobset_pod(build(**old, storage={"data": {"type": "bucket"}}))


@pytest.mark.parametrize("orchestrator", ["gke", "gke-autopilot"])
def test_slices_claim_their_extra_nics(orchestrator):
    built = build(orchestrator=orchestrator, pools={"p": SLICES | {"extra_nics": True}})
    template, pod = built.one("ResourceClaimTemplate"), jobset_pod(built)
    (request,) = template["spec"]["spec"]["devices"]["requests"]
    (claim,), (main,) = pod["resourceClaims"], pod["containers"]

    assert request["exactly"] == {"deviceClassName": "netdev.google.com", "allocationMode": "All"}
    assert claim["resourceClaimTemplateName"] == template["metadata"]["name"]
    assert main["resources"]["claims"] == [{"name": claim["name"]}]
    assert "securityContext" not in main
