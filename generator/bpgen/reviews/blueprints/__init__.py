"""Predicts a review from two versions of a blueprint, with no Terraform, Node or credentials."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bpgen.deployment import Deployment, plan
from bpgen.diagnostics import BlueprintError
from bpgen.pipeline import Checked, Options
from bpgen.reviews.blueprints import pairing
from bpgen.reviews.blueprints.blame import Blame
from bpgen.reviews.blueprints.from_blueprints import predict
from bpgen.reviews.blueprints.pairing import Pair
from bpgen.reviews.causes import InvalidOldVersion
from bpgen.reviews.model import Change, Impact, Report, Source, Verb, worst_first
from bpgen.source.memory import InMemory

# Prefixes of the errors that come from a policy or another blueprint, not the blueprint itself.
_EXTERNAL_ERRORS = ("policy-", "duplicate-name", "duplicate-state", "reservation-overbooked")


def diff(old: Path | InMemory, new: Path | InMemory, options: Options) -> Report:
    """Compares two blueprints, or two folders of them. Both sides must be valid."""
    pairs = pairing.between(old, new, options)
    _require_valid([checked for pair in pairs for checked in pair])
    return _predict(pairs)


def diff_since(ref: str, paths: Sequence[Path], options: Options) -> Report:
    """Compares the work tree with a git ref.

    An invalid old version is reported as a change, not an error, since this edit may be its fix.
    """
    from bpgen.reviews.blueprints import baseline  # a plain `diff` should not pay for the import

    repository = baseline.repository_of(paths[0])
    with baseline.exported(repository, ref) as base:
        pairs = pairing.since(base, repository, paths, options)
        _require_valid([new for _, new in pairs])
        report = _predict(pairs)
    changes = [_with_work_tree_path(change, base, repository) for change in report.changes]
    return replace(report, changes=changes)


def _require_valid(results: Sequence[Checked | None]) -> None:
    errors = [d for c in results if c for d in c.diagnostics if d.severity == "error"]
    if errors:
        raise BlueprintError(*dict.fromkeys(errors))


def _predict(pairs: Sequence[Pair]) -> Report:
    existing = [deployment for old, _ in pairs if old and (deployment := _old_deployment(old))]
    changes = (change for old, new in pairs for change in _changes(old, new, existing))
    return Report(worst_first(changes), is_prediction=True)


def _changes(
    old: Checked | None, new: Checked | None, existing: Sequence[Deployment]
) -> Iterator[Change]:
    before = _old_deployment(old) if old else None
    after = new.deployment if new else None
    if old and not before:
        yield _invalid_old_version(old, new)
    elif before != after:
        blame = Blame(old.document if old else None, new.document if new else None)
        yield from predict(before, after, blame, existing)


def _old_deployment(old: Checked) -> Deployment | None:
    """A blueprint that only breaks a policy, or clashes with another, can still be compared."""
    errors = [d.code for d in old.diagnostics if d.severity == "error"]
    if errors and old.advice and all(code.startswith(_EXTERNAL_ERRORS) for code in errors):
        return plan(old.advice.blueprint)
    return old.deployment


def _invalid_old_version(old: Checked, new: Checked | None) -> Change:
    error = next(d for d in old.diagnostics if d.severity == "error")
    return Change(
        Impact.DATA_LOSS,
        Verb.CANNOT_JUDGE,
        "blueprint",
        InvalidOldVersion(error.code),
        advice=["The worst is assumed. Review the plan instead."],
        deployment=(new or old).name or old.path.name,
        source=Source(error.location.file, error.location.line, error.path, removed=True),
    )


def _with_work_tree_path(change: Change, base: Path, repository: Path) -> Change:
    """Rewrites a source file in the temporary folder `base` to its path in the work tree."""
    if change.source is None:
        return change
    file = Path(change.source.file).resolve()
    if not file.is_relative_to(base):
        return change
    in_work_tree = os.path.relpath(repository / file.relative_to(base))
    return replace(change, source=replace(change.source, file=in_work_tree))
