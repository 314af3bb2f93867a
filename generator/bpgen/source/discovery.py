"""Finds the blueprints in the paths on a command line, and the project that they belong to."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from bpgen.diagnostics import BlueprintError, BpgenError
from bpgen.source import text
from bpgen.source.document import Node
from bpgen.source.libraries import chain
from bpgen.source.libraries.library import MANIFEST_FILE as MANIFEST_FILE
from bpgen.source.libraries.library import SUFFIXES, File, Library, LibraryError, OwnFiles
from bpgen.source.loading import Reader
from bpgen.source.merge import normalize_key
from bpgen.wording import closest

PROJECT_FILE = "bpgen.yaml"

# A blueprint's top-level keys. Other tools' files rarely have the distinctive ones.
_DISTINCTIVE_KEYS = {"pools", "workload", "orchestrator", "extends", "zone", "project"}
_GENERIC_KEYS = {
    "version",
    "name",
    "description",
    "labels",
    "parameters",
    "with",
    "network",
    "storage",
}
_SECTION_KEYS = {"gke", "slurm", "vertex", "terraform", "deletionprotection", "waive"}
_BLUEPRINT_KEYS = _DISTINCTIVE_KEYS | _GENERIC_KEYS | _SECTION_KEYS
# Keys that mark another tool's file, which need not even be valid YAML.
_OTHER_TOOL_KEYS = {
    "apiversion",
    "formatversion",
    "$schema",
    "jobs",
    "stages",
    "steps",
    "blueprintname",
}
_TOP_KEY = re.compile(r"""^(?:[-{]? {0,2}"|- |')?(\$?[\w-]{1,40})["']? ?:""", re.MULTILINE)
_OTHER_TEMPLATE = re.compile(r"^\s{0,40}(\{\{|\{%|%\{)", re.MULTILINE)


def find_blueprints(
    paths: Iterable[Path],
    reader: Reader | None = None,
    in_library: Callable[[Path], bool] = lambda _: False,
) -> list[Path]:
    """Returns files as given, and searches folders, skipping hidden and rendered ones."""
    listed = {path: list(_search(path)) if path.is_dir() else None for path in paths}
    searched = [file for files in listed.values() for file in files or ()]
    blueprints = _select_blueprints(searched, reader or Reader(), in_library)
    found: dict[str, Path] = {}
    for path, files in listed.items():
        wanted = [path] if files is None else [file for file in files if file in blueprints]
        if not wanted:
            raise BpgenError(f"{path} contains no blueprint (.yaml, .yml or .json)")
        for file in wanted:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _search(folder: Path) -> Iterator[Path]:
    if (folder / MANIFEST_FILE).exists():
        return
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith(".") or entry.name in (PROJECT_FILE, "node_modules"):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _search(entry)
        elif entry.suffix.lower() in SUFFIXES and (entry.is_file() or not entry.exists()):
            yield entry


def _select_blueprints(
    files: list[Path], reader: Reader, in_library: Callable[[Path], bool]
) -> set[Path]:
    """Drops bases and other tools' files. Keeps files that fail to parse, to report the errors."""
    blueprints, parsed = set(), {}
    for file in files:
        try:
            data = text.read_bytes(file, str(file))
            if not data.strip():
                blueprints.add(file)  # it may be a truncated blueprint
            elif not _belongs_to_another_tool(data, str(file)):
                parsed[file] = chain.split(reader.parse(data, str(file)))
        except BlueprintError:
            blueprints.add(file)
    extended = {base for file, (header, _) in parsed.items() for base in _local_bases(file, header)}
    for file, (header, body) in parsed.items():
        name = next(
            (node.value for key, node in body.entries.items() if normalize_key(key) == "name"), None
        )
        is_named = name is not None and "{" not in str(name)
        signs_of_base = [not is_named, "parameters" in header, os.path.realpath(file) in extended]
        # One sign is not enough: a real blueprint, or one with a mistake, can show any of them.
        is_base = sum(signs_of_base) + in_library(file) > 1
        if not is_base and _looks_like_bpgen(header, body):
            blueprints.add(file)
    return blueprints


def is_blueprint_or_base(data: bytes, name: str, reader: Reader) -> bool:
    try:
        return not _belongs_to_another_tool(data, name) and _looks_like_bpgen(
            *chain.split(reader.parse(data, name))
        )
    except BlueprintError:
        return True


def _belongs_to_another_tool(data: bytes, name: str) -> bool:
    """Avoids the YAML parser, which is slow on a Terraform plan and fails on a Helm template."""
    head = data.decode("utf-8-sig", errors="replace")
    with suppress(ValueError, RecursionError):
        content = json.loads(head)
        is_mapping = isinstance(content, dict)
        return not is_mapping or not _has_blueprint_keys(content, content.get("version"))
    keys = {normalize_key(key) for key in _TOP_KEY.findall(head)}
    is_large_json = len(data) > text.MAX_BYTES and name.endswith(".json")
    has_signs = keys & _OTHER_TOOL_KEYS or is_large_json or _OTHER_TEMPLATE.search(head)
    return bool(has_signs) and not ("version" in keys and keys & _DISTINCTIVE_KEYS)


def _looks_like_bpgen(header: dict[str, Node], body: Node) -> bool:
    if isinstance(body.value, dict):
        version = body.child("version")
        return _has_blueprint_keys([*header, *body.value], version and version.value)
    # A stray dash or a missing colon turns a blueprint into a list or a string.
    words = {normalize_key(word) for word in re.findall(r"[\w-]+", str(body.plain())[:2000])}
    return "version" in words and bool(words & _DISTINCTIVE_KEYS)


def _has_blueprint_keys(keys: Collection[str], version: object) -> bool:
    recognized = {
        normalize_key(k)
        if normalize_key(k) in _BLUEPRINT_KEYS
        else closest(normalize_key(k), _BLUEPRINT_KEYS, 0.75)
        for k in list(keys)[:100]
    }
    recognized.discard(None)
    is_mostly_recognized = 2 * len(recognized) > len(keys)
    if str(version) == "1":
        return bool(recognized & _DISTINCTIVE_KEYS) or (
            is_mostly_recognized and len(recognized) > 1
        )
    return len(recognized & _DISTINCTIVE_KEYS) > 2 or (
        is_mostly_recognized and bool(recognized & _DISTINCTIVE_KEYS)
    )


def _local_bases(file: Path, header: dict[str, Node]) -> Iterator[str]:
    """The local files that a file extends."""

    def no_library(_: str) -> Library:
        raise LibraryError("unknown-library", "only local files are followed here", "")

    for entry in chain.entries_of(header.get("extends"))[: chain.MAX_ANCESTORS]:
        with suppress(LibraryError):
            base = chain.find(entry.value, File(OwnFiles(), file.as_posix()), no_library)
            yield os.path.realpath(base.path)


def find_project_files(folder: Path) -> Iterator[Path]:
    """Each bpgen.yaml at or above a folder, nearest first."""
    start = Path(os.path.normpath(folder.absolute()))
    for file in (each / PROJECT_FILE for each in (start, *start.parents)):
        if os.path.isfile(file):  # noqa: PTH113  # Path.is_file raises without permission
            yield file if folder.is_absolute() else Path(os.path.relpath(file))


def find_project_file(blueprint: Path) -> Path | None:
    return next(find_project_files(blueprint.parent), None)


def default_output(blueprint: Path) -> Path:
    """Relative to the project, not the working directory, so that local state is always found."""
    return (find_project_file(blueprint) or blueprint).parent / "deployments"
