"""Checks the pools that share one reservation, whether in one blueprint or in several."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bpgen.deployment import Pool
from bpgen.deployment.capacity import Reservation
from bpgen.diagnostics import KeyPath
from bpgen.rules.registry import Problem
from bpgen.wording import count, join_and

MAX_USERS_SHOWN = 5


class User(NamedTuple):
    """A pool that takes its machines from a reservation."""

    name: str  # what messages call it
    pool: Pool
    reservation: Reservation
    file: Path = Path()  # its blueprint, if several are checked together


def by_reservation(users: Iterable[User]) -> Iterable[list[User]]:
    groups = defaultdict(list)
    for user in users:
        groups[user.reservation.id].append(user)
    return groups.values()


def users_among(pools: Iterable[Pool]) -> list[User]:
    return [User(f"pool `{p.name}`", p, r) for p in pools if (r := p.capacity.reservation)]


def disagreements(
    users: Sequence[User], keys: Sequence[str]
) -> Iterator[tuple[User, User, Problem]]:
    """Each user that states one of `keys` differently from the first to state it, and that one."""
    for key in keys:
        stated = [(user, value) for user in users if (value := _stated(user.pool, key)) is not None]
        for user, value in stated[1:]:
            first, theirs = stated[0]
            if value != theirs:
                message = (
                    f"{first.name} uses the reservation `{user.reservation.name}` "
                    f"with {key} {theirs}, not {value}"
                )
                problem = Problem(
                    _key_path(user.pool, key), message, "make them agree, or name another"
                )
                yield user, first, problem


def _stated(pool: Pool, key: str) -> object:
    return pool.machine.name if key == "machine" else getattr(pool.spec.capacity, key)


def _key_path(pool: Pool, key: str) -> KeyPath:
    return pool.at("machine") if key == "machine" else pool.at("capacity", key)


def largest(users: Sequence[User]) -> list[User]:
    return sorted(users, key=lambda user: -user.pool.max_nodes)[:MAX_USERS_SHOWN]


def overbooking(users: Sequence[User], path: KeyPath) -> Problem | None:
    total = next((user.reservation.total for user in users if user.reservation.total), None)
    needed = sum(user.pool.max_nodes for user in users)
    if total is None or needed <= total:
        return None
    shares = [f"{user.name} ({user.pool.max_nodes})" for user in largest(users)]
    if len(users) > MAX_USERS_SHOWN:
        shares.append(f"{len(users) - MAX_USERS_SHOWN} more")
    need, name = "need" if len(users) > 1 else "needs", users[0].reservation.name
    message = f"{join_and(shares)} {need} {needed} nodes, but `{name}` holds {total}"
    return Problem(path, message, f"remove {count(needed - total, 'node')}, or correct `total`")
