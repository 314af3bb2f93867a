"""Finds the blueprints in the paths on a command line, and the project that they belong to."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from bpgen.diagnostics import BlueprintError, Diagnostic, Location
from bpgen.source import recognition, text
from bpgen.source.document import Node
from bpgen.source.libraries import chain
from bpgen.source.libraries.library import MANIFEST_FILE as MANIFEST_FILE
from bpgen.source.libraries.library import SUFFIXES, File, Library, LibraryError, OwnFiles
from bpgen.source.loading import Reader
from bpgen.source.merge import as_written

PROJECT_FILE = "bpgen.yaml"
DEFAULT_OUTPUT = "deployments"

# Folders that tools fill, by their name or by a file in them.
TOOL_FOLDERS = {".git", ".terraform", ".terragrunt-cache", ".bpgen-work", "node_modules"}
_TOOL_MARKERS = {"pyvenv.cfg", "CACHEDIR.TAG"}


class Skip(Enum):
    """Why a search leaves out a file that has a `name`."""

    HIDDEN = "it is hidden, or in a hidden folder"
    LINKED = "it is behind a link to a folder"
    RENDERED = "it is in a rendered folder"
    IN_LIBRARY = "it is a base in a library"
    UNUSED_TEMPLATE = "its `name` is a template, though nothing here extends it"
    INCOMPLETE = "it is not a complete blueprint by itself"
    NAME_TAKEN = "it is a base, and another blueprint has its `name`"

    def warning(self, at: Location) -> Diagnostic:
        message = f"this file has a `name`, but was not checked, because {self.value}"
        fix = "if it is a cluster, give its path too; if it is a base, remove its `name`"
        return Diagnostic("skipped-blueprint", at, message, fix, "name", "warning")


@dataclass
class Found:
    # By each path that was given: the file itself, or the blueprints in the folder.
    blueprints: dict[Path, list[Path]] = field(default_factory=dict)
    # Those that may be bases or another tool's. They count only if they prove complete.
    doubtful: dict[Path, Location] = field(default_factory=dict)
    skipped: dict[Path, Diagnostic] = field(default_factory=dict)
    policies: list[Path] = field(default_factory=list)


def find_blueprints(
    paths: Iterable[Path], reader: Reader, in_library: Callable[[Path], bool]
) -> Found:
    """Takes files as given, and searches folders. A file that is reached twice is listed once."""
    listed = {path: dict(_search(path)) if path.is_dir() else None for path in paths}
    given = {os.path.realpath(path): path for path, files in listed.items() if files is None}
    searched = [item for files in listed.values() for item in (files or {}).items()]
    # Of several paths to one file, keep the first that the search does not skip.
    chosen = dict(given)
    for file, _ in sorted(searched, key=lambda item: item[1] is not None):
        chosen.setdefault(os.path.realpath(file), file)

    sorter = _Sorter(reader, in_library)
    unique = set(chosen.values())
    for file, skip in dict(reversed(searched)).items():
        if file in unique:
            sorter.read(file, skip)
    wanted, found = sorter.sort(), sorter.found
    for file in given.values():
        wanted.add(file)
        found.doubtful.pop(file, None)
        found.skipped.pop(file, None)
    for path, files in listed.items():
        reached = (chosen[os.path.realpath(file)] for file in ([path] if files is None else files))
        found.blueprints[path] = [file for file in reached if file in wanted]
    return found


def _search(
    folder: Path, skip: Skip | None = None, followed_link: bool = False
) -> Iterator[tuple[Path, Skip | None]]:
    """Each YAML and JSON file, with the reason to skip it if it is out of bounds."""
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        if skip is None:
            raise
        return
    names = {entry.name for entry in entries}
    if skip and not names.isdisjoint(_TOOL_MARKERS):
        return
    is_rendered = MANIFEST_FILE in names
    for entry in entries:
        if entry.name in TOOL_FOLDERS or entry.name == MANIFEST_FILE:
            continue
        reason = Skip.RENDERED if is_rendered else Skip.HIDDEN if entry.name[0] == "." else skip
        if not os.path.isdir(entry):  # noqa: PTH112  # Path.is_dir raises without permission
            is_data = entry.suffix.lower() in SUFFIXES and not entry.name.endswith(".tf.json")
            if is_data and (os.path.isfile(entry) or not os.path.exists(entry)):  # noqa: PTH110, PTH113
                yield entry, reason
        elif is_rendered:
            continue
        elif not entry.is_symlink():
            yield from _search(entry, reason, followed_link)
        elif not followed_link and not folder.resolve().is_relative_to(entry.resolve()):
            yield from _search(entry, reason or Skip.LINKED, followed_link=True)


class _Sorter:
    """Sorts the files of a search into blueprints, bases, policies and other tools' files."""

    def __init__(self, reader: Reader, in_library: Callable[[Path], bool]) -> None:
        self.reader, self.in_library = reader, in_library
        self.found = Found()
        self.blueprints: set[Path] = set()
        self.parsed: dict[Path, tuple[dict[str, Node], Node]] = {}

    def read(self, file: Path, skip: Skip | None) -> None:
        """A file that fails to parse counts as a blueprint, so that its errors are reported."""
        must_parse = skip is None and file.name != PROJECT_FILE
        try:
            data = text.read_bytes(file, str(file))
            if must_parse and not data.strip():
                self.blueprints.add(file)  # it may be a truncated blueprint
                return
            must_parse = must_parse and not recognition.belongs_to_another_tool(data, str(file))
            if must_parse or recognition.may_be_named_blueprint(data):
                header, body = chain.split(self.reader.parse(data, str(file)))
                if recognition.looks_like_bpgen(header, body):
                    name = as_written(body, "name")
                    if must_parse:
                        self.parsed[file] = header, body
                    elif name and skip:
                        self.found.skipped[file] = skip.warning(name.at)
                    elif name:
                        self.add_doubtful(file, name)
                    return
            if recognition.holds_policy(data):
                self.found.policies.append(file)
        except BlueprintError:
            if must_parse:
                self.blueprints.add(file)

    def add_doubtful(self, file: Path, name: Node) -> None:
        self.blueprints.add(file)
        self.found.doubtful[file] = name.at

    def sort(self) -> set[Path]:
        """Returns the blueprints, including the doubtful ones."""
        extended = {b for f, (header, _) in self.parsed.items() for b in _local_bases(f, header)}
        for file, (header, body) in self.parsed.items():
            name = as_written(body, "name")
            name = name if name and name.value is not None else None
            is_named = name is not None and "{" not in str(name.value)
            is_extended, in_library = os.path.realpath(file) in extended, self.in_library(file)
            # One sign is not enough: a real blueprint, or one with a mistake, can show any of them.
            if sum([not is_named, "parameters" in header, is_extended, in_library]) < 2:
                self.blueprints.add(file)
            elif name and is_named and in_library:
                self.found.skipped[file] = Skip.IN_LIBRARY.warning(name.at)
            elif name and is_named:
                self.add_doubtful(file, name)
            elif name and not (is_extended or in_library):
                self.found.skipped[file] = Skip.UNUSED_TEMPLATE.warning(name.at)
        return self.blueprints


