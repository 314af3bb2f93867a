"""How a pool becomes instance groups, under `vms` and `slurm`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bpgen import catalog
from bpgen.catalog import Machine
from bpgen.deployment.model import Deployment
from bpgen.deployment.pools import Group, Pool

LOCAL_SSD = "/mnt/localssd"

_GROUP_NAME_LIMIT = 52  # the longest that Google will number VMs after


@dataclass(frozen=True)
class Scheduling:
    provisioning_model: str
    automatic_restart: bool
    on_host_maintenance: str
    termination_action: str | None
    max_run_seconds: int | None


def group_name(deployment: Deployment, group: Group) -> str:
    return deployment.cloud_name(group.name, limit=_GROUP_NAME_LIMIT)


def scheduling(pool: Pool) -> Scheduling:
    model = provisioning_model(pool)
    flex_start = model == "FLEX_START"
    migrates = pool.machine.live_migrates and model == "STANDARD" and pool.placement == "none"
    return Scheduling(
        provisioning_model=model,
        automatic_restart=model != "SPOT" and (pool.multi_host or not flex_start),
        on_host_maintenance="MIGRATE" if migrates else "TERMINATE",
        # An instance group refuses Spot VMs that are deleted when preempted.
        termination_action={"STANDARD": None, "SPOT": "STOP"}.get(model, "DELETE"),
        max_run_seconds=pool.capacity.duration if flex_start else None,
    )


def provisioning_model(pool: Pool) -> str:
    if pool.capacity.reservation and pool.capacity.reservation.bound:
        return "RESERVATION_BOUND"
    return {"spot": "SPOT", "flex-start": "FLEX_START"}.get(pool.capacity.type, "STANDARD")


def creation(pool: Pool) -> Literal["each", "request", "bulk"]:
    """Bulk mode serves only TPUs, and resize requests serve everything but."""
    if pool.multi_host:
        return "bulk"
    queues = pool.capacity.type == "flex-start" and pool.machine.kind != "tpu"
    return "request" if queues else "each"


def repairs(pool: Pool) -> bool:
    if pool.multi_host or pool.capacity.type == "flex-start":
        return False
    return pool.machine.family not in catalog.table("compute")["no_repair"]


def takes_workload_policy(pool: Pool) -> bool:
    """The rest are kept together by a compact placement policy, which knows no blocks."""
    if pool.accelerator_topology:
        return True
    if "block" not in pool.machine.placements:
        return False
    # Google gives the standard model none. A user who waives that rule on H4D still gets one.
    insists = pool.machine.kind == "cpu" and pool.placement in ("block", "sub-block")
    return insists or provisioning_model(pool) != "STANDARD"


def boot_disks(machine: Machine) -> Sequence[str]:
    """The types that the machine can boot from; none where that is not known."""
    hyperdisk = machine.family in catalog.table("compute")["hyperdisk_only"]
    return machine.boot_disks or (["hyperdisk-balanced"] if hyperdisk else [])


def disk_type(machine: Machine) -> str:
    """A balanced disk that the machine can boot from and attach."""
    return next(iter(boot_disks(machine)), "pd-balanced")
