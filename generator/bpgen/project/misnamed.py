"""Finds files that were meant to be bpgen.yaml, whose policy would otherwise be dropped."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bpgen.diagnostics import BlueprintError, Diagnostic, Location
from bpgen.project.pins import LOCK_FILE
from bpgen.source import text
from bpgen.source.discovery import PROJECT_FILE
from bpgen.source.recognition import holds_project_settings
from bpgen.wording import closest

_BACKUP_SUFFIXES = ("~", ".bak", ".orig", ".swp")


def misnamed_project_files(folder: Path) -> list[Diagnostic]:
    """An error for each such file in one folder."""
    with suppress(OSError):  # a folder above the project need not be readable
        return list(_problems(folder, sorted(entry.name for entry in folder.iterdir())))
    return []


def _problems(folder: Path, names: list[str]) -> Iterator[Diagnostic]:
    has_project = PROJECT_FILE in names
    if has_project and not os.path.isfile(folder / PROJECT_FILE):  # noqa: PTH113
        file = folder / PROJECT_FILE
        kind = "a link to no file" if file.is_symlink() else "not a file"
        message = f"{PROJECT_FILE} is {kind}, so no policy can be read from it"
        yield Diagnostic(
            "policy-file", Location(str(file)), message, "make it a file, or remove it"
        )
    for name in filter(_is_near_miss, names):
        is_backup = has_project and name.endswith(_BACKUP_SUFFIXES)
        if not is_backup and _has_settings(folder / name):
            message = f"bpgen reads only {PROJECT_FILE}, so the settings in {name} would be ignored"
            fix = f"move them to {PROJECT_FILE}" if has_project else f"rename it to {PROJECT_FILE}"
            yield Diagnostic("policy-file", Location(str(folder / name)), message, fix)


def _is_near_miss(name: str) -> bool:
    if name == PROJECT_FILE or LOCK_FILE in name:
        return False
    stem = name.lower().strip("._ ").partition(".")[0].replace("-", "").replace("_", "")
    return len(stem) <= len("bpgenrc") and bool(closest(stem, ["bpgen"], cutoff=0.8))


def _has_settings(file: Path) -> bool:
    """False for a blueprint, workflow or program that happens to have such a name."""
    with suppress(BlueprintError):
        return file.is_file() and holds_project_settings(text.read_bytes(file, str(file)))
    return False