def _local_bases(file: Path, header: dict[str, Node]) -> Iterator[str]:
    """The local files that a file extends."""

    def no_library(_: str) -> Library:
        raise LibraryError("unknown-library", "only local files are followed here", "")

    for entry in chain.entries_of(header.get("extends"))[: chain.MAX_ANCESTORS]:
        with suppress(LibraryError):
            base = chain.find(entry.value, File(OwnFiles(), file.as_posix()), no_library)
            yield os.path.realpath(base.path)


def folders_from(folder: Path) -> Iterator[Path]:
    """A folder and each one above it. They are relative if it is."""
    start = Path(os.path.normpath(folder.absolute()))
    for each in (start, *start.parents):
        yield each if folder.is_absolute() else Path(os.path.relpath(each))


def find_project_files(folder: Path) -> Iterator[Path]:
    """Each bpgen.yaml at or above a folder, nearest first."""
    files = (each / PROJECT_FILE for each in folders_from(folder))
    return filter(os.path.isfile, files)  # Path.is_file raises without permission


def find_project_file(blueprint: Path) -> Path | None:
    return next(find_project_files(blueprint.parent), None)


def default_output(blueprint: Path) -> Path:
    """Relative to the project, not the working directory, so that local state is always found."""
    return (find_project_file(blueprint) or blueprint).parent / DEFAULT_OUTPUT
