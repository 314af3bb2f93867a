"""Exports the blueprints at a git ref, with the libraries and lock file that they had then."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PurePosixPath

from bpgen.diagnostics import BpgenError
from bpgen.git import Git, GitFailedError, TreeEntry
from bpgen.source.discovery import MANIFEST_FILE
from bpgen.wording import quoted

_INPUT_SUFFIXES = {".yaml", ".yml", ".json", ".lock"}


def repository_of(path: Path) -> Path:
    folder = next(p for p in (path.resolve(), *path.resolve().parents) if p.is_dir())
    try:
        return Git(folder).top_level()
    except GitFailedError:
        raise BpgenError(f"{path} is not in a git work tree; compare two files instead") from None


@contextmanager
def exported(repository: Path, ref: str) -> Iterator[Path]:
    """A temporary folder with the files of a ref. The repository is not changed."""
    with tempfile.TemporaryDirectory(prefix="bpgen-") as scratch:
        _export(repository, ref, Path(scratch))
        yield Path(scratch).resolve()


def _export(repository: Path, ref: str, target: Path) -> None:
    git = Git(repository)
    try:
        entries = _blueprint_inputs(git.list_tree(git.resolve(ref)))
    except GitFailedError:
        message = f"git has no ref {quoted(ref)}; a shallow clone may need to fetch it"
        raise BpgenError(message) from None
    files = {path: entry for path, entry in entries.items() if not entry.is_submodule}
    try:
        contents = git.read_files(list(files.values()))
    except GitFailedError:
        message = f"git cannot read some files at {quoted(ref)}; fetch that ref in full"
        raise BpgenError(message) from None

    symlinks = {}
    for (path, entry), content in zip(files.items(), contents, strict=True):
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        if entry.is_symlink:
            symlinks[path] = os.fsdecode(content)
        else:
            (target / path).write_bytes(content)
    for path, entry in entries.items():
        if entry.is_submodule and (repository / path / ".git").exists():
            _export(repository / path, entry.object_id, target / path)
    for path, destination in symlinks.items():  # last, so that no file is written through one
        (target / path).symlink_to(destination)


def _blueprint_inputs(tree: Sequence[TreeEntry]) -> dict[PurePosixPath, TreeEntry]:
    """The entries that a blueprint could read. Exporting all of a large repository is slow."""
    entries = {PurePosixPath(os.fsdecode(entry.path)): entry for entry in tree}
    modules = frozenset(path.parent for path in entries if path.name.endswith((".tf", ".tf.json")))
    rendered = frozenset(path.parent for path in entries if path.name == MANIFEST_FILE)

    @cache
    def is_within(folder: PurePosixPath, roots: frozenset[PurePosixPath]) -> bool:
        return folder in roots or not roots.isdisjoint(folder.parents)

    def is_input(path: PurePosixPath, entry: TreeEntry) -> bool:
        if path.is_absolute() or ".." in path.parts or is_within(path.parent, rendered):
            return False
        if entry.is_symlink or entry.is_submodule:
            return True
        return path.suffix.lower() in _INPUT_SUFFIXES or is_within(path.parent, modules)

    return {path: entry for path, entry in entries.items() if is_input(path, entry)}
