"""For a pull request. It fits its budget by dropping whole entries, least risky first."""

import re
from collections.abc import Iterator

from bpgen.review.formats import sentences
from bpgen.review.model import Change, Impact, Report
from bpgen.wording import count, printable

COMMENT_BYTES = 60_000  # GitHub takes 65,536 characters; the rest is for whoever posts it

_FRAME_BYTES = 600  # headings, the tally and the note on what was left out
_LONGEST_LINE = 600
_ALERTS = {
    Impact.SHRINK: "WARNING",
    Impact.RESTART: "WARNING",
    Impact.DESTROY: "CAUTION",
    Impact.DATA_LOSS: "CAUTION",
}
# What could start markup, a mention, an issue reference or a link. Inside a word, _ cannot.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", "@": "@&#8203;", "#": "#&#8203;"})
_LINK = re.compile(r"(?i)(?<=:)(?=//)|(?<=www)(?=\.)")


def escape(text: str) -> str:
    text = printable(text)
    if len(text) > _LONGEST_LINE:
        text = f"{text[:_LONGEST_LINE]}..."
    return _LINK.sub("&#8203;", _MARKUP.sub(r"\\\g<0>", text).translate(_ENTITIES))


def to_markdown(report: Report, budget: int = COMMENT_BYTES) -> str:
    alert = _ALERTS.get(report.impact, "NOTE")
    head = f"> [!{alert}]\n> **{report.impact}**: {escape(sentences.verdict(report))}\n"
    room = budget - len(head.encode()) - _FRAME_BYTES
    sections: dict[str, list[str]] = {}
    shown = 0
    for title, entry in _entries(report):
        room -= len(entry.encode()) + 1
        if room < 0:
            break
        sections.setdefault(title, []).append(entry)
        shown += 1

    parts = [head]
    for title, entries in sections.items():
        parts += [f"**{title}**\n"] * bool(title) + ["\n".join(entries) + "\n"]
    if report.changes:
        parts.append(f"{sentences.tally([change.impact for change in report.changes])}.\n")
    if shown < len(report.changes) + len(report.plan_notes):
        parts.append(_left_out(report, shown))
    return "\n".join(parts)


def _entries(report: Report) -> Iterator[tuple[str, str]]:
    """Each under its heading, in the order in which they deserve room."""
    several = sentences.several_deployments(report)
    for change in report.changes:
        yield "", _change(change, several)
    for kind, title in sentences.NOTE_TITLES.items():
        for note in report.plan_notes:
            if note.kind == kind:
                detail = f": {note.detail}" if note.detail else ""
                yield title, f"- {escape(note.address + detail)}"


def _change(change: Change, several: bool) -> str:
    tick = " *(acknowledged)*" if change.acknowledged else ""
    lines = [f"- **{change.impact}**: {escape(sentences.sentence(change, several))}{tick}"]
    lines += [f"  - {escape(fact)}" for fact in sentences.facts(change)]
    # Advice is bpgen's own wording around checked names, so its code spans can stand.
    lines += [f"  - {'`'.join(map(escape, line.split('`')))}" for line in change.advice]
    return "\n".join(lines)


def _left_out(report: Report, shown: int) -> str:
    levels = [change.impact for change in report.changes[shown:]]
    plan_notes = len(report.plan_notes) - max(0, shown - len(report.changes))
    omitted = [sentences.tally(levels)] if levels else []
    omitted += [count(plan_notes, "note") + " on drift, taints, moves and imports"] * bool(
        plan_notes
    )
    return (
        f"**Omitted to fit one comment, least risky first:** {'; '.join(omitted)}. "
        "`--format text` or `--format json` lists everything.\n"
    )
