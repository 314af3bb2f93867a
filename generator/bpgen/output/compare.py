"""Compares a folder on disk with what a render would put there."""

import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bpgen.output.manifest import (
    Manifest,
    current_manifest,
    fingerprint,
    read_manifest,
    unfinished_manifests,
)
from bpgen.source.discovery import MANIFEST_FILE
from bpgen.terraform import Rendered

Kind = Literal[
    "missing",  # not on disk
    "stale",  # written by bpgen, and out of date
    "orphaned",  # written by bpgen, and no longer needed
    "edited",  # written by bpgen, then changed by hand
    "foreign",  # the user's own file, at a path that bpgen would write
]
# "other" is a symbolic link, a special file, or any path below something that is not a folder.
_Entry = Literal["nothing", "file", "folder", "other"]


@dataclass(frozen=True)
class Difference:
    path: str
    kind: Kind


def manifest_of(rendered: Rendered) -> Manifest:
    files = {path: fingerprint(data) for path, data in rendered.files.items()}
    return Manifest(files, rendered.purchases)


def find_differences(rendered: Rendered, folder: Path) -> list[Difference]:
    """Empty when the folder is up to date. Writes nothing."""
    wanted, current = manifest_of(rendered), current_manifest(folder)
    written = [current, *map(read_manifest, unfinished_manifests(folder))]
    disk = _Disk(folder)
    differences = []
    for path in sorted({*wanted.files, *(path for m in written for path in m.files)}):
        recorded = {manifest.files[path] for manifest in written if path in manifest.files}
        if kind := _kind(disk, path, wanted.files.get(path), recorded):
            differences.append(Difference(path, kind))
    if wanted != current:
        differences.append(Difference(MANIFEST_FILE, "stale" if current.files else "missing"))
    return differences


class _Disk:
    """Says what is at each path in a folder, looking at each subfolder only once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.seen: dict[str, _Entry] = {"": "folder" if folder.is_dir() else "nothing"}

    def entry(self, path: str) -> _Entry:
        if path not in self.seen:
            self.seen[path] = self._look(path)
        return self.seen[path]

    def _look(self, path: str) -> _Entry:
        parent = self.entry(path.rpartition("/")[0])
        if parent != "folder":
            return "nothing" if parent == "nothing" else "other"
        try:
            mode = (self.folder / path).lstat().st_mode
        except FileNotFoundError:
            return "nothing"
        return "folder" if stat.S_ISDIR(mode) else "file" if stat.S_ISREG(mode) else "other"


def _kind(disk: _Disk, path: str, wanted: str | None, recorded: set[str]) -> Kind | None:
    """`wanted` is the new file's fingerprint, and `recorded` those that manifests list for it."""
    entry = disk.entry(path)
    if entry == "nothing":
        return "missing" if wanted else None
    if entry != "file":
        return "foreign" if wanted else None
    found = fingerprint((disk.folder / path).read_bytes())
    if found == wanted:
        return None
    # A power cut can leave a file empty, because the writer does not call fsync.
    if found in recorded or (recorded and found == fingerprint(b"")):
        return "stale" if wanted else "orphaned"
    return "edited" if recorded else "foreign"
