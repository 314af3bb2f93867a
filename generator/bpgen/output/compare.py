"""Compares a folder on disk with what a render would put there."""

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
    present = {entry.name for entry in folder.glob("*")}
    written = [current, *map(read_manifest, unfinished_manifests(folder))]
    differences = []
    for path in sorted({*wanted.files, *(path for m in written for path in m.files)}):
        recorded = {manifest.files[path] for manifest in written if path in manifest.files}
        if path.partition("/")[0] in present:
            kind = _kind(folder, path, wanted.files.get(path), recorded)
        else:
            kind = "missing" if path in wanted.files else None
        if kind:
            differences.append(Difference(path, kind))
    if wanted != current:
        differences.append(Difference(MANIFEST_FILE, "stale" if current.files else "missing"))
    return differences


def _kind(folder: Path, path: str, wanted: str | None, recorded: set[str]) -> Kind | None:
    """`wanted` is the new file's fingerprint, and `recorded` those that manifests list for it."""
    file = folder / path
    parents = [folder / parent for parent in Path(path).parents[:-1]]
    if file.is_symlink() or file.is_dir() or any(p.is_symlink() or p.is_file() for p in parents):
        return "foreign" if wanted else None
    if not file.exists():
        return "missing" if wanted else None
    found = fingerprint(file.read_bytes())
    if found == wanted:
        return None
    # A power cut can leave a file empty, because the writer does not call fsync.
    if found in recorded or (recorded and found == fingerprint(b"")):
        return "stale" if wanted else "orphaned"
    return "edited" if recorded else "foreign"
