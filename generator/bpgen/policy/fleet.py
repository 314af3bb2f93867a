"""What is only wrong when several blueprints are seen together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bpgen.deployment import Deployment, Pool
from bpgen.diagnostics import Diagnostic, Finding, KeyPath
from bpgen.source import Document
from bpgen.wording import count, join_and

_MAX_SHOWN = 5


@dataclass(frozen=True, eq=False)
class Member:
    path: Path
    document: Document
    deployment: Deployment


Clashes = Iterator[tuple[Member, Diagnostic]]
Use = tuple[Member, Pool]


def check_fleet(members: Sequence[Member]) -> Clashes:
    yield from _names(members)
    yield from _state(members)
    users: dict[str, list[Use]] = defaultdict(list)
    for member in members:
        for pool in member.deployment.pools:
            if pool.capacity.reservation:
                users[pool.capacity.reservation.id].append((member, pool))
    for reservation, uses in users.items():
        if len({member for member, _ in uses}) > 1:  # the rules judge one blueprint alone
            name = reservation.rpartition("/")[2]
            yield from list(_disagreements(name, uses)) or _overbooking(name, uses)


def _clash(
    member: Member, finding: Finding, others: Sequence[tuple[Member, KeyPath, str]]
) -> tuple[Member, Diagnostic]:
    diagnostic = member.document.diagnose(finding)
    related = tuple((caption, other.document.locate(path)) for other, path, caption in others)
    return member, replace(diagnostic, related=diagnostic.related + related)


def _names(members: Sequence[Member]) -> Clashes:
    owners: dict[str, Member] = {}
    for member in members:
        name = member.deployment.name
        if (owner := owners.setdefault(name, member)) is not member:
            message = f"{owner.path} is also called `{name}`"
            finding = Finding("duplicate-name", ("name",), message, "rename the newer one")
            yield _clash(member, finding, [(owner, ("name",), "the other")])


def _state(members: Sequence[Member]) -> Clashes:
    owners: dict[str, Member] = {}
    at = ("terraform", "state", "prefix")
    for member in members:
        deployment = member.deployment
        if not deployment.state_bucket:
            continue
        steps = filter(None, f"{deployment.state_bucket}/{deployment.state_prefix}".split("/"))
        places = ["/".join(steps)]
        if any((r := pool.capacity.reservation) and r.requested for pool in deployment.pools):
            places.append(f"{places[0]}/reservations")
        for place in places:
            owner = owners.setdefault(place, member)
            if owner.deployment.name != deployment.name:
                message = (
                    f"{member.path} and {owner.path} both keep state in gs://{place}, "
                    "so applying one would destroy the other"
                )
                fix = "give the newer one its own `terraform.state.prefix`"
                finding = Finding("duplicate-state", at, message, fix)
                yield _clash(member, finding, [(owner, at, "the other")])
                break


def _disagreements(name: str, uses: Sequence[Use]) -> Clashes:
    first: dict[str, tuple[Member, Pool, object]] = {}
    for member, pool in uses:
        reservation = pool.capacity.reservation
        assert reservation is not None
        facts = {
            "machine": pool.machine.name,
            "total": reservation.total,
            "request": member if reservation.requested else None,
        }
        for fact, value in ((f, v) for f, v in facts.items() if v is not None):
            other, their_pool, theirs = first.setdefault(fact, (member, pool, value))
            if theirs == value or other is member:
                continue
            keys = (fact,) if fact == "machine" else ("capacity", fact)
            message = (
                f"{other.path} uses the reservation `{name}` with {fact} {theirs}, not {value}"
            )
            fix = "make them agree, or name another"
            if fact == "request":
                message = f"{other.path} also creates the reservation `{name}`"
                fix = "keep `request: true` in one blueprint"
            finding = Finding("reservation-mismatch", pool.at(*keys), message, fix)
            yield _clash(member, finding, [(other, their_pool.at(*keys), "the other")])


def _overbooking(name: str, uses: Sequence[Use]) -> Clashes:
    """Said of every blueprint on the reservation, since any of them could give way."""
    totals = [r.total for _, pool in uses if (r := pool.capacity.reservation) and r.total]
    needed = sum(pool.max_nodes for _, pool in uses)
    if not totals or needed <= totals[0]:
        return
    largest = sorted(uses, key=lambda use: -use[1].max_nodes)[:_MAX_SHOWN]
    shares = [f"`{member.deployment.name}` ({pool.max_nodes})" for member, pool in largest]
    shares += [f"{len(uses) - len(largest)} more"] * (len(uses) > len(largest))
    message = f"{join_and(shares)} need {needed} nodes, but `{name}` holds {totals[0]}"
    fix = f"take out {count(needed - totals[0], 'node')} between them, or correct `total`"
    for member, pool in dict(uses).items():
        others = [(m, p.at_size, "also on it") for m, p in largest if m is not member]
        yield _clash(member, Finding("reservation-overbooked", pool.at_size, message, fix), others)
