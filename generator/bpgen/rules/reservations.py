"""The reservations that pools name."""

from datetime import datetime, timedelta

from bpgen.deployment import Deployment, Pool
from bpgen.rules import sharing
from bpgen.rules.registry import Problem, Problems, each_pool, rule, timed_warning
from bpgen.units import format_moment
from bpgen.wording import count


@rule("reservation-unnamed", warns=True)
@each_pool
def reservation_unnamed(_: Deployment, pool: Pool) -> Problems:
    """If no reservation is named, bpgen looks for one called NAME-POOL."""
    reservation, spec = pool.capacity.reservation, pool.spec.capacity
    if reservation and spec and spec.name is None and not spec.request:
        message = (
            f"no reservation is named, so pool `{pool.name}` will look for `{reservation.name}`"
        )
        fix = f"write `capacity: {{type: {spec.type}, name: YOURS}}`, or create one with that name"
        yield Problem(pool.at("capacity"), message, fix)


@timed_warning("reservation-ended")
def reservation_ended(deployment: Deployment, now: datetime) -> Problems:
    """When a calendar or future reservation ends, Google takes its machines back."""
    for pool in deployment.pools:
        capacity, reservation = pool.capacity, pool.capacity.reservation
        lasts = capacity.ends_within
        if not (reservation and reservation.start and lasts and pool.nodes):
            continue
        if (now - reservation.start).total_seconds() >= lasts:
            end = format_moment(reservation.start + timedelta(seconds=lasts))
            message = (
                f"`{reservation.name}` had ended by {end}, so pool `{pool.name}` gets no nodes"
            )
            fix = "name a current reservation, set `active: false`, or remove the pool"
            yield Problem(pool.at("capacity", "start"), message, fix)


@rule("reservation-path")
@each_pool
def reservation_path(_: Deployment, pool: Pool) -> Problems:
    """A pasted path must agree with the other keys, and a sub-block needs its block."""
    reservation, spec = pool.capacity.reservation, pool.spec.capacity
    if not reservation or not spec:
        return
    stated = {
        "project": spec.project,
        "zone": pool.zone,
        "block": spec.block,
        "sub_block": spec.sub_block,
    }
    for key, value in stated.items():
        pasted = getattr(spec.name, key, None)
        if pasted and value and pasted != value:
            message = f"the path says {key} `{pasted}`, but the blueprint says `{value}`"
            yield Problem(pool.at("capacity", "name"), message, "make them agree")
    if reservation.sub_blocks and not reservation.block:
        yield Problem(
            pool.at("capacity", "sub_block"), "a sub-block needs its block", "add `block`"
        )


@rule("any-reservation", waivable=True)
@each_pool
def any_reservation(_: Deployment, pool: Pool) -> Problems:
    """An automatically consumed reservation holds no recent TPUs, and has no placement policy."""
    if not pool.capacity.any_reservation:
        return
    if pool.machine.kind == "tpu" and pool.machine.reservations.bound != "never":
        message = f"{pool.machine.title} has no automatically consumed reservations"
        fix = "remove it, or name the reservation with `{type: reservation, name: NAME}`"
        yield Problem(pool.at("capacity", "any_reservation"), message, fix)
    elif pool.placement != "none" and not pool.multi_host:
        message = "nodes with a placement policy match no automatically consumed reservation"
        yield Problem(pool.at("placement"), message, "remove `placement` or `any_reservation`")


@rule("maintenance-interval")
@each_pool
def maintenance_interval(_: Deployment, pool: Pool) -> Problems:
    """Google documents a periodic maintenance interval only for A3 Mega node pools."""
    reservation = pool.capacity.reservation
    if not (reservation and reservation.periodic):
        return
    path = pool.at("capacity", "maintenance_interval")
    if not pool.machine.gke.periodic_maintenance:
        yield Problem(path, f"{pool.machine.title} is not known to take an interval", "remove it")
    elif reservation.requested:
        message = "the reservations that bpgen requests have no maintenance interval"
        yield Problem(path, message, "remove it, or name a reservation that has one")


@rule("sub-block-per-rack")
@each_pool
def sub_block_per_rack(_: Deployment, pool: Pool) -> Problems:
    """A sub-block holds one rack, so each rack needs its own; other pools take only one."""
    named = pool.capacity.reservation.sub_blocks if pool.capacity.reservation else ()
    path, racks = pool.at("capacity", "sub_block"), len(pool.groups)
    if not pool.machine.rack_nodes:
        if len(named) > 1:
            message = f"{pool.machine.title} pools use one sub-block, not {len(named)}"
            yield Problem(path, message, "give one, and a pool for each of the others")
    elif named and not len(named) == len(set(named)) == racks:
        message = (
            f"{count(racks, 'rack')} cannot use {count(len(set(named)), 'different sub-block')}"
        )
        yield Problem(path, message, "list one sub-block per rack, or only the block")


@rule("reservation-mismatch")
def reservation_mismatch(deployment: Deployment) -> Problems:
    """Pools that share a reservation must describe it in the same way."""
    for users in sharing.by_reservation(sharing.users_among(deployment.pools)):
        keys = ("machine", "type", "total", "start", "duration")
        for user, _, problem in sharing.disagreements(users, keys):
            yield problem._replace(path=user.pool.at("capacity"))


@rule("reservation-overbooked")
def reservation_overbooked(deployment: Deployment) -> Problems:
    """Together, the pools on a reservation must fit in its `total`."""
    for users in sharing.by_reservation(sharing.users_among(deployment.pools)):
        path = ("pools",) if len(users) > 1 else users[0].pool.at_size
        if problem := sharing.overbooking(users, path):
            yield problem
