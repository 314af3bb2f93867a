"""Finds the edits that `render`, the plan or Google would refuse."""

from collections.abc import Iterator
from dataclasses import replace

from bpgen.deployment import Deployment
from bpgen.diagnostics import dotted
from bpgen.reviews.blockers import (
    AlteredPurchase,
    Blocker,
    CannotShrink,
    OtherProject,
    OutsideSizeBand,
    Protected,
)
from bpgen.reviews.changeset import ChangeSet, Edit
from bpgen.reviews.model import Impact
from bpgen.reviews.subjects import Subject

Blocks = Iterator[tuple[str, Blocker]]  # each with the name of its subject


def record_blockers(change_set: ChangeSet, old: Deployment, new: Deployment) -> None:
    """`old` and `new` must share a state."""
    checks = (_sizes, _purchases, _protections, _project)  # a later one takes precedence
    for name, blocker in [found for check in checks for found in check(old, new)]:
        edits = change_set.edits[_subject(change_set, name)]
        first = edits.pop(0) if edits else Edit("update", Impact.SAFE, "setting")
        edits.insert(0, replace(first, blocked=blocker))


def _subject(change_set: ChangeSet, name: str) -> Subject:
    """Plain VMs have no cluster to report on, so their protection goes on what is lost first."""
    known = [*change_set.edits, *change_set.sizes]
    lost = (s for s, edits in change_set.edits.items() if any(e.action != "update" for e in edits))
    named = (subject for subject in known if subject.name == name)
    return next(named, None) or next(lost, Subject("", name))


def _protections(old: Deployment, new: Deployment) -> Blocks:
    """The same comparison as modules/change-guard makes."""
    later = {protection.subject: protection for protection in new.protections}
    for protection in old.protections:
        now = later.get(protection.subject)
        if protection.is_on and (now is None or protection.changed_in(now)):
            yield protection.subject, Protected(dotted(protection.key))


def _project(old: Deployment, new: Deployment) -> Blocks:
    """`render` makes the same comparison with the state file."""
    if old.project != new.project and old.terraform.state is None:
        yield "node identity", OtherProject(old.project)


def _sizes(old: Deployment, new: Deployment) -> Blocks:
    earlier = {volume.name: volume for volume in old.new_file_systems}
    for volume in new.new_file_systems:
        was = earlier.get(volume.name)
        if not (was and was.size_gib and volume.size_gib):
            continue
        if was.fixed_settings != volume.fixed_settings:
            continue  # it is replaced, and the new one can have any size
        facts, subject = volume.facts, f"storage {volume.name}"
        bands = facts.size_bands(volume.throughput)
        if volume.size_gib < was.size_gib and not facts.shrinks:
            yield subject, CannotShrink(facts.title)
        elif blocker := OutsideSizeBand.check(bands, was.size_gib, volume.size_gib):
            yield subject, blocker


def _purchases(old: Deployment, new: Deployment) -> Blocks:
    """The same comparison as `render` makes with the folder's manifest."""
    later = {request.reservation.id: request.purchase for request in new.requests}
    for reservation, purchase, *_ in old.requests:
        if later.get(reservation.id) != purchase:
            yield f"reservation {reservation.name} in {reservation.zone}", AlteredPurchase()
