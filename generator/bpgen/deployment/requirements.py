"""What the project must offer a deployment: APIs, roles and quota."""

from collections import Counter
from typing import NamedTuple

from bpgen import catalog
from bpgen.deployment.model import Deployment


class Requirements(NamedTuple):
    apis: tuple[str, ...]
    storage_apis: tuple[str, ...]  # those of `apis` that only the volumes need
    deployer_roles: tuple[str, ...]
    host_roles: tuple[str, ...]  # the deployer's in a Shared VPC's host, if rails are built there
    node_roles: tuple[str, ...]
    quota: tuple[tuple[str, int], ...]  # in words: Google's metric names vary by region and project


def requirements(deployment: Deployment) -> Requirements:
    parts = ["always", deployment.orchestrator]
    if deployment.network:
        parts.append("network")
    if deployment.blueprint.gke.alerts:
        parts.append("alerts")
    everything = [*parts, *(volume.type for volume in deployment.storage)]
    apis, without_storage = (
        _gather(each, "apis", "{}.googleapis.com") for each in (everything, parts)
    )
    in_host = any(vpc.project != deployment.project and not vpc.existing for vpc in deployment.vpcs)
    return Requirements(
        apis=apis,
        storage_apis=tuple(api for api in apis if api not in without_storage),
        deployer_roles=_gather(everything, "deployer_roles", "roles/{}"),
        host_roles=_gather(["network"] if in_host else [], "deployer_roles", "roles/{}"),
        node_roles=_gather(parts, "node_roles", "roles/{}"),
        quota=tuple((what, amount) for what, amount in _quota(deployment).items() if amount),
    )


def _gather(parts: list[str], key: str, form: str) -> tuple[str, ...]:
    table = catalog.table("requirements")
    return tuple(sorted({form.format(x) for part in parts for x in table[part].get(key, ())}))


def _quota(deployment: Deployment) -> Counter[str]:
    needed: Counter[str] = Counter()
    for pool in deployment.pools:
        machine, mode = pool.machine, pool.capacity.type
        if machine.accelerators:
            what = f"{machine.accelerator} {machine.accelerator_noun}s, {mode}"
            needed[what] += pool.max_accelerators
        else:
            needed[f"{machine.title} vCPUs, {mode}"] += pool.max_nodes * machine.vcpus
        needed["Local SSD, GiB"] += pool.max_nodes * machine.local_ssd_gib
        disk = f"{pool.boot_disk_type or 'Default'} boot disks, GB"
        needed[disk] += pool.max_nodes * pool.boot_disk_gb
    for vpc in deployment.vpcs:
        if not vpc.existing:
            where = f" in {vpc.project}" if vpc.project != deployment.project else ""
            needed[f"VPC networks{where}"] += 1
            needed[f"Subnets{where}"] += len(vpc.subnets)
    for volume in deployment.storage:
        if volume.size_gib and not volume.existing:
            needed[f"{volume.type.capitalize()}, GiB"] += volume.size_gib
    return needed
