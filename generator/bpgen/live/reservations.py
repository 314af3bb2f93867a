"""Checks each live reservation against the pools that would use it."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from bpgen.blueprint.capacity import parse_reservation
from bpgen.blueprint.pools import NamedPolicy
from bpgen.catalog.orchestrators import WITH_OWN_NODES, WITH_VM_SETTINGS
from bpgen.deployment import Deployment, Pool
from bpgen.deployment.capacity import Reservation
from bpgen.live.google import Google, Json, UnreadableError
from bpgen.live.nodes import instances
from bpgen.live.outcome import Question, Questions, Verdict, Verdicts
from bpgen.rules.sharing import by_reservation, users_among
from bpgen.wording import closest, count, join_or


def questions(google: Google, deployment: Deployment) -> Questions:
    for users in by_reservation(users_among(deployment.pools)):
        pools, reservation = [user.pool for user in users], users[0].reservation
        ask = partial(_check, google, deployment, pools)
        yield Question("reservation", reservation.id, pools[0].at("capacity"), ask)


def _reservation(pool: Pool) -> Reservation:
    assert pool.capacity.reservation is not None
    return pool.capacity.reservation


def _check(google: Google, deployment: Deployment, pools: Sequence[Pool]) -> Verdicts:
    reservation = _reservation(pools[0])
    found = google.find("compute", reservation.id)
    if found is None:
        yield _missing(google, pools)
        return
    if mismatch := _other_machine(found, pools[0]):
        yield mismatch
        return
    yield from _usable(google, deployment, found, pools)
    yield _room(google, deployment, found, pools)
    yield from _blocks(google, pools)
    if deployment.traits.nodes == "node-pools" and pools[0].machine.gke.periodic_maintenance:
        yield from _interval(google, pools)


def _interval(google: Google, pools: Sequence[Pool]) -> Verdicts:
    """Only the beta API shows a reservation's maintenance interval."""
    found = google.get("compute-beta", _reservation(pools[0]).id)
    shape = found.get("specificReservation", {}).get("instanceProperties", {})
    periodic = shape.get("maintenanceInterval") == "PERIODIC"
    for pool in pools:
        if periodic and not _reservation(pool).periodic:
            message = f"has periodic maintenance, and pool `{pool.name}` does not"
            yield Verdict("error", message, "add `maintenance_interval: periodic` to its capacity")
        elif _reservation(pool).periodic and not periodic:
            message = f"has no periodic maintenance, and pool `{pool.name}` does"
            yield Verdict("error", message, "remove `maintenance_interval`")


def _missing(google: Google, pools: Sequence[Pool]) -> Verdict:
    reservation = _reservation(pools[0])
    if not any(_reservation(pool).active for pool in pools):
        return Verdict("ok", "does not exist yet, and its pools have `active: false`")
    if reservation.requested and not reservation.start:
        return Verdict("warning", "does not exist yet", "apply reservations/ first")
    zone, others = f"projects/{reservation.project}/zones/{reservation.zone}", []
    try:
        others = [each["name"] for each in google.each("compute", f"{zone}/reservations")]
        for future in google.each("compute", f"{zone}/futureReservations"):
            if reservation.name in (future.get("reservationName"), future["name"]):
                start = future.get("timeWindow", {}).get("startTime", "its start")
                fix = "set `active: false` until then"
                return Verdict("error", f"does not exist before {start}", fix)
    except UnreadableError:
        pass  # these only improve the hint
    if meant := closest(reservation.name, others):
        return Verdict("error", "does not exist", f"did you mean `{meant}`?")
    fix = f"the zone has {join_or(others[:8])}" if others else "check its name, project and zone"
    return Verdict("error", "does not exist", fix)


def _other_machine(found: Json, pool: Pool) -> Verdict | None:
    machine, fix = pool.machine, "change `machine`, or name another reservation"
    if "aggregateReservation" in found:
        held = found["aggregateReservation"].get("vmFamily", "")
        wanted = machine.reservations.tpu
        matches = machine.kind == "tpu" and (wanted is None or held == wanted.vm_family)
    else:
        shape = found.get("specificReservation", {}).get("instanceProperties", {})
        held = shape.get("machineType", "").rpartition("/")[2]
        matches = held in ("", machine.name)
    return None if matches else Verdict("error", f"holds {held}, not {machine.name}", fix)


