"""Real plans of every clustered machine on GKE, against figures from Google's documentation."""

from ipaddress import ip_network
from itertools import combinations

import pytest

from tests.support import plan

pytestmark = pytest.mark.slow

POOLS = {
    "a4x": {"machine": "a4x-highgpu-4g", "nodes": 18, "capacity": "reservation"},
    "a4": {"machine": "a4-highgpu-8g", "nodes": 2, "capacity": "spot"},
    "ultra": {"machine": "a3-ultragpu-8g", "nodes": 2, "capacity": "spot"},
    "mega": {"machine": "a3-megagpu-8g", "nodes": 2, "capacity": "spot"},
    "high": {"machine": "a3-highgpu-8g", "nodes": 2, "capacity": "spot"},
    "edge": {"machine": "a3-edgegpu-8g", "nodes": 2, "capacity": "spot"},
    **{
        f"high{n}": {"machine": f"a3-highgpu-{n}g", "nodes": 1, "capacity": "spot"}
        for n in (1, 2, 4)
    },
    "a2": {"machine": "a2-ultragpu-4g", "nodes": 1, "driver": "default"},
    "g2": {"machine": "g2-standard-24", "nodes": 1, "image": "ubuntu"},
    "g4": {"machine": "g4-standard-384", "nodes": 1},
    "h4d": {"machine": "h4d-highmem-192-lssd", "nodes": 2},
    "c2d": {"machine": "c2d-standard-112", "nodes": 1},
    "cpu": {"machine": "n4-standard-16", "nodes": 1, "boot_disk": {"size_gb": 80}},
}
BARE_METAL = {
    "max": {"machine": "a4x-maxgpu-4g-metal", "nodes": 18, "capacity": "reservation"},
    "a5x": {"machine": "a5x-highgpu-4g-metal", "nodes": 18, "capacity": "reservation"},
}

# Each NIC after nic0, as the profile and MTU of its VPC.
HOST, DATA = (None, 8896), (None, 8244)
ROCE, METAL, FALCON = ((f"us-central1-b-vpc-{p}", 8896) for p in ("roce", "roce-metal", "falcon"))
HYPERDISK, PD = "hyperdisk-balanced", "pd-balanced"
EXPECTED = {
    # node pool: accelerator, count, local SSDs, boot disk, NICs, VPCs and subnets behind those
    "a5x-0": ("nvidia-vr200", 4, 4, HYPERDISK, [], 0, 0),
    "max-0": ("nvidia-gb300", 4, 4, HYPERDISK, [HOST] + [METAL] * 8, 2, 2),
    "a4x-0": ("nvidia-gb200", 4, 4, HYPERDISK, [HOST] + [ROCE] * 4, 2, 5),
    "a4": ("nvidia-b200", 8, 32, HYPERDISK, [HOST] + [ROCE] * 8, 2, 9),
    "ultra": ("nvidia-h200-141gb", 8, 32, HYPERDISK, [HOST] + [ROCE] * 8, 2, 9),
    "mega": ("nvidia-h100-mega-80gb", 8, 16, PD, [DATA] * 8, 8, 8),
    "high": ("nvidia-h100-80gb", 8, 16, PD, [DATA] * 4, 4, 4),
    "edge": ("nvidia-h100-80gb", 8, 16, PD, [DATA] * 4, 4, 4),
    "high1": ("nvidia-h100-80gb", 1, 2, PD, [], 0, 0),
    "high2": ("nvidia-h100-80gb", 2, 4, PD, [], 0, 0),
    "high4": ("nvidia-h100-80gb", 4, 8, PD, [], 0, 0),
    "a2": ("nvidia-a100-80gb", 4, 4, PD, [], 0, 0),
    "g2": ("nvidia-l4", 2, 0, PD, [], 0, 0),
    "g4": ("nvidia-rtx-pro-6000", 8, 0, HYPERDISK, [HOST], 1, 1),
    "h4d": (None, 0, 10, HYPERDISK, [FALCON], 1, 1),
    "c2d": (None, 0, 0, PD, [], 0, 0),
}


