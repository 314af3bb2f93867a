"""Pools against the reservations that they name."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from bpgen.deployment import Deployment, Pool
from bpgen.deployment.capacity import CALENDAR_LONGEST
from bpgen.rules.registry import Problem, Problems, each_pool, rule, timed_warning
from bpgen.units import format_moment
from bpgen.wording import count, join_and


def by_reservation(pools: Iterable[Pool]) -> dict[str, list[Pool]]:
    """The pools that use each reservation, by its full path."""
    users = defaultdict(list)
    for pool in pools:
        if pool.capacity.reservation:
            users[pool.capacity.reservation.id].append(pool)
    return users


@rule("reservation-unnamed", warns=True)
@each_pool
def reservation_unnamed(_: Deployment, pool: Pool) -> Problems:
    """A reservation with no name is taken to be NAME-POOL."""
    reservation, spec = pool.capacity.reservation, pool.spec.capacity
    if reservation and spec and spec.name is None and not spec.request:
        message = (
            f"no reservation is named, so pool `{pool.name}` will look for `{reservation.name}`"
        )
        fix = f"write `capacity: {{type: {spec.type}, name: YOURS}}`, or get one under that name"
        yield Problem(pool.at("capacity"), message, fix)


@timed_warning("reservation-ended")
def reservation_ended(deployment: Deployment, now: datetime) -> Problems:
    """When a calendar or future reservation ends, Google takes its machines back."""
    for pool in deployment.pools:
        capacity, reservation = pool.capacity, pool.capacity.reservation
        lasts = capacity.duration or (CALENDAR_LONGEST if capacity.type == "calendar" else None)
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
    """A pasted path agrees with the keys beside it, and a sub-block sits in a block."""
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
    if pool.machine.kind == "tpu" and pool.machine.reservation_bound != "never":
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
    """A sub-block holds one rack, so each rack needs its own; other pools take just one."""
    named = pool.capacity.reservation.sub_blocks if pool.capacity.reservation else ()
    path, racks = pool.at("capacity", "sub_block"), len(pool.groups)
    if not pool.machine.rack_nodes:
        if len(named) > 1:
            message = f"{pool.machine.title} pools use one sub-block, not {len(named)}"
            yield Problem(path, message, "give one, and a pool for each of the others")
    elif named and not len(named) == len(set(named)) == racks:
        message = (
            f"{count(racks, 'rack')} cannot sit on {count(len(set(named)), 'different sub-block')}"
        )
        yield Problem(path, message, "list one sub-block per rack, or only the block")


@rule("reservation-mismatch")
def reservation_mismatch(deployment: Deployment) -> Problems:
    """Pools that share a reservation agree on what it is."""
    for pools in by_reservation(deployment.pools).values():
        seen: dict[str, tuple[str, object]] = {}
        for pool in pools:
            for what, value in _description(pool).items():
                other, theirs = seen.setdefault(what, (pool.name, value))
                if theirs != value:
                    message = (
                        f"pool `{other}` uses this reservation with {what} {theirs}, not {value}"
                    )
                    yield Problem(pool.at("capacity"), message, "make them agree, or name another")


def _description(pool: Pool) -> dict[str, object]:
    facts = {
        key: getattr(pool.spec.capacity, key) for key in ("type", "total", "start", "duration")
    }
    return {k: v for k, v in {"machine": pool.machine.name, **facts}.items() if v is not None}


@rule("reservation-overbooked")
def reservation_overbooked(deployment: Deployment) -> Problems:
    """Together, the pools on a reservation fit in its `total`."""
    for pools in by_reservation(deployment.pools).values():
        sized = [r for pool in pools if (r := pool.capacity.reservation) and r.total]
        needed = sum(pool.max_nodes for pool in pools)
        if sized and needed > (total := sized[0].total or 0):
            users = join_and(f"`{pool.name}` ({pool.max_nodes})" for pool in pools)
            need = "pools {} need" if len(pools) > 1 else "pool {} needs"
            message = f"{need.format(users)} {needed} nodes, but `{sized[0].name}` holds {total}"
            path = ("pools",) if len(pools) > 1 else pools[0].at_size
            yield Problem(
                path, message, f"take out {count(needed - total, 'node')}, or correct `total`"
            )
