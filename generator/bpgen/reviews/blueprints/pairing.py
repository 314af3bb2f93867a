"""Pairs each blueprint with its old version."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bpgen import pipeline
from bpgen.diagnostics import BpgenError
from bpgen.pipeline import Checked, Options
from bpgen.source.memory import InMemory

# Old and new. One is None if the blueprint was added or removed.
Pair = tuple[Checked | None, Checked | None]


def between(old: Path | InMemory, new: Path | InMemory, options: Options) -> list[Pair]:
    """Pairs two files, or the blueprints of two folders. The options apply to the new side."""
    present = [side for side in (old, new) if isinstance(side, InMemory) or side.exists()]
    if len({isinstance(side, Path) and side.is_dir() for side in present}) == 2:
        raise BpgenError("compare two files or two folders, not one of each")
    if isinstance(old, InMemory) or isinstance(new, InMemory) or not old.is_dir():
        return [(pipeline.check(old), pipeline.check(new, options))]
    pairs = _match(_check_all([old], old, Options()), _check_all([new], new, options))
    if not pairs or not new.exists():
        raise _no_blueprints(new)
    return pairs


def since(base: Path, repository: Path, paths: Sequence[Path], options: Options) -> list[Pair]:
    """Pairs paths in a work tree with the same paths in `base`, an older copy of it."""
    old_paths = [base / _relative_to(repository, path) for path in paths]
    for path, old_path in zip(paths, old_paths, strict=True):
        if not path.exists() and not old_path.exists():
            raise BpgenError(f"{path} exists neither in the work tree nor in the base")
    old, new = _check_all(old_paths, base, Options()), _check_all(paths, repository, options)
    if not old and not new:
        raise _no_blueprints(paths[0])

    # A blueprint that looks new may have moved here from outside the given paths.
    if new_names := {c.name for c in new.values()} - {None, *(c.name for c in old.values())}:
        for path in _deleted_files(base, repository):
            checked = pipeline.check(base / path)
            if checked.name in new_names:
                old.setdefault(path, checked)
    return _match(old, new)


def _no_blueprints(path: Path) -> BpgenError:
    return BpgenError(f"{path} holds no blueprint (.yaml, .yml or .json)")


def _relative_to(repository: Path, path: Path) -> Path:
    absolute = path.resolve()
    if not absolute.is_relative_to(repository):
        raise BpgenError(f"{path} is outside the repository {repository}")
    return absolute.relative_to(repository)


def _deleted_files(base: Path, repository: Path) -> Iterator[Path]:
    """The YAML and JSON files that are in `base` but no longer in the work tree."""
    for file in (*base.rglob("*.y*ml"), *base.rglob("*.json")):
        path = file.relative_to(base)
        if not (repository / path).exists():
            yield path


def _check_all(paths: Sequence[Path], root: Path, options: Options) -> dict[Path, Checked]:
    """Checks the blueprints at those paths that exist, and keys them by path from `root`."""
    existing = [path for path in paths if path.exists()]
    results = pipeline.check_all(existing, options, allow_empty=True)
    return {Path(os.path.relpath(c.path.resolve(), root.resolve())): c for c in results}


def _match(old: Mapping[Path, Checked], new: Mapping[Path, Checked]) -> list[Pair]:
    """Matches by name first, so that a file can move; then by path, so that a name can change."""
    unmatched = dict(old)
    old_paths = {name: path for path, checked in old.items() if (name := checked.name)}
    matched_by_name = {
        path: unmatched.pop(old_paths[name], None)
        for path, checked in new.items()
        if (name := checked.name) in old_paths
    }
    pairs: list[Pair] = [
        (matched_by_name.get(path) or unmatched.pop(path, None), checked)
        for path, checked in new.items()
    ]
    return [*pairs, *((checked, None) for checked in unmatched.values())]
