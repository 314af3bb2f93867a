"""Finds the other folders that may have a deployment's state."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from bpgen.deployment.terraform import REQUESTS_FOLDER, RemoteState
from bpgen.output import history
from bpgen.output.state import rendered_destination
from bpgen.project.memoized import Memoized
from bpgen.source.discovery import MANIFEST_FILE, PROJECT_FILE, TOOL_FOLDERS

_MAX_FOLDERS = 5000  # keeps a render quick in a very large repository


class FolderSearch:
    """Lists each repository only once, however many blueprints it has."""

    def __init__(self) -> None:
        self._by_name = Memoized(_folders_by_name)
        self._by_state = Memoized(_roots_by_state)

    def roots_with_state(self, backend: RemoteState, directory: Path) -> list[Path]:
        """The roots that were rendered into a directory with that bucket and prefix."""
        return self._by_state(directory).get(backend.place, [])

    def earlier_folders(self, blueprint: Path, name: str) -> list[Path]:
        """Absolute paths, of which some may not exist."""
        above = list(blueprint.resolve().parents)
        found = [
            *(folder for folder in history.folders_of(blueprint) if folder.name == name),
            *(folder / "deployments" / name for folder in above),
            *self._by_name(_top(above)).get(name, ()),
        ]
        return list({os.path.realpath(folder): folder for folder in found}.values())


def _roots_by_state(directory: Path) -> Mapping[str, list[Path]]:
    by_state = defaultdict(list)
    for folder in sorted(manifest.parent for manifest in directory.glob(f"*/{MANIFEST_FILE}")):
        for root in (folder, folder / REQUESTS_FOLDER):
            if (destination := rendered_destination(root)) and destination.backend:
                by_state[destination.backend.place].append(root)
    return by_state


def _top(above: list[Path]) -> Path:
    """The repository's root. Without one, the outermost project or working directory."""
    cwd = Path.cwd()
    repositories = (f for f in above if os.path.lexists(f / ".git"))
    projects = (f for f in reversed(above) if f == cwd or os.path.lexists(f / PROJECT_FILE))
    return next(repositories, None) or next(projects, above[0])


def _folders_by_name(top: Path) -> Mapping[str, list[Path]]:
    by_name = defaultdict(list)
    for folder in islice(_breadth_first(top), _MAX_FOLDERS):
        by_name[folder.name].append(folder)
    return by_name


def _breadth_first(top: Path) -> Iterator[Path]:
    pending = [top]
    for folder in pending:
        yield folder
        if not os.path.lexists(folder / MANIFEST_FILE):
            _, names, _ = next(os.walk(folder), ("", [], []))
            below = (folder / n for n in sorted(names) if n[0] != "." and n not in TOOL_FOLDERS)
            pending += (each for each in below if not os.path.islink(each))  # noqa: PTH114
