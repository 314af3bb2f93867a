"""What Autopilot is told about each pool."""

from collections import Counter

from bpgen.deployment import Deployment, Pool, gke
from bpgen.deployment.capacity import Reservation
from bpgen.deployment.gke_components import pool_components
from bpgen.deployment.placement import workload_policy
from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import add_workload_policy
from bpgen.terraform.gke.objects import Object, resource
from bpgen.terraform.gke.releases import Releases


def add_compute_class(context: BuildContext, releases: Releases, pool: Pool) -> None:
    deployment, machine, after = context.deployment, pool.machine, []
    priority = {**_hardware(pool), **_capacity(pool), "storage": _boot_disk(pool)}
    if machine.rack_nodes or (pool.multi_host and machine.gke.slice_policy):
        policy = workload_policy(deployment, pool)
        after.append(
            add_workload_policy(context.root, deployment, context.foundation, pool, policy)
        )
        priority["placement"] = {"policyName": policy.name}
    if dranet := gke.claimed_nics(pool):
        priority["acceleratorNetworkProfile"] = "auto"
    if any(c.source == "gke" for c in pool_components(deployment, pool).values()):
        priority["gpuDirect"] = "rdma"

    taints = [
        {"key": t.key, "value": t.value, "effect": t.effect.title().replace("-", "")}
        for t in pool.spec.taints
    ]
    spec = {
        "priorities": [priority],
        "whenUnsatisfiable": "DoNotScaleUp",  # never some other machine, at some other price
        "nodePoolAutoCreation": {"enabled": True},
        "nodePoolConfig": {
            "nodeLabels": {**dict(sorted(pool.spec.labels.items())), gke.POOL_LABEL: pool.name},
            "taints": taints,
            "dra": {"networking": {"enabled": True}} if dranet else None,
        },
    }
    compute_class = resource(
        "cloud.google.com/v1", "ComputeClass", gke.compute_class(pool), spec=spec
    )
    releases.objects(f"class_{pool.name}", [compute_class], after=after)


def add_quota(deployment: Deployment, releases: Releases) -> None:
    """A ComputeClass has no ceiling, so the pools' sizes cap what jobs may ask for."""
    most: Counter[str] = Counter()
    for pool in gke.accelerator_pools(deployment):
        most[f"requests.{gke.counted_resource(pool)[0]}"] += pool.accelerators
    if most:
        spec = {"hard": {name: str(amount) for name, amount in sorted(most.items())}}
        quota = resource("v1", "ResourceQuota", "accelerators", gke.NAMESPACE, spec=spec)
        releases.objects("accelerator-quota", [quota])


def _hardware(pool: Pool) -> Object:
    machine = pool.machine
    chips = {"type": machine.accelerator, "count": machine.accelerators}
    if machine.kind == "tpu":
        return {"tpu": {**chips, "topology": pool.topology}}
    gpu = {**chips, "driverVersion": machine.gke.driver, "topology": machine.rack_topology}
    return {"machineType": machine.name, "gpu": gpu if machine.kind == "gpu" else None}


def _capacity(pool: Pool) -> Object:
    capacity = pool.capacity
    if capacity.reservation:
        return {
            "reservations": {"affinity": "Specific", "specific": [_target(capacity.reservation)]}
        }
    affinity = "AnyBestEffort" if capacity.any_reservation else "None"
    loose = {"location": {"zones": [pool.zone]}, "reservations": {"affinity": affinity}}
    if capacity.type == "flex-start":
        return {**loose, "flexStart": {"enabled": True}, "maxRunDurationSeconds": capacity.duration}
    return {**loose, "spot": capacity.type == "spot"}


def _target(reservation: Reservation) -> Object:
    sub_block = {"name": reservation.sub_blocks[0]} if reservation.sub_blocks else None
    block = {"name": reservation.block, "reservationSubBlock": sub_block}
    return {
        "name": reservation.name,
        "project": reservation.project if reservation.shared else None,
        "zones": [reservation.zone],
        "reservationBlock": block if reservation.block else None,
    }


def _boot_disk(pool: Pool) -> Object:
    return {"bootDiskType": pool.boot_disk_type, "bootDiskSize": pool.boot_disk_gb}
