"""Reservations that bpgen is asked to buy."""

from collections.abc import Sequence

from bpgen import catalog
from bpgen.deployment import Deployment, Pool
from bpgen.rules.registry import Problem, Problems, each_pool, rule
from bpgen.wording import join_and, join_or


@rule("request-incomplete")
@each_pool
def request_incomplete(_: Deployment, pool: Pool) -> Problems:
    """A request states all of its terms. bpgen never takes its size from the pool."""
    spec = pool.spec.capacity
    if spec and spec.request and pool.capacity.reservation:
        needed = ["name", "total", *(["start", "duration"] if spec.type != "reservation" else [])]
        if missing := [f"`{key}`" for key in needed if not spec.states(key)]:
            message = f"a requested {spec.type} needs {join_and(missing)}"
            yield Problem(pool.at("capacity", "request"), message, "add what is missing")


@rule("request-not-possible")
@each_pool
def request_not_possible(_: Deployment, pool: Pool) -> Problems:
    """bpgen requests a reservation only in its own project, and of a kind Terraform can make."""
    reservation, machine = pool.capacity.reservation, pool.machine
    if not reservation or not reservation.requested:
        return
    path, use_existing = pool.at("capacity", "request"), "remove `request` and name one that exists"
    if reservation.shared:
        yield Problem(path, f"bpgen cannot buy for project {reservation.project}", use_existing)
    elif machine.kind == "tpu" and not machine.reservations.tpu:
        yield Problem(path, f"the provider cannot request {machine.title}", use_existing)
    elif pool.capacity.type == "reservation" and (reservation.bound or machine.kind == "tpu"):
        message = f"{machine.title} can only be reserved in advance"
        yield Problem(path, message, _ways_to_book(pool, ["future-reservation", "calendar"]))


def _ways_to_book(pool: Pool, kinds: Sequence[str]) -> str:
    drafted = pool.machine.reservations.drafted_by_google
    sold = [kind for kind in kinds if kind in pool.machine.sold_as]
    own = [kind for kind in sold if kind == "calendar" or not drafted]
    ways = [f"use `type` {join_or(own)}"] if own else []
    if drafted:
        ways.append("ask your Google account team for a future reservation, and remove `request`")
    return ", or ".join(ways)


@rule("request-needs-account-team", warns=True)
@each_pool
def request_needs_account_team(_: Deployment, pool: Pool) -> Problems:
    """Google drafts the future reservations of clustered GPUs, and a customer only submits them."""
    reservation = pool.capacity.reservation
    is_request = reservation and reservation.requested
    if (
        is_request
        and pool.capacity.type == "future-reservation"
        and pool.machine.reservations.drafted_by_google
    ):
        message = (
            f"Google itself drafts future reservations of {pool.machine.title}, in even numbers, "
            "so it will probably refuse this request"
        )
        yield Problem(pool.at("capacity", "request"), message, _ways_to_book(pool, ["calendar"]))


@rule("request-size", waivable=True)
@each_pool
def request_size(_: Deployment, pool: Pool) -> Problems:
    """Calendar mode sells up to 80 GPU machines or 256 H4D, and TPU chips in set amounts."""
    reservation, machine = pool.capacity.reservation, pool.machine
    is_calendar = pool.capacity.type == "calendar"
    if not (is_calendar and reservation and reservation.requested and reservation.total):
        return
    limits, path = catalog.compute_engine().calendar, pool.at("capacity", "total")
    if machine.kind == "tpu":
        each = machine.accelerators
        if (chips := reservation.total * each) not in limits.tpu_chips:
            fix = f"use {join_or(n // each for n in limits.tpu_chips if n >= each)}"
            yield Problem(path, f"calendar mode does not sell {chips} chips", fix)
    elif reservation.total > (limit := limits.max_nodes[machine.kind]):
        fix = f"ask for fewer, or {_ways_to_book(pool, ['future-reservation'])}"
        yield Problem(path, f"calendar mode sells at most {limit} such machines", fix)


@rule("request-is-a-purchase", warns=True)
@each_pool
def request_is_a_purchase(_: Deployment, pool: Pool) -> Problems:
    """Applying reservations/ commits money, whether or not the machines are ever used."""
    reservation = pool.capacity.reservation
    if reservation and reservation.requested and reservation.total:
        message = (
            f"applying reservations/ buys {reservation.total} x {pool.machine.name}; "
            "it is billed whether used or not, and a future request can seldom be cancelled"
        )
        yield Problem(pool.at("capacity", "request"), message, "have the budget's owner approve it")
