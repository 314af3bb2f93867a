"""How close together a pool's nodes can be placed."""

from bpgen.blueprint.pools import NamedPolicy
from bpgen.catalog.orchestrators import WITH_OWN_NODES
from bpgen.deployment import Deployment, Pool, placement
from bpgen.rules.registry import Problem, Problems, each_pool, rule
from bpgen.wording import join_or


@rule("placement-not-offered", only=WITH_OWN_NODES)
@each_pool
def placement_not_offered(_: Deployment, pool: Pool) -> Problems:
    """Racks and slices have a fixed placement, and other machines offer only some placements."""
    machine, wanted = pool.machine, pool.placement
    if machine.rack_nodes:
        offered = ["sub-block", "{policy: NAME}"]
    elif machine.kind == "tpu":
        offered = ["compact" if pool.multi_host else "none"]
    elif machine.placements:
        offered = ["none", *machine.placements, "{policy: NAME}"]
    else:
        offered = ["none"]
    word = "{policy: NAME}" if isinstance(wanted, NamedPolicy) else wanted
    if word not in offered:
        message = f"this {machine.title} pool cannot have `placement: {word}`"
        yield Problem(pool.at("placement"), message, f"remove it, or use {join_or(offered)}")


@rule("placement-not-listed", waivable=True, only=WITH_OWN_NODES)
@each_pool
def placement_not_listed(deployment: Deployment, pool: Pool) -> Problems:
    """Google lists the series that take compact placement, and fewer of them on GKE."""
    if pool.placement == "compact" and placement.compact_is_unlisted(deployment, pool):
        where = "GKE" if deployment.traits.nodes == "node-pools" else "Compute Engine"
        message = f"{where} does not list compact placement for {pool.machine.title}"
        fix = "remove `placement`, or use a series such as C4, C4D or N2"
        yield Problem(pool.at("placement"), message, fix)


@rule("placement-needs-workload-policy", waivable=True, only=WITH_OWN_NODES)
@each_pool
def placement_needs_workload_policy(_: Deployment, pool: Pool) -> Problems:
    """Only a workload policy can name a block or sub-block, and on-demand machines take none."""
    if placement.needs_other_capacity(pool, str(pool.placement)):
        message = f"on-demand {pool.machine.title} VMs cannot be kept within one {pool.placement}"
        yield Problem(pool.at("placement"), message, "use `compact`, or another kind of capacity")


@rule("placement-conflict", waivable=True, only=WITH_OWN_NODES)
@each_pool
def placement_conflict(_: Deployment, pool: Pool) -> Problems:
    """Ordinary reservations have their own placement, and most flex-start pools take none."""
    capacity, path = pool.capacity, pool.at("placement")
    if pool.placement == "none" or pool.accelerator_topology or not pool.spec.placement:
        return
    if (cause := placement.placed_by(pool)) == "flex-start":
        what = "queued flex-start" if capacity.queued else f"flex-start {pool.machine.title}"
        yield Problem(path, f"{what} takes no placement", "remove `placement`")
    elif (reservation := capacity.reservation) and isinstance(pool.placement, str):
        if cause == "reservation":
            message = (
                f"`placement: {pool.placement}` conflicts with reservation `{reservation.name}`"
            )
            yield Problem(
                path, message, "name its policy with `{policy: NAME}`, or remove `placement`"
            )
        elif cause == "block":
            message = f"the pool is already in block `{reservation.block}`"
            yield Problem(path, message, "remove `placement` or `block`")


@rule("placement-too-large", waivable=True, only=WITH_OWN_NODES)
@each_pool
def placement_too_large(deployment: Deployment, pool: Pool) -> Problems:
    """A block, a sub-block and a compact policy each have a limit on their nodes."""
    limit = next((n for word, n in pool.machine.placements.items() if word == pool.placement), 0)
    if limit and pool.max_nodes > limit:
        limits = placement.placement_choices(deployment, pool)
        larger = [word for word, most in limits.items() if most >= pool.max_nodes]
        message = (
            f"`{pool.placement}` holds {limit:,} {pool.machine.title} nodes, not {pool.max_nodes:,}"
        )
        fix = f"use `placement` {join_or([*larger, 'none'])}, or split the pool"
        yield Problem(pool.at("placement"), message, fix)
