"""The Nodes that GKE would register for the node pools that the fake API was sent.

Nothing here comes from bpgen's catalog. The sources are Google's pages, as of October 2026: "GPU
machine types", "TPU machines", "Plan TPUs in GKE", "About GKE node sizing", "Run GPUs in GKE
Standard node pools", "Schedule GKE workloads with TAS", and the guides to A4X and to queued
provisioning. The TPU taint and the policy label are as public clusters and xpk show them.
"""

from typing import NamedTuple

GKE = "cloud.google.com/"
NODE_POOL = f"{GKE}gke-nodepool"
NETWORK_RESOURCE = "networking.gke.io.networks/"


class Machine(NamedTuple):
    vcpus: int
    memory_gb: int
    arch: str = "amd64"
    tpu: str | None = None
    chips: int = 0
    own_topology: str | None = None  # of a slice of one host


MACHINES = {
    "a4x-maxgpu-4g-metal": Machine(144, 960, "arm64"),
    "a4x-highgpu-4g": Machine(140, 884, "arm64"),
    "a4-highgpu-8g": Machine(224, 3968),
    "a3-ultragpu-8g": Machine(224, 2952),
    "a3-megagpu-8g": Machine(208, 1872),
    "a3-highgpu-8g": Machine(208, 1872),
    "a3-edgegpu-8g": Machine(208, 1872),
    "a2-ultragpu-1g": Machine(12, 170),
    "a2-megagpu-16g": Machine(96, 1360),
    "g4-standard-384": Machine(384, 1440),
    "g4-standard-6": Machine(6, 22),
    "g2-standard-4": Machine(4, 16),
    "h4d-highmem-192": Machine(192, 1488),
    "c2d-standard-112": Machine(112, 448),
    "c4a-standard-8": Machine(8, 32, "arm64"),
    "n2-highcpu-4": Machine(4, 4),
    "e2-standard-8": Machine(8, 32),
    # No page that was read gives v4's memory, so it has that of the smallest TPU machine.
    "ct4p-hightpu-4t": Machine(240, 48, "amd64", "tpu-v4-podslice", 4, "2x2x1"),
    "ct5lp-hightpu-1t": Machine(24, 48, "amd64", "tpu-v5-lite-podslice", 1, "1x1"),
    "ct5lp-hightpu-4t": Machine(112, 192, "amd64", "tpu-v5-lite-podslice", 4, "2x2"),
    "ct5p-hightpu-4t": Machine(208, 448, "amd64", "tpu-v5p-slice", 4, "2x2x1"),
    "ct6e-standard-4t": Machine(180, 720, "amd64", "tpu-v6e-slice", 4, "2x2"),
    "ct6e-standard-8t": Machine(180, 1440, "amd64", "tpu-v6e-slice", 8, "2x4"),
    "tpu7x-standard-4t": Machine(224, 960, "amd64", "tpu7x", 4, "2x2x1"),
}
# What GKE keeps back: the share of each further band of cores, or of GiB.
_KEPT_CORES = [(1, 0.06), (1, 0.01), (2, 0.005), (float("inf"), 0.0025)]
_KEPT_MEMORY = [(4, 0.25), (4, 0.2), (8, 0.1), (112, 0.06), (float("inf"), 0.02)]
_EVICTION_MIB = 100
_EFFECTS = {
    "NO_SCHEDULE": "NoSchedule",
    "PREFER_NO_SCHEDULE": "PreferNoSchedule",
    "NO_EXECUTE": "NoExecute",
}


def nodes_of(google, pool, networks):
    """A pool that scales has all of its nodes. `networks` names the Network of each subnet."""
    resources = _allocatable(pool, networks)
    for index in range(_size(google, pool)):
        name = f"gke-{pool['name']}-n{index}"
        yield {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": name, "labels": _labels(pool, name)},
            "spec": {"taints": _taints(pool)},
            "status": {
                "capacity": resources,
                "allocatable": resources,
                "conditions": [{"type": "Ready", "status": "True"}],
            },
        }


