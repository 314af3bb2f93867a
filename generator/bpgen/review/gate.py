"""Decides whether a report may pass."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from bpgen.review.formats.sentences import several_deployments
from bpgen.review.model import Impact, Report
from bpgen.wording import closest, count, join_or, quoted

LEVELS = [str(level) for level in Impact if level]  # that a gate can be set at


def acknowledge(report: Report, names: Sequence[str]) -> tuple[Report, list[str]]:
    """Marks the one change that each name means. Also says which names meant none, and why."""
    accepted, complaints = set(), []
    for given in names:
        name, _, level = given.rpartition("=") if "=" in given else (given, "", "")
        name, level = name.strip(), level.strip()
        matches = [change for change in report.changes if name in (change.subject, change.name)]
        if not matches:
            near = closest(name, (change.subject for change in report.changes), cutoff=0.6)
            hint = f"; did you mean {quoted(near)}?" if near else ""
            complaints.append(f"{quoted(name)} names no change{hint}")
        elif len(matches) > 1:
            choices = join_or(quoted(change.name) for change in matches[:5])
            complaints.append(f"{quoted(name)} names several changes; write {choices}")
        elif level and level not in [str(i) for i in Impact if i >= matches[0].impact]:
            complaints.append(f"{quoted(name)} is at `{matches[0].impact}`, not {quoted(level)}")
        else:
            accepted.add(matches[0].name)
    changes = [replace(c, acknowledged=True) if c.name in accepted else c for c in report.changes]
    return replace(report, changes=changes), complaints


def refusal(report: Report, level: Impact) -> str | None:
    """Why the report does not pass at a level, if it does not."""
    open_changes = [change for change in report.changes if not change.acknowledged]
    if Report(open_changes, report.plan_notes).impact < level:
        return None
    stopped = [change for change in open_changes if change.impact >= level]
    if not stopped:
        return f"The gate is at `{level}`, and the plan moves or imports resources."
    first = stopped[0]
    name = first.name if several_deployments(report) else first.subject
    return (
        f"The gate stops {count(len(stopped), 'change')} at `{level}` or above. "
        f"To let the worst through, add --acknowledge {shlex.quote(f'{name}={first.impact}')}"
    )
