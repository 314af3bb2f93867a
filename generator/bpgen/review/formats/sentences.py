"""The wording that the terminal and Markdown share."""

from collections import Counter
from collections.abc import Iterator

from bpgen.review.model import Change, Impact, PlanNoteKind, Report
from bpgen.wording import count

NOTE_TITLES: dict[PlanNoteKind, str] = {
    "drift": "Changed outside Terraform",
    "tainted": "Tainted",
    "moved": "Moved",
    "imported": "Imported",
}


def verdict(report: Report) -> str:
    if report.changes:
        return sentence(report.changes[0], several_deployments(report))
    return "only moves and imports" if report.impact else "no changes"


def several_deployments(report: Report) -> bool:
    return len({change.deployment for change in report.changes}) > 1


def sentence(change: Change, with_deployment: bool) -> str:
    text = f"{change.verb} {change.subject}"
    if with_deployment and change.deployment:
        text += f" of {change.deployment}"
    if change.touched.nodes:
        by = " by" if change.verb in ("grows", "shrinks") else ":"
        text += f"{by} {change.touched.amount}"
    obvious = change.cause in ("it is new", "it was removed", "its size changed")
    return text if obvious and change.verb != "updates" else f"{text}, because {change.cause}"


def facts(change: Change) -> Iterator[str]:
    """What there is to say below a change's sentence, short of advice."""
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


def tally(levels: list[Impact]) -> str:
    counts = sorted(Counter(levels).items(), reverse=True)
    return f"{count(len(levels), 'change')}: {', '.join(f'{n:,} {level}' for level, n in counts)}"
