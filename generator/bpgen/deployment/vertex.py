"""A pool in Vertex AI's terms: machine specs, replicas and model names."""

import math
from dataclasses import dataclass

from bpgen import catalog
from bpgen.deployment.compute import boot_disks
from bpgen.deployment.model import Deployment
from bpgen.deployment.pools import Pool
from bpgen.deployment.workload import memory_needed_gb, workload_pool_name
from bpgen.units import WEEK

DEFAULT_TIMEOUT = WEEK  # the service's own


@dataclass(frozen=True)
class MachineSpec:
    type: str
    accelerator_type: str | None
    accelerator_count: int | None
    tpu_topology: str | None
    gpu_nodes: int | None  # in a replica, where that is more than one
    reservation: str | None


def serves(deployment: Deployment) -> bool:
    return deployment.blueprint.vertex.model is not None


def machine_spec(deployment: Deployment, pool: Pool) -> MachineSpec:
    """A TPU is named by its machine type alone. Training always gives its shape."""
    machine, reservation = pool.machine, pool.capacity.reservation
    gpu = catalog.table("managed")["vertex"]["accelerator_types"].get(machine.accelerator)
    nodes = replica_nodes(deployment, pool)
    return MachineSpec(
        type=machine.name,
        accelerator_type=gpu,
        accelerator_count=machine.accelerators if gpu else None,
        tpu_topology=pool.topology if pool.multi_host or not serves(deployment) else None,
        gpu_nodes=nodes if gpu and nodes > 1 else None,
        reservation=reservation.id if reservation else None,
    )


def replica_nodes(deployment: Deployment, pool: Pool) -> int:
    """The nodes of one replica: a whole TPU slice, or enough GPU nodes to hold a served model."""
    blueprint, machine = deployment.blueprint, pool.machine
    if machine.kind != "gpu" or not serves(deployment):
        return pool.slice_hosts
    if blueprint.vertex.nodes_per_replica:
        return blueprint.vertex.nodes_per_replica
    if not blueprint.workload or workload_pool_name(blueprint) != pool.name:
        return 1
    each_gb = machine.node_accelerator_memory_gb
    needed = max(1, math.ceil(memory_needed_gb(blueprint.workload) / each_gb))
    size = math.gcd(pool.min_nodes, pool.max_nodes)
    return next((n for n in range(needed, size + 1) if size % n == 0), needed)


def replicas(deployment: Deployment, pool: Pool) -> tuple[int, int]:
    """The fewest and the most. One always runs."""
    each = replica_nodes(deployment, pool)
    return max(1, pool.min_nodes // each), pool.nodes // each


def publisher_model(model: str) -> str | None:
    """A Model Garden model's full name. Only those have a version; the rest are Hugging Face's."""
    if "@" not in model:
        return None
    publisher, *_, name = model.removeprefix("publishers/").split("/")
    return f"publishers/{publisher}/models/{name}"


def boot_disk_type(pool: Pool) -> str | None:
    offered = catalog.table("managed")["vertex"]["boot_disks"]
    suited = (kind for kind in offered if kind in boot_disks(pool.machine))
    return pool.spec.boot_disk.type or next(suited, None)


def job_timeout(deployment: Deployment, pool: Pool) -> int:
    """Seconds. The service would stop a longer run after a week."""
    if pool.capacity.type == "flex-start":
        return pool.capacity.duration or DEFAULT_TIMEOUT
    workload = deployment.blueprint.workload
    planned = workload.duration if workload else None
    return max(DEFAULT_TIMEOUT, planned or 0, pool.capacity.duration or 0)


def longest_wait(pool: Pool) -> int | None:
    """Seconds in the queue, where 0 is no limit. The service would give up after a day."""
    return 0 if pool.capacity.type == "flex-start" else None
