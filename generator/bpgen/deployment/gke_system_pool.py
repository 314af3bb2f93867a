"""The small pool that runs a Standard cluster's own Pods."""

from typing import NamedTuple

from bpgen import catalog
from bpgen.deployment import gke
from bpgen.deployment.model import Deployment


class SystemPool(NamedTuple):
    name: str
    machine_type: str
    zones: list[str] | None  # none where GKE picks them
    disk_type: str | None
    disk_size_gb: int | None


def system_pool(deployment: Deployment) -> SystemPool:
    spec = deployment.blueprint.gke.system_pool
    machine = catalog.find(spec.machine)
    return SystemPool(
        name=gke.SYSTEM_POOL,
        machine_type=spec.machine,
        zones=sorted(set(spec.zones)) or None,
        disk_type=spec.boot_disk.type or (gke.required_boot_disk(machine) if machine else None),
        disk_size_gb=spec.boot_disk.size_gb,
    )
