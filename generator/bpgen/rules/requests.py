"""Reservations that bpgen is asked to buy."""

from collections.abc import Sequence

from bpgen import catalog
from bpgen.deployment import Deployment, Pool
from bpgen.deployment.requests import is_drafted_by_google
from bpgen.rules.registry import Problem, Problems, each_pool, rule
from bpgen.wording import join_and, join_or


@rule("request-incomplete")
@each_pool
def request_incomplete(_: Deployment, pool: Pool) -> Problems:
    """A purchase is spelt out in full, and is never sized by the pool."""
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
    path, by_hand = pool.at("capacity", "request"), "remove `request` and name one that exists"
    if reservation.shared:
        yield Problem(path, f"bpgen cannot buy for project {reservation.project}", by_hand)
    elif machine.kind == "tpu" and machine.family not in catalog.table("reservations")["tpu"]:
        yield Problem(path, f"the provider cannot request {machine.title}", by_hand)
    elif pool.capacity.type == "reservation" and (reservation.bound or machine.kind == "tpu"):
        message = f"{machine.title} is only reserved ahead"
        yield Problem(path, message, _ways_ahead(pool, ["future-reservation", "calendar"]))


def _ways_ahead(pool: Pool, kinds: Sequence[str]) -> str:
    drafted = is_drafted_by_google(pool)
    sold = [kind for kind in kinds if kind in pool.machine.sold_as]
    own = [kind for kind in sold if kind == "calendar" or not drafted]
    ways = [f"use `type` {join_or(own)}"] if own else []
    ways += [
        "ask your Google account team for a future reservation, and remove `request`"
    ] * drafted
    return ", or ".join(ways)


@rule("request-needs-account-team", warns=True)
@each_pool
def request_needs_account_team(_: Deployment, pool: Pool) -> Problems:
    """Google drafts the future reservations of clustered GPUs, and a customer only submits them."""
    reservation = pool.capacity.reservation
    is_request = reservation and reservation.requested
    if is_request and pool.capacity.type == "future-reservation" and is_drafted_by_google(pool):
        message = (
            f"Google itself drafts future reservations of {pool.machine.title}, in even numbers, "
            "so it will probably refuse this request"
        )
        yield Problem(pool.at("capacity", "request"), message, _ways_ahead(pool, ["calendar"]))


@rule("request-size", waivable=True)
@each_pool
def request_size(_: Deployment, pool: Pool) -> Problems:
    """Calendar mode sells up to 80 GPU machines or 256 H4D, and TPU chips in set amounts."""
    reservation, machine = pool.capacity.reservation, pool.machine
    if not (reservation and reservation.requested and reservation.total):
        return
    limits, path = catalog.table("reservations")["calendar"], pool.at("capacity", "total")
    if pool.capacity.type == "calendar" and machine.kind == "tpu":
        if (chips := reservation.total * machine.accelerators) not in limits["tpu_chips"]:
            totals = [
                n // machine.accelerators for n in limits["tpu_chips"] if n >= machine.accelerators
            ]
            yield Problem(
                path, f"calendar mode does not sell {chips} chips", f"use {join_or(totals)}"
            )
    elif (
        pool.capacity.type == "calendar" and reservation.total > limits["most_nodes"][machine.kind]
    ):
        message = f"calendar mode sells at most {limits['most_nodes'][machine.kind]} such machines"
        yield Problem(
            path, message, f"ask for fewer, or {_ways_ahead(pool, ['future-reservation'])}"
        )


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
