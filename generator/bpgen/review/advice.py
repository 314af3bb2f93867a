"""Safer routes, and what else a reviewer would want to know about a change."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from bpgen.review import knowledge
from bpgen.review.changeset import ChangeSet, Subject
from bpgen.review.model import Change, Impact
from bpgen.wording import count, join_and

_MINUTES_PER_NODE = 9  # from one user's report of a GKE rolling update
_API_VERSION = re.compile(r".*/compute/(?:v1|beta|alpha)/")
_MAX_NAMED = 8


def advise(change_set: ChangeSet, changes: Mapping[Subject, Change]) -> Iterator[Change]:
    added = {
        change.after.machine: change.subject
        for subject, change in changes.items()
        if subject.kind == "pool" and change.after and not change.before
    }
    for subject, change in changes.items():
        lines = [*_general(change_set, subject, change)]
        if subject.kind == "pool":
            lines += _for_pool(change_set, subject, change, added)
        yield replace(change, advice=list(dict.fromkeys(lines)))


def _general(change_set: ChangeSet, subject: Subject, change: Change) -> Iterator[str]:
    edits = change_set.edits.get(subject, [])
    losses = [edit for edit in edits if edit.action in ("replace", "delete")]
    if any(edit.tainted for edit in edits):
        yield "If it is healthy, as it often is after a stockout, `terraform untaint` keeps it."
    if any(edit.protected for edit in losses):
        yield "It is protected from deletion, so the apply would stop here, part done."
    if change.impact < Impact.RESTART:
        yield from (edit.advice for edit in edits if edit.advice and edit.reasons)
    for reason in (reason for edit in edits for reason in edit.reasons):
        old, new = reason.values or ("", "")
        if (
            reason.replaces
            and old != new
            and _API_VERSION.sub("", old) == _API_VERSION.sub("", new)
        ):
            yield f"It is the same {reason.topic}, spelt differently. Keep the old spelling."
        if note := knowledge.topic(reason.topic).advice:
            yield note
    if losses and subject.kind == "storage":
        yield (
            "Safer: copy the data to a new volume first. To keep this one, "
            "`terraform state rm` it and name it under `existing`."
        )
    if losses and subject.kind == "guard":
        yield from filter(None, [knowledge.topic("deletion protection").advice])
    if losses and subject.kind == "reservation":
        yield "Capacity that is given back may not be there to take again."
    if change.impact >= Impact.DESTROY and change.touched.nodes and change_set.wiring.get(subject):
        pools = sorted(pool.name for pool in change_set.wiring[subject])
        more = [f"{len(pools) - _MAX_NAMED} more"] * (len(pools) > _MAX_NAMED)
        yield f"It carries {join_and([*pools[:_MAX_NAMED], *more])}."
    if subject.kind in ("cluster", "network") and change.impact >= Impact.DESTROY and losses:
        yield "Safer: bring up a second deployment under a new name, and move the jobs to it."


def _for_pool(
    change_set: ChangeSet, subject: Subject, change: Change, added: Mapping[str | None, str]
) -> Iterator[str]:
    if subject in change_set.resized_by_hand and change.before and change.after:
        old, new = change.before.nodes, change.after.nodes
        if old != new:
            yield f"This also undoes a resize made outside Terraform, {old} -> {new}."
    if change.impact < Impact.SHRINK or not change.touched.nodes:
        return
    if change.impact == Impact.SHRINK:
        yield "Jobs on the nodes that go are killed. Let them finish or checkpoint first."
    elif change.before and not change.after:
        if successor := added.get(change.before.machine):
            yield f"If {successor} is its new name: renaming a pool replaces it."
        yield "Safer: drain the pool, and remove it once its jobs have ended."
    elif "cluster" not in change.topics and not any(e.tainted for e in change_set.edits[subject]):
        if change.impact == Impact.RESTART:
            yield from _duration(change_set, subject)
        yield "Safer: add a pool with the new settings, drain this one, then remove it."


def _duration(change_set: ChangeSet, subject: Subject) -> Iterator[str]:
    sizes = [(span.before, span.after) for span in change_set.sizes[subject].values()]
    rounds = sum(
        math.ceil(old.nodes / new.at_once) for old, new in sizes if old and new and new.at_once
    )
    if (hours := round(rounds * _MINUTES_PER_NODE / 60)) > 1:
        yield f"The nodes are recreated in {count(rounds, 'round')}, roughly {hours} hours in all."
