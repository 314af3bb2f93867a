"""The wording that all formats share."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bpgen.reviews.blockers import Blocker
from bpgen.reviews.causes import RESIZED, SimpleCause
from bpgen.reviews.model import Change, Impact, PlanNoteKind, Report, Verb
from bpgen.wording import count

NOTE_TITLES: dict[PlanNoteKind, str] = {
    "drift": "Changed outside Terraform",
    "tainted": "Tainted",
    "moved": "Moved",
    "imported": "Imported",
}
PREDICTION_NOTE = "This is a prediction from the blueprints. Review the plan before you apply."
# Any verb but "updates" already implies these, as in "adds pool train".
_OBVIOUS_CAUSES = (SimpleCause.ADDED, SimpleCause.REMOVED, RESIZED)


def verdict(report: Report) -> str:
    """The headline of the worst change, and why the worst blocked change is blocked."""
    if not report.changes:
        return "no changes" if report.impact == Impact.NONE else "only moves and imports"
    worst, with_deployment = report.changes[0], report.has_several_deployments
    text = headline(worst, with_deployment)
    for change in report.changes:
        if change.blocked:
            which = "" if change is worst else f"{_name(change, with_deployment)} is "
            return f"{text}; {which}blocked: {change.blocked.reason}"
    return text


def blocked(blocker: Blocker) -> str:
    return f"{blocker.reason}. {blocker.way_forward}"


def _name(change: Change, with_deployment: bool) -> str:
    if with_deployment and change.deployment:
        return f"{change.subject} of {change.deployment}"
    return change.subject


def headline(change: Change, with_deployment: bool) -> str:
    """Such as "replaces pool train: 32 nodes, 256 GPUs, because its reservation changed"."""
    text = f"{change.verb} {_name(change, with_deployment)}"
    if change.affected.nodes:
        separator = " by" if change.verb in (Verb.GROW, Verb.SHRINK) else ":"
        text += f"{separator} {change.affected.amount}"
    if change.verb == Verb.UPDATE or change.cause not in _OBVIOUS_CAUSES:
        text += f", because {change.cause}"
    return text


def detail_lines(change: Change) -> Iterator[str]:
    """The lines between a change's headline and its advice."""
    if change.before and change.before == change.after:
        yield f"before and after: {change.before}"
    else:
        if change.before:
            yield f"before: {change.before}"
        if change.after:
            yield f"after: {change.after}"
    yield from change.details
    if change.source:
        yield f"from {change.source}"


def count_by_level(changes: Sequence[Change]) -> str:
    """Such as "2 changes: 1 destroy, 1 restart; 1 blocked"."""
    levels = sorted(Counter(change.impact for change in changes).items(), reverse=True)
    text = f"{count(len(changes), 'change')}: {', '.join(f'{n:,} {level}' for level, n in levels)}"
    number_blocked = sum(change.blocked is not None for change in changes)
    return f"{text}; {number_blocked:,} blocked" if number_blocked else text
