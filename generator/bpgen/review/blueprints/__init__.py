"""Predicts a review from two versions of a blueprint, with no Terraform, Node or credentials."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bpgen.deployment import Deployment, plan
from bpgen.diagnostics import BlueprintError
from bpgen.pipeline import Checked, Options
from bpgen.review.blueprints import pairing
from bpgen.review.blueprints.blame import Blame
from bpgen.review.blueprints.from_blueprints import change_set
from bpgen.review.blueprints.pairing import Pair, name_of
from bpgen.review.model import Change, Impact, Report, Source, worst_first
from bpgen.review.summarize import summarize

_NOT_ITS_OWN = ("policy-", "duplicate-name", "duplicate-state", "reservation-overbooked")


def diff(old: Path, new: Path, options: Options) -> Report:
    pairs = pairing.between(old, new, options)
    _require_sound([checked for pair in pairs for checked in pair])
    return _predict(pairs)


def diff_since(ref: str, paths: Sequence[Path], options: Options) -> Report:
    """A base that is not valid is reported, not refused: the change may be what mends it."""
    from bpgen.review.blueprints import baseline  # only this form runs git

    repository = baseline.repository_of(paths[0])
    with baseline.exported(repository, ref) as base:
        pairs = pairing.since(base, repository, paths, options)
        _require_sound([new for _, new in pairs])
        report = _predict(pairs)
    return Report([_brought_home(change, base, repository) for change in report.changes])


def _require_sound(results: Sequence[Checked | None]) -> None:
    errors = [d for c in results if c for d in c.diagnostics if d.severity == "error"]
    if errors:
        raise BlueprintError(*dict.fromkeys(errors))


def _predict(pairs: Sequence[Pair]) -> Report:
    return Report(worst_first(change for old, new in pairs for change in _changes(old, new)))


def _changes(old: Checked | None, new: Checked | None) -> Iterator[Change]:
    before, after = _as_it_was(old) if old else None, new.deployment if new else None
    if old and not before:
        yield _unknown(old, new)
        return
    if before == after:
        return
    blame = Blame(old.document if old else None, new.document if new else None)
    for change in summarize(change_set(before, after)):
        yield replace(change, source=blame.source(change))


def _as_it_was(old: Checked) -> Deployment | None:
    """A breach of policy, or a clash with a neighbour, leaves no doubt about what was meant."""
    errors = [d.code for d in old.diagnostics if d.severity == "error"]
    if errors and old.advice and all(code.startswith(_NOT_ITS_OWN) for code in errors):
        return plan(old.advice.blueprint)
    return old.deployment


def _unknown(old: Checked, new: Checked | None) -> Change:
    error = next(d for d in old.diagnostics if d.severity == "error")
    return Change(
        Impact.DATA_LOSS,
        "cannot judge",
        "blueprint",
        f"its old version is not valid ({error.code})",
        advice=["The worst is assumed. Review the plan instead."],
        deployment=name_of(new or old) or old.path.name,
        source=Source(error.location.file, error.location.line, error.path, removed=True),
    )


def _brought_home(change: Change, base: Path, repository: Path) -> Change:
    """Names an old file by its place in the work tree, not in the temporary folder."""
    file = Path(change.source.file).resolve() if change.source else None
    if not (change.source and file and file.is_relative_to(base)):
        return change
    home = os.path.relpath(repository / file.relative_to(base))
    return replace(change, source=replace(change.source, file=home))
