"""Finds the folders that a blueprint may have been rendered to before."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from bpgen.output import history
from bpgen.project.memoized import Memoized
from bpgen.source.discovery import MANIFEST_FILE, PROJECT_FILE

_MAX_FOLDERS = 5000  # keeps a render quick in a very large repository


class FolderSearch:
    """Lists each repository only once, however many blueprints it has."""

    def __init__(self) -> None:
        self._by_name = Memoized(_folders_by_name)

    def earlier_folders(self, blueprint: Path, name: str) -> list[Path]:
        """Absolute paths, of which some may not exist."""
        above = list(blueprint.resolve().parents)
        found = [
            *(folder for folder in history.folders_of(blueprint) if folder.name == name),
            *(folder / "deployments" / name for folder in above),
            *self._by_name(_top(above)).get(name, ()),
        ]
        return list({os.path.realpath(folder): folder for folder in found}.values())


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
            below = (folder / n for n in sorted(names) if n[0] != "." and n != "node_modules")
            pending += (each for each in below if not os.path.islink(each))  # noqa: PTH114
