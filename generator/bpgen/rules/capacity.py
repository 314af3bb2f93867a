"""How each machine is sold, and the settings of each kind of capacity."""

from bpgen.blueprint.capacity import RESERVED
from bpgen.deployment import Deployment, Pool, capacity
from bpgen.rules.registry import Problem, Problems, each_pool, rule
from bpgen.units import format_duration
from bpgen.wording import join_or

_DATED = ("future-reservation", "calendar")
_APPLIES_TO = {
    **dict.fromkeys(
        ["name", "project", "block", "sub_block", "total", "active", "request"], RESERVED
    ),
    "maintenance_interval": RESERVED,
    "any_reservation": ("on-demand",),
    "start": _DATED,
    "duration": ("flex-start", *_DATED),
    "queued": ("flex-start",),
    "run": ("flex-start",),
}
_DURATIONS = {
    "flex-start": (capacity.FLEX_START_MIN, capacity.FLEX_START_MAX, "calendar"),
    "calendar": (capacity.CALENDAR_MIN, capacity.CALENDAR_MAX, "future-reservation"),
}


@rule("capacity-not-sold", waivable=True)
@each_pool
def capacity_not_sold(_: Deployment, pool: Pool) -> Problems:
    """Each machine is sold with only some kinds of capacity."""
    machine, kind = pool.machine, pool.capacity.type
    if kind in machine.sold_as or kind in machine.maybe_sold_as:
        return
    if pool.spec.capacity is None:
        message = f"pool `{pool.name}` has no capacity, and {machine.name} is not sold on demand"
        yield Problem(pool.at("capacity"), message, f"add `capacity`: {join_or(machine.sold_as)}")
    else:
        message = f"{machine.name} is not sold as {kind}"
        yield Problem(pool.at("capacity"), message, f"use {join_or(machine.sold_as)}")


@rule("capacity-unconfirmed", warns=True)
@each_pool
def capacity_unconfirmed(_: Deployment, pool: Pool) -> Problems:
    """No source says that the machine is sold this way, or it needs an allowlisted project."""
    machine, kind = pool.machine, pool.capacity.type
    fix = "confirm it with your Google account team"
    if kind in machine.maybe_sold_as:
        yield Problem(pool.at("capacity"), f"no source says {machine.title} is sold as {kind}", fix)
    elif kind in machine.allowlisted:
        yield Problem(
            pool.at("capacity"), f"{machine.title} {kind} needs an allowlisted project", fix
        )


@rule("capacity-setting")
@each_pool
def capacity_setting(_: Deployment, pool: Pool) -> Problems:
    """Each kind of capacity takes only its own settings."""
    spec = pool.spec.capacity
    for key, kinds in _APPLIES_TO.items():
        if spec and spec.states(key) and spec.type not in kinds:
            fix = f"remove it; it applies to {join_or(kinds)}"
            yield Problem(pool.at("capacity", key), f"{spec.type} has no `{key}`", fix)


@rule("capacity-duration")
@each_pool
def capacity_duration(_: Deployment, pool: Pool) -> Problems:
    """Flex-start lasts from 10 minutes to 7 days, and calendar mode from 1 to 90 days."""
    kind, duration = pool.capacity.type, pool.capacity.duration
    if kind not in _DURATIONS or duration is None:
        return
    shortest, longest, longer_kind = _DURATIONS[kind]
    path, found = pool.at("capacity", "duration"), format_duration(duration)
    if duration > longest:
        message = f"{kind} lasts at most {format_duration(longest)}, not {found}"
        if longer_kind not in pool.machine.sold_as:
            longer_kind = "reservation"
        yield Problem(path, message, f"shorten it, or use `type: {longer_kind}` for a longer run")
    elif duration < shortest:
        message = f"{kind} lasts at least {format_duration(shortest)}, not {found}"
        yield Problem(path, message, "lengthen it")