@pytest.fixture(scope="module")
def virtual(tmp_path_factory):
    return plan(tmp_path_factory.mktemp("virtual"), {"pools": POOLS})


@pytest.fixture(scope="module")
def metal(tmp_path_factory):
    blueprint = {"pools": BARE_METAL, "gke": {"release_channel": "none"}}
    return plan(tmp_path_factory.mktemp("metal"), blueprint)


def node_config(planned, pool):
    return planned.named("google_container_node_pool")[pool]["node_config"][0]


def attachments(planned, pool):
    node_pool = planned.named("google_container_node_pool")[pool]
    return node_pool["network_config"][0].get("additional_node_network_configs", [])


@pytest.mark.parametrize("pool", EXPECTED)
def test_hardware_and_nics(pool, virtual, metal):
    planned = metal if pool.removesuffix("-0") in BARE_METAL else virtual
    accelerator, count, ssds, disk, nics, vpcs, subnets = EXPECTED[pool]
    config, attached = node_config(planned, pool), attachments(planned, pool)
    networks = planned.named("google_compute_network")

    gpus = [(gpu["type"], gpu["count"]) for gpu in config.get("guest_accelerator", [])]
    assert gpus == ([(accelerator, count)] if accelerator else [])
    assert sum(c["local_ssd_count"] for c in config["ephemeral_storage_local_ssd_config"]) == ssds
    assert config["disk_type"] == disk
    behind = [networks[nic["network"]] for nic in attached]
    assert [((n["network_profile"] or "").split("/")[-1] or None, n["mtu"]) for n in behind] == nics
    assert len({nic["network"] for nic in attached}) == vpcs
    assert len({nic["subnetwork"] for nic in attached}) == subnets


@pytest.mark.parametrize("pool", ["a4x-0", "a4", "mega", "high", "h4d"])
def test_ranges_rise_with_the_nic_and_never_overlap(pool, virtual):
    subnets = virtual.named("google_compute_subnetwork")
    primary = virtual.one("google_compute_subnetwork", "network")
    rails = [subnets[nic["subnetwork"]] for nic in attachments(virtual, pool)]
    ranges = [ip_network(subnet["ip_cidr_range"]) for subnet in [primary, *rails]]
    secondary = [ip_network(r["ip_cidr_range"]) for r in primary["secondary_ip_range"]]

    assert ranges == sorted(ranges)
    assert all(cidr.num_addresses - 4 >= 4000 for cidr in ranges)
    assert not any(a.overlaps(b) for a, b in combinations(ranges + secondary, 2))


def test_pools_of_one_fabric_share_its_rails(virtual):
    assert attachments(virtual, "a4") == attachments(virtual, "ultra")


def test_rdma_vpcs_get_no_firewall_or_nat_and_others_get_their_own(virtual):
    for change in virtual.changes:
        if change["type"] == "google_compute_network":
            module = change["module_address"].removeprefix("module.")
            profile = change["change"]["after"]["network_profile"]
            assert bool(virtual.all("google_compute_firewall", module)) == (profile is None)
            assert bool(virtual.all("google_compute_router_nat", module)) == (module == "network")
            if profile:
                assert profile.startswith("https://www.googleapis.com/compute/v1/projects/acme-ml/")


def test_a4x_max_uses_the_one_subnet_that_google_makes(metal):
    _, *rdma = attachments(metal, "max-0")
    assert {nic["subnetwork"] for nic in rdma} == {f"default-subnet-1-{rdma[0]['network']}"}
    assert len(metal.all("google_compute_subnetwork")) == 2  # the two host networks


