"""The decisions that only GKE needs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bpgen.blueprint.gke import ReleaseChannel
from bpgen.blueprint.pools import CustomImage, NamedPolicy
from bpgen.catalog import Machine, Networking
from bpgen.deployment.compute import boot_disks
from bpgen.deployment.model import Deployment
from bpgen.deployment.placement import WorkloadPolicy, workload_policy
from bpgen.deployment.pools import Pool

SYSTEM_POOL = "system"
POOL_LABEL = "bpgen.dev/pool"  # on every node, so that one selector covers all racks or slices

NODE_POOL_LABEL = "cloud.google.com/gke-nodepool"  # one rack or slice
CLASS_LABEL = "cloud.google.com/compute-class"
PLACE_LABELS = [f"cloud.google.com/gce-topology-{k}" for k in ("block", "subblock", "host")]
NAMESPACE = "default"  # of queues, claims and sample jobs

_IMAGE_TYPES = {"cos": "COS_CONTAINERD", "ubuntu": "UBUNTU_CONTAINERD"}


class ClusterSettings(NamedTuple):
    """The cluster-wide settings that a machine can force."""

    networking: Networking
    multi_networking: bool  # the cluster's own switch, which Network objects need
    shielded_nodes: bool
    release_channel: ReleaseChannel


class NodePlacement(NamedTuple):
    type: str
    policy_name: str | None = None
    tpu_topology: str | None = None
    own_policy: WorkloadPolicy | None = None


def version_numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version))


def minor(version: str) -> str:
    return ".".join(version.split(".")[:2])


def is_older(version: str, floor: str) -> bool:
    """A bare minor or patch means the newest build of it."""
    own = version_numbers(version)
    return own < version_numbers(floor)[: len(own)]


def is_autopilot(deployment: Deployment) -> bool:
    return deployment.orchestrator == "gke-autopilot"


def rdma_nics(pool: Pool) -> int:
    fabric = pool.machine.fabric
    return sum(vpc.nics for vpc in fabric.vpcs if vpc.role == "rdma") if fabric else 0


def netdev_nics(pool: Pool) -> int:
    """How many NICs a TPU pool's Pods can claim from DRANET's `netdev.google.com` class."""
    fabric = pool.machine.fabric
    return fabric.nics if fabric and pool.machine.kind == "tpu" else 0


def claimed_nics(pool: Pool) -> int:
    """The NICs that DRANET can hand to Pods. On Autopilot, GKE also builds their VPCs."""
    return rdma_nics(pool) + netdev_nics(pool)


def accelerator_pools(deployment: Deployment) -> list[Pool]:
    return [pool for pool in deployment.pools if pool.machine.accelerators]


def cluster_settings(deployment: Deployment) -> ClusterSettings:
    gke = deployment.blueprint.gke
    facts = [machine.gke for machine in deployment.machines if machine.accelerators]
    dranet = _every([needs_dranet(deployment, m) for m in deployment.machines if m.fabric])
    unshielded = _every([not fact.shielded_nodes for fact in facts])
    no_channel = _every([not fact.release_channel for fact in facts])
    networking = gke.networking or ("dranet" if dranet else "multi-network")
    # A live cluster cannot turn the switch back on, and it is idle without Network objects.
    # So a TPU pool that takes up DRANET leaves it alone.
    for_tpus = not gke.networking and all(m.kind == "tpu" for m in deployment.machines if m.fabric)
    return ClusterSettings(
        networking=networking,
        multi_networking=networking == "multi-network" or for_tpus,
        shielded_nodes=not unshielded if gke.shielded_nodes is None else gke.shielded_nodes,
        release_channel=gke.release_channel or ("none" if no_channel else "regular"),
    )


def _every(answers: Sequence[bool]) -> bool:
    return bool(answers) and all(answers)


def needs_dranet(deployment: Deployment, machine: Machine) -> bool:
    modes = machine.gke.networking
    if is_autopilot(deployment):
        return "dranet" in modes
    return "multi-network" not in modes


def scales(pool: Pool) -> bool:
    """Flex-start pools always autoscale from zero, with their size as the ceiling."""
    return (pool.autoscaled or pool.capacity.type == "flex-start") and pool.nodes > 0


def repairs_itself(pool: Pool) -> bool:
    return pool.machine.gke.auto_repair and pool.capacity.type != "flex-start"


def image_type(pool: Pool) -> str:
    image = pool.spec.image
    return "CUSTOM_CONTAINERD" if isinstance(image, CustomImage) else _IMAGE_TYPES[image or "cos"]


def driver_version(pool: Pool) -> str:
    if isinstance(pool.spec.image, CustomImage):
        return "INSTALLATION_DISABLED"  # the image carries its own
    if pool.spec.image == "ubuntu":
        return "DEFAULT"  # only Container-Optimized OS has a `latest`
    return (pool.spec.driver or pool.machine.gke.driver).upper()


def required_boot_disk(machine: Machine) -> str | None:
    """GKE's default is a Persistent Disk, which the newest series cannot attach."""
    takes = boot_disks(machine)
    return takes[0] if takes and "pd-balanced" not in takes else None


