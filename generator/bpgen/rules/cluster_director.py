"""The rules of Cluster Director that its Terraform provider leaves unchecked."""

from bpgen import catalog
from bpgen.blueprint import Orchestrator
from bpgen.blueprint.root import region_of
from bpgen.deployment import Deployment, Pool
from bpgen.rules.registry import Problem, Problems, each_pool, rule

_ONLY: tuple[Orchestrator, ...] = ("cluster-director",)


def _is_offered(pool: Pool) -> bool:
    return "cluster-director" in pool.machine.services.capacity


@rule("director-one-zone", only=_ONLY)
def director_one_zone(deployment: Deployment) -> Problems:
    """A Cluster Director cluster keeps its nodes and file systems in one zone."""
    zone = deployment.zone
    for pool in deployment.pools:
        if pool.zone != zone and region_of(pool.zone) == deployment.region:
            message = f"Cluster Director keeps every node in {zone}, not {pool.zone}"
            yield Problem(pool.at("zone"), message, "remove it, or use `orchestrator: slurm`")
    for volume in deployment.storage:
        if volume.location not in (zone, deployment.region):
            message = f"`{volume.cloud_name}` is in {volume.location}, and the cluster in {zone}"
            yield Problem(("storage", volume.name, "existing"), message, f"use one in {zone}")


@rule("director-whole-racks", only=_ONLY)
@each_pool
def director_whole_racks(_: Deployment, pool: Pool) -> Problems:
    """Cluster Director takes only whole NVL72 racks, even for a pool smaller than one."""
    machine, rack = pool.machine, pool.machine.rack_nodes
    if rack and 0 < pool.max_nodes < rack and _is_offered(pool):
        message = f"Cluster Director takes {machine.title} in racks of {rack}, not {pool.max_nodes}"
        size = rack * (machine.accelerators if pool.spec.accelerators else 1)
        yield Problem(pool.at_size, message, f"use {size}, or `orchestrator: slurm`")


@rule("director-login", waivable=True, only=_ONLY)
def director_login(deployment: Deployment) -> Problems:
    """Login nodes are n2-standard with up to 32 vCPUs, or C4A. A4X and A4X Max need C4A."""
    machine, path = deployment.director.login.machine, ("slurm", "login", "machine")
    if machine.kind != "cpu":
        return
    arm = [p for p in deployment.pools if p.machine.arch == "arm64" and _is_offered(p)]
    limits = catalog.managed().director_login["arm64" if arm else machine.arch]
    is_plain = machine.name.startswith(limits.prefix) and not machine.local_ssds
    if not is_plain or machine.vcpus > limits.max_vcpus:
        context = f" with {arm[0].machine.title}" if arm else ""
        message = f"Cluster Director does not take {machine.name} for login nodes{context}"
        series = limits.prefix.rstrip("-")
        fix = f"set `slurm.login.machine` to {series}, with up to {limits.max_vcpus} vCPUs"
        if machine.local_ssds:
            fix += " and no local SSDs"
        yield Problem(path, message, fix)


@rule("director-id-clash", only=_ONLY)
def director_id_clash(deployment: Deployment) -> Problems:
    """Node set IDs are short forms of pool names, and no two may be the same."""
    owners: dict[str, str] = {}
    for pool in deployment.pools:
        short = deployment.director.node_sets[pool.name].id
        if owners.setdefault(short, pool.name) != pool.name:
            message = f"pools `{owners[short]}` and `{pool.name}` both need the ID `{short}`"
            yield Problem(pool.at(), message, "rename the newer one")