def test_bare_metal_settings(metal):
    cluster, config = metal.one("google_container_cluster"), node_config(metal, "max-0")
    assert (cluster["enable_shielded_nodes"], cluster["enable_multi_networking"]) == (False, False)
    assert cluster["release_channel"] == [{"channel": "UNSPECIFIED"}]
    assert config["linux_node_config"][0]["hugepages_config"][0]["hugepage_size_2m"] == 4096
    assert config["labels"]["cloud.google.com/gke-networking-dra-driver"] == "true"
    a5x = metal.named("google_container_node_pool")["a5x-0"]
    assert a5x["management"] == [{"auto_repair": False, "auto_upgrade": False}]
    assert a5x["node_config"][0]["disk_size_gb"] == 400


def test_images_drivers_and_helper_pools(virtual):
    def driver(pool):
        (gpu,) = node_config(virtual, pool)["guest_accelerator"]
        return gpu["gpu_driver_installation_config"][0]["gpu_driver_version"]

    assert [driver(p) for p in ("a4", "ultra", "a2")] == ["DEFAULT", "LATEST", "DEFAULT"]
    assert driver("g2") == "DEFAULT"  # `latest` is for Container-Optimized OS only
    assert node_config(virtual, "g2")["image_type"] == "UBUNTU_CONTAINERD"
    assert node_config(virtual, "mega")["gvnic"] == [{"enabled": True}]
    cpu = node_config(virtual, "cpu")
    assert (cpu["machine_type"], cpu["disk_size_gb"]) == ("n4-standard-16", 80)
    assert cpu["disk_type"] == HYPERDISK  # N4 takes no Persistent Disk, which is GKE's default


def test_the_cluster_is_private_regional_and_least_privileged(virtual):
    cluster = virtual.one("google_container_cluster")
    (endpoints,) = cluster["control_plane_endpoints_config"]
    assert cluster["location"] == "us-central1"
    assert cluster["datapath_provider"] == "ADVANCED_DATAPATH"
    assert cluster["enable_multi_networking"]
    assert cluster["deletion_protection"]
    assert cluster["workload_identity_config"] == [{"workload_pool": "acme-ml.svc.id.goog"}]
    assert cluster["private_cluster_config"][0]["enable_private_nodes"]
    assert cluster["private_cluster_config"][0]["enable_private_endpoint"]
    assert endpoints["dns_endpoint_config"][0]["allow_external_traffic"]
    assert virtual.one("google_compute_subnetwork", "network")["private_ip_google_access"]
    assert not any(
        "0.0.0.0/0" in r["source_ranges"] for r in virtual.all("google_compute_firewall")
    )
    assert {
        grant["role"] for grant in virtual.all("google_project_iam_member", "node_identity")
    } == {
        "roles/container.defaultNodeServiceAccount",
        "roles/artifactregistry.reader",
    }
    apis = {
        api["service"]: api["disable_on_destroy"] for api in virtual.all("google_project_service")
    }
    assert apis["container.googleapis.com"] is False
    assert not any(apis.values())


def test_tpu_pools_get_their_extra_nics_only_by_asking(tmp_path):
    """Counts from "Configure automated networking for accelerator VMs", column Additional VPCs."""
    asks = {"extra_nics": True}
    pools = {
        "four": {"machine": "ct6e-standard-4t", "topology": "2x4", "slices": 2, **asks},
        "eight": {"machine": "ct6e-standard-8t", "topology": "2x4", **asks},
        "seven": {"machine": "tpu7x-standard-4t", "topology": "2x2x2", **asks},
        "plain": {"machine": "ct6e-standard-4t", "topology": "2x4", "slices": 2},
    }
    planned = plan(tmp_path, {"pools": pools})

    expected = {"four-0": 2, "four-1": 2, "eight": 4, "seven-0": 2, "plain-0": 0}
    for pool, vpcs in expected.items():
        nics, labels = attachments(planned, pool), node_config(planned, pool)["labels"]
        assert len(nics) == len({nic["network"] for nic in nics}) == vpcs
        assert ("cloud.google.com/gke-networking-dra-driver" in labels) == bool(vpcs)
    assert attachments(planned, "four-0") == attachments(planned, "four-1")
    # As without the key: a live cluster cannot turn this back on.
    assert planned.one("google_container_cluster")["enable_multi_networking"]