def node_labels(pool: Pool, settings: ClusterSettings) -> dict[str, str]:
    labels = {**pool.spec.labels, **pool.machine.gke.node_labels, POOL_LABEL: pool.name}
    if pool.machine.fabric and settings.networking == "dranet":
        labels["cloud.google.com/gke-networking-dra-driver"] = "true"
    return labels


def node_placement(deployment: Deployment, pool: Pool) -> NodePlacement | None:
    if isinstance(pool.placement, NamedPolicy):
        return NodePlacement("COMPACT", pool.placement.policy)
    if pool.placement == "none":
        return None
    policy = workload_policy(deployment, pool)
    if pool.multi_host and pool.machine.gke.slice_policy:
        # GKE stores no type for these, and any other value would replace the pool on every apply.
        return NodePlacement("", policy.name, pool.topology, policy)
    # Flex-start VMs in an instance group take a workload policy, but no compact placement policy.
    if pool.placement == "compact" and (pool.multi_host or pool.capacity.type != "flex-start"):
        return NodePlacement("COMPACT", tpu_topology=pool.accelerator_topology)
    return NodePlacement("COMPACT", policy.name, own_policy=policy)


def compute_class(pool: Pool) -> str:
    """The prefix keeps clear of the names that GKE reserves, such as `default`."""
    return f"pool-{pool.name}"


def pool_selector(deployment: Deployment, pool: Pool) -> dict[str, str]:
    if is_autopilot(deployment):
        return {CLASS_LABEL: compute_class(pool)}
    return {POOL_LABEL: pool.name}


def counted_resource(pool: Pool) -> tuple[str, int]:
    """The resource that measures the pool, and how much of it one node has."""
    machine = pool.machine
    if machine.kind == "cpu":
        return "cpu", machine.vcpus
    return {"gpu": "nvidia.com/gpu", "tpu": "google.com/tpu"}[machine.kind], machine.accelerators


def topology_levels(deployment: Deployment, pool: Pool) -> list[str]:
    """The node labels that Kueue packs jobs by, widest first; none where it cannot.

    It places a job on nodes that already exist, and only densely placed ones carry the labels.
    """
    reservation = pool.capacity.reservation
    dense = pool.placement != "none" or (reservation and reservation.bound)
    clustered = pool.machine.collective or pool.machine.rack_nodes or rdma_nics(pool)
    elastic = pool.autoscaled or pool.capacity.type == "flex-start" or is_autopilot(deployment)
    if elastic or not (dense and clustered):
        return []
    block, sub_block, host = PLACE_LABELS
    rack = [NODE_POOL_LABEL] if pool.machine.rack_nodes else []
    return [block, sub_block, *rack, host, "kubernetes.io/hostname"]
