"""What both formats need from a diagnostic: its text, and the line to annotate."""

import os
from pathlib import Path

from bpgen.diagnostics import Diagnostic, Location
from bpgen.wording import printable


def message_of(diagnostic: Diagnostic) -> str:
    return f"{printable(diagnostic.message)}\nFix: {printable(diagnostic.fix)}"


def locations_of(diagnostic: Diagnostic) -> tuple[Location, list[tuple[str, Location]]]:
    """The location to annotate, and the others with their captions.

    Prefer a file on disk: a pull request cannot show a line of a pinned library.
    """
    places = [("the value is written here", diagnostic.location), *diagnostic.related]
    primary = next((entry for entry in places if os.path.lexists(entry[1].file)), places[0])
    return primary[1], [entry for entry in places if entry is not primary]


def repository_path(file: str) -> str:
    """The path from the root of the repository, wherever the command was run."""
    path = Path(os.path.abspath(file))  # noqa: PTH100 (resolve() would follow symlinks)
    if not os.path.lexists(path):
        return file  # --set, or a file of a pinned library
    root = next((folder for folder in path.parents if (folder / ".git").exists()), Path.cwd())
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
