"""When nothing fits: one finding that says why, and what would."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from bpgen.advisor.request import MisfitError, Request
from bpgen.advisor.search import best_fit, fit
from bpgen.blueprint.root import region_of
from bpgen.diagnostics import Finding, KeyPath
from bpgen.units import format_duration
from bpgen.wording import join_and, join_or

_MAX_ZONES = 8
_FARTHEST_COUNT = 72  # a rack
_PLURALS = {"is": "are", "has": "have", "does": "do", "comes": "come", "takes": "take"}


def too_vague(request: Request) -> Finding | None:
    """Without a model or a count there is nothing to pick a machine by, or to size a pool by."""
    workload, pool = request.workload, request.pool
    if workload.type == "hpc" or workload.model_size or request.accelerators or pool.topology:
        return None
    if request.sized and (pool.machine or workload.type != "inference"):
        return None
    message = f"bpgen cannot size {workload.type} without knowing the model"
    fix = "add `model_size`, such as 70B, or `accelerators`"
    return Finding("workload-incomplete", ("workload", "model_size"), message, fix)


def too_new(request: Request, at_pool: KeyPath) -> Finding | None:
    if not (gaps := _gaps(request)):
        return None
    message = f"{request.pool.machine} is newer than the advice of this format version"
    fix = f"state the pool's {join_and(gaps)}"
    return Finding("workload-incomplete", (*at_pool, "machine"), message, fix)


def _gaps(request: Request) -> list[str]:
    return ["`capacity`"] * (not request.pool.capacity) + ["size"] * (not request.sized)


def nothing_fits(request: Request, at_pool: KeyPath) -> Finding:
    message = f"nothing fits this {request.workload.type} workload: {_objections(request)}"
    if counts := _counts_that_would(request):
        return Finding(
            "nothing-fits", (*at_pool, "accelerators"), message, f"use {join_or(counts)}"
        )
    zones = _zones_that_would(request)
    fixes = [f"use zone {join_or(zones)}"] if zones else []
    fixes += _other_terms(request)
    if not fixes and not best_fit(replace(request, zone=None)):
        fixes = [f"{fix}, in another zone" for fix in _other_terms(replace(request, zone=None))]
    gaps = join_and(_gaps(request)) if request.pool.machine else "`machine`"
    fixes.append(f"state the pool's {gaps}")

    path: KeyPath = ("workload",)
    if zones:
        path = (*at_pool, "zone") if request.pool.zone else ("zone",)
    return Finding("nothing-fits", path, message, "; or ".join(fixes))


def _objections(request: Request) -> str:
    kinds = list(dict.fromkeys(kind for kinds in request.capacity_rounds() for kind in kinds))
    machines = defaultdict(list)
    for offer in request.machines():
        try:
            fit(request, offer, kinds)
        except MisfitError as misfit:
            machines[str(misfit)].append(offer.name)
    return "; ".join(
        f"{join_and(names)} {_agreeing(why, names)}" for why, names in machines.items()
    )


def _agreeing(objection: str, names: list[str]) -> str:
    if len(names) == 1:
        return objection
    return " ".join(_PLURALS.get(word, word) for word in objection.split())


def _counts_that_would(request: Request) -> list[int]:
    """The nearest workable counts below and above the pool's own `accelerators`."""
    wanted = request.pool.accelerators
    if wanted is None:
        return []

    def works(count: int) -> bool:
        pool = request.pool.model_copy(update={"accelerators": count})
        return best_fit(replace(request, pool=pool)) is not None

    below, above = range(wanted - 1, 0, -1), range(wanted + 1, wanted + _FARTHEST_COUNT + 1)
    nearest = (next(filter(works, side[:_FARTHEST_COUNT]), None) for side in (below, above))
    return [count for count in nearest if count]


def _zones_that_would(request: Request) -> list[str]:
    """Those of the same region if there are any, else the same part of the world first."""
    listed = sorted({zone for offer in request.machines() for zone in offer.zones})
    zones = [zone for zone in listed if best_fit(replace(request, zone=zone))]
    here = request.zone or ""
    near = [zone for zone in zones if region_of(zone) == region_of(here)]
    return near or sorted(zones, key=lambda zone: zone[:2] != here[:2])[:_MAX_ZONES]


def _other_terms(request: Request) -> Iterator[str]:
    def works(**changes: object) -> bool:
        workload = request.workload.model_copy(update=changes)
        return best_fit(replace(request, workload=workload)) is not None

    if request.pool.capacity:
        unstated = request.pool.model_copy(update={"capacity": None})
        if other := best_fit(replace(request, pool=unstated)):
            yield f"use `capacity: {other.capacity}`"
        return
    limits = [terms.longest for terms in request.tables.capacity.values() if terms.longest]
    if shorter := [limit for limit in limits if works(duration=limit)]:
        above = [limit for limit in limits if limit < min(shorter)]
        if not above:
            yield f"give a `duration` of up to {format_duration(max(shorter))}"
        elif works(duration=None):
            yield f"give a `duration` above {format_duration(max(above))}, or none"
        else:
            yield f"give a `duration` of {format_duration(max(shorter))}"
    elif works(duration=None):
        yield f"give a `duration` above {format_duration(max(limits))}, or none"
    if works(interruptible=True):
        yield "set `interruptible: true`"