def extra_nics(pool):
    """The VPC and subnet of each NIC after the first, by their bare names."""
    configs = pool.get("networkConfig", {}).get("additionalNodeNetworkConfigs", [])
    return [(bare(config["network"]), bare(config["subnetwork"])) for config in configs]


def bare(link):
    return link.rpartition("/")[2]


def _size(google, pool):
    scaling = pool.get("autoscaling", {})
    if scaling.get("enabled"):
        return scaling.get("totalMaxNodeCount") or scaling["maxNodeCount"] * len(pool["locations"])
    groups = google.named("compute.instanceGroupManagers")
    return sum(groups[bare(link)]["targetSize"] for link in pool["instanceGroupUrls"])


def _labels(pool, name):
    config, placement = pool["config"], pool.get("placementPolicy", {})
    machine = MACHINES[config["machineType"]]
    labels = {
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": machine.arch,
        "node.kubernetes.io/instance-type": config["machineType"],
        "topology.kubernetes.io/zone": pool["locations"][0],
        NODE_POOL: pool["name"],
        **config.get("labels", {}),
    }
    for gpu in config.get("accelerators", []):
        labels[f"{GKE}gke-accelerator"] = gpu["acceleratorType"]
    if machine.tpu:
        labels[f"{GKE}gke-tpu-accelerator"] = machine.tpu
        labels[f"{GKE}gke-tpu-topology"] = placement.get("tpuTopology") or machine.own_topology
    if policy := placement.get("policyName"):
        labels[f"{GKE}placement-policy-name"] = policy
    if any(placement.values()) or config.get("reservationAffinity", {}).get("values"):
        places = {"block": "block", "subblock": pool["name"], "host": name}
        labels |= {f"{GKE}gce-topology-{level}": place for level, place in places.items()}
    return labels


def _taints(pool):
    config = pool["config"]
    machine = MACHINES[config["machineType"]]
    automatic = {
        ("nvidia.com/gpu", "present"): config.get("accelerators"),
        ("google.com/tpu", "present"): machine.tpu,
        ("kubernetes.io/arch", "arm64"): machine.arch == "arm64",
        (f"{GKE}gke-queued", "true"): pool.get("queuedProvisioning", {}).get("enabled"),
    }
    taints = {
        taint["key"]: taint | {"effect": _EFFECTS[taint["effect"]]}
        for taint in config.get("taints", [])
    }
    for (key, value), applies in automatic.items():
        if applies:
            taints[key] = {"key": key, "value": value, "effect": "NoSchedule"}
    return list(taints.values())


def _allocatable(pool, networks):
    config = pool["config"]
    machine = MACHINES[config["machineType"]]
    pages = config.get("linuxNodeConfig", {}).get("hugepages", {}).get("hugepageSize2m", 0)
    memory = int(_left(machine.memory_gb, _KEPT_MEMORY) * 1024) - _EVICTION_MIB - 2 * pages
    resources = {
        "cpu": f"{int(_left(machine.vcpus, _KEPT_CORES) * 1000)}m",
        "memory": f"{memory}Mi",
        "hugepages-2Mi": f"{2 * pages}Mi",
        "pods": "110",
    }
    for gpu in config.get("accelerators", []):
        resources["nvidia.com/gpu"] = str(gpu["acceleratorCount"])
    if machine.tpu:
        resources["google.com/tpu"] = str(machine.chips)
    for nic in extra_nics(pool):
        if nic in networks:
            resources |= network_resources(networks[nic])
    return resources


def network_resources(network):
    """What a Network of type Device puts on a node, and what a Pod that joins it takes."""
    return {f"{NETWORK_RESOURCE}{network}{suffix}": "1" for suffix in ("", ".IP")}


def _left(amount, bands):
    kept, rest = 0, amount
    for size, share in bands:
        kept += min(rest, size) * share
        rest -= min(rest, size)
    return amount - kept
