"""The wording that all formats share."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bpgen.reviews.causes import RESIZED, SimpleCause
from bpgen.reviews.model import Change, Impact, PlanNoteKind, Report, Verb
from bpgen.wording import count

NOTE_TITLES: dict[PlanNoteKind, str] = {
    "drift": "Changed outside Terraform",
    "tainted": "Tainted",
    "moved": "Moved",
    "imported": "Imported",
}
# Any verb but "updates" already implies these, as in "adds pool train".
_OBVIOUS_CAUSES = (SimpleCause.ADDED, SimpleCause.REMOVED, RESIZED)


def verdict(report: Report) -> str:
    """The headline of the worst change."""
    if report.changes:
        return headline(report.changes[0], report.has_several_deployments)
    return "no changes" if report.impact == Impact.NONE else "only moves and imports"


def headline(change: Change, with_deployment: bool) -> str:
    """Such as "replaces pool train: 32 nodes, 256 GPUs, because its reservation changed"."""
    text = f"{change.verb} {change.subject}"
    if with_deployment and change.deployment:
        text += f" of {change.deployment}"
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
    """Such as "2 changes: 1 destroy, 1 restart"."""
    levels = sorted(Counter(change.impact for change in changes).items(), reverse=True)
    return f"{count(len(changes), 'change')}: {', '.join(f'{n:,} {level}' for level, n in levels)}"