def _usable(google: Google, deployment: Deployment, found: Json, pools: Sequence[Pool]) -> Verdicts:
    reservation = _reservation(pools[0])
    if (status := found.get("status", "READY")) != "READY":
        temporary = status in ("CREATING", "UPDATING")
        yield Verdict("warning" if temporary else "error", f"is {status}", "it must be READY")
    if not found.get("specificReservationRequired"):
        fix = "use a reservation made with --require-specific-reservation"
        if deployment.orchestrator in WITH_VM_SETTINGS:
            fix += ", or `capacity: {type: on-demand, any_reservation: true}`"
        yield Verdict("error", "is consumed automatically, so it cannot be targeted by name", fix)
    if reservation.shared and not _shared_with(google, deployment.project, found):
        message = f"is not shared with {deployment.project}"
        yield Verdict("error", message, f"ask the owner of {reservation.project} to share it")
    sharing = found.get("reservationSharingPolicy", {}).get("serviceShareType")
    if deployment.traits.control_plane == "vertex" and sharing != "ALLOW_ALL":
        yield Verdict("error", "is not shared with Vertex AI", "the README has the command")
    policies = [link.rpartition("/")[2] for link in found.get("resourcePolicies", {}).values()]
    takes_policy = deployment.orchestrator in WITH_OWN_NODES and not reservation.bound
    for pool in pools:
        named = pool.placement.policy if isinstance(pool.placement, NamedPolicy) else None
        if policies and takes_policy and named not in policies:
            message = f"has the placement policy `{policies[0]}`, and pool `{pool.name}` does not"
            yield Verdict("warning", message, f"add `placement: {{policy: {policies[0]}}}`")
        if not _reservation(pool).active:
            message = f"has started, but pool `{pool.name}` has no nodes"
            yield Verdict("warning", message, "remove `active: false`")


def _shared_with(google: Google, project: str, found: Json) -> bool:
    """Google may list projects by number. If that cannot be read, assume that it is shared."""
    settings = found.get("shareSettings", {})
    if settings.get("shareType") != "SPECIFIC_PROJECTS":
        return bool(settings.get("shareType") == "ORGANIZATION")
    try:
        number = google.get("cloudresourcemanager", f"projects/{project}").get("projectNumber")
    except UnreadableError:
        return True
    return not {project, number}.isdisjoint(settings.get("projectMap", ()))


def _room(google: Google, deployment: Deployment, found: Json, pools: Sequence[Pool]) -> Verdict:
    """Only the total can fail a check: after the first apply, the pools' own nodes are in use."""
    reservation, needed = _reservation(pools[0]), sum(pool.max_nodes for pool in pools)
    held, used = _nodes(found, pools[0])
    message = f"holds {held:,} x {pools[0].machine.name}, and the blueprint needs {needed:,}"
    if held < needed:
        return Verdict("error", message, f"remove {count(needed - held, 'node')}")
    if held - used < needed:
        others = used - _own_nodes(google, deployment, reservation)
        if held - others < needed:
            fix = f"free {count(needed + others - held, 'node')}, unless they are this deployment's"
            return Verdict("warning", f"{message}, but {others:,} are in use", fix)
    if reservation.total not in (None, held):
        return Verdict("warning", f"holds {held:,}, not {reservation.total:,}", "correct `total`")
    return Verdict("ok", message)


def _nodes(found: Json, pool: Pool) -> tuple[int, int]:
    """The nodes held, and those in use. TPUs are reserved by the chip."""
    if aggregate := found.get("aggregateReservation"):
        held, used = (
            sum(r.get("accelerator", {}).get("acceleratorCount", 0) for r in aggregate.get(key, ()))
            for key in ("reservedResources", "inUseResources")
        )
        return held // pool.machine.accelerators, used // pool.machine.accelerators
    specific = found.get("specificReservation", {})
    return int(specific.get("count", 0)), int(specific.get("inUseCount", 0))


def _own_nodes(google: Google, deployment: Deployment, reservation: Reservation) -> int:
    try:
        running = [vm for vm in instances(google, deployment) if vm.get("status") != "TERMINATED"]
    except UnreadableError:
        return 0
    targets = [t for vm in running for t in vm.get("reservationAffinity", {}).get("values", ())[:1]]
    return sum(parse_reservation(target).name == reservation.name for target in targets)


def _blocks(google: Google, pools: Sequence[Pool]) -> Verdicts:
    """The blocks and sub-blocks that the pools name."""
    needs: Counter[str] = Counter()
    for pool in pools:
        reservation = _reservation(pool)
        for group in pool.groups if reservation.block else ():
            block = f"{reservation.id}/reservationBlocks/{reservation.block}"
            sub_block = parse_reservation(group.reservation_target or "").sub_block
            needs[block] += group.nodes
            if sub_block:
                needs[f"{block}/reservationSubBlocks/{sub_block}"] += group.nodes
    for path, needed in needs.items():
        what = f"{'sub-block' if 'SubBlocks/' in path else 'block'} `{path.rpartition('/')[2]}`"
        if (found := google.find("compute", path)) is None:
            fix = "`gcloud compute reservations blocks list` and `sub-blocks list` show its parts"
            yield Verdict("error", f"has no {what}", fix)
        elif (held := found.get("resource", {}).get("count", needed)) < needed:
            message = f"{what} holds {count(held, 'node')}, and the blueprint needs {needed:,}"
            yield Verdict(
                "error", message, "remove nodes, or name a larger part of the reservation"
            )
