"""The first machine, orchestrator and capacity that go together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bpgen.advisor.request import MisfitError, Request
from bpgen.advisor.sizing import Size, size
from bpgen.advisor.tables import Offer
from bpgen.blueprint import Orchestrator
from bpgen.catalog import CapacityType
from bpgen.wording import join_and, join_or


@dataclass(frozen=True)
class Fit:
    offer: Offer
    orchestrator: Orchestrator
    size: Size
    capacity: CapacityType


def best_fit(request: Request) -> Fit | None:
    for kinds in request.capacity_rounds():
        for offer in request.machines():
            with suppress(MisfitError):
                return fit(request, offer, kinds)
    return None


def fit(request: Request, offer: Offer, kinds: Sequence[CapacityType]) -> Fit:
    if not request.pool.machine and not _listed(request, offer.zones):
        raise MisfitError(f"is not offered in {request.zone}")
    orchestrator = _orchestrator(request, offer)
    sized = size(request, offer, whole_racks=request.tables.orchestrators[orchestrator].whole_racks)
    _check_placement(request, offer, sized.nodes)
    objections = []
    for kind in kinds:
        objection = against_capacity(request, Fit(offer, orchestrator, sized, kind))
        if objection is None:
            return Fit(offer, orchestrator, sized, kind)
        objections.append(objection)
    if not set(kinds) & set(offer.sold_as):
        raise MisfitError(_not_sold(offer, kinds))
    raise MisfitError(join_and(objections))


def _not_sold(offer: Offer, kinds: Sequence[CapacityType]) -> str:
    doubt = "known to be " if set(kinds) & set(offer.maybe_sold_as) else ""
    return f"is not {doubt}sold as {join_or(kinds)}"


def _listed(request: Request, zones: Sequence[str]) -> bool:
    """A region counts as any of its zones, so that the rule on regions is the one to speak."""
    if request.zone is None or not zones:
        return True
    return any(f"{zone}-".startswith(f"{request.zone}-") for zone in zones)


def _orchestrator(request: Request, offer: Offer) -> Orchestrator:
    candidates = sorted(request.orchestrators(offer), key=lambda name: name in offer.slow_on)
    objections = [against_orchestrator(request, offer, name) for name in candidates]
    if None in objections:
        return candidates[objections.index(None)]
    if request.pool.machine:
        return candidates[0]  # what is stated wins, and the rules say what is wrong with it
    raise MisfitError(objections[0])


def against_orchestrator(request: Request, offer: Offer, name: Orchestrator) -> str | None:
    if request.service(name) not in offer.runs_on:
        return f"does not run on {name}"
    if request.image in offer.lacks_images.get(name, ()):
        return f"has no {request.image} image on {name}"
    return None


def _check_placement(request: Request, offer: Offer, nodes: int) -> None:
    wanted = request.pool.placement
    if request.pool.machine or not isinstance(wanted, str):
        return
    if offer.rack_nodes:
        offered = wanted == "sub-block"
    else:
        offered = wanted == "none" or nodes <= offer.placements.get(wanted, -1)
    if not offered:
        raise MisfitError(f"cannot have `placement: {wanted}` at this size")


def against_capacity(request: Request, candidate: Fit) -> str | None:
    offer, kind, pool = candidate.offer, candidate.capacity, request.pool
    if pool.machine and pool.capacity:
        return None
    if kind not in offer.sold_as:
        return _not_sold(offer, [kind])
    lacking = request.tables.lacks_capacity.get(request.service(candidate.orchestrator), {})
    if kind in lacking.get(offer.kind, ()):
        return f"is not sold as {kind} on {candidate.orchestrator}"
    if pool.capacity is None:
        terms = request.tables.capacity[kind]
        if candidate.size.nodes > (most := terms.most_nodes.get(offer.kind, candidate.size.nodes)):
            return f"is sold as {kind} only up to {most} nodes"
        if kind == "flex-start" and (pool.min_nodes or pool.nodes == 0):
            return "cannot be held at a set number of nodes on flex-start"
    if kind == "flex-start" and not _listed(request, offer.flex_start_zones):
        return f"is not sold as flex-start in {request.zone}"
    placed = pool.placement not in (None, "none") and not offer.topologies
    if kind == "flex-start" and placed and not offer.flex_start_placement:
        return "takes no placement on flex-start"
    return None
