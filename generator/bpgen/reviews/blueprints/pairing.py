"""Pairs each blueprint with its old version."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bpgen import pipeline
from bpgen.diagnostics import BpgenError
from bpgen.pipeline import Checked, Options
from bpgen.source.discovery import find_blueprints
from bpgen.source.memory import InMemory

# Old and new. One is None if the blueprint was added or removed.
Pair = tuple[Checked | None, Checked | None]


def name_of(checked: Checked) -> str | None:
    """Reads the name from the document, so that it works for an invalid blueprint too."""
    node = checked.document.root.child("name") if checked.document else None
    return str(node.value) if node else None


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
    if new_names := {*map(name_of, new.values())} - {None, *map(name_of, old.values())}:
        for path in _deleted_files(base, repository):
            checked = pipeline.check(base / path)
            if name_of(checked) in new_names:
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
    try:
        results = pipeline.check_all(existing, options)
    except BpgenError:  # a folder may be empty on one side of a change
        results = pipeline.check_all(list(filter(_has_blueprints, existing)), options)
    return {Path(os.path.relpath(c.path.resolve(), root.resolve())): c for c in results}


def _has_blueprints(path: Path) -> bool:
    try:
        return bool(find_blueprints([path]))
    except BpgenError:
        return False


def _match(old: Mapping[Path, Checked], new: Mapping[Path, Checked]) -> list[Pair]:
    """Matches by name first, so that a file can move; then by path, so that a name can change."""
    unmatched = dict(old)
    old_paths = {name: path for path, checked in old.items() if (name := name_of(checked))}
    matched_by_name = {
        path: unmatched.pop(old_paths[name], None)
        for path, checked in new.items()
        if (name := name_of(checked)) in old_paths
    }
    pairs: list[Pair] = [
        (matched_by_name.get(path) or unmatched.pop(path, None), checked)
        for path, checked in new.items()
    ]
    return [*pairs, *((checked, None) for checked in unmatched.values())]
