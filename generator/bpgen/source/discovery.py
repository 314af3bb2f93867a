"""Finds the blueprints that a command line means, and the project they belong to."""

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

# Top-level keys: those that few other files have, and those that many do.
_TELLING = {"pools", "workload", "orchestrator", "extends", "zone", "project"}
_COMMON = {"version", "name", "description", "labels", "parameters", "with", "network", "storage"}
_SECTIONS = {"gke", "slurm", "vertex", "terraform", "deletionprotection", "waive"}
_KEYS = _TELLING | _COMMON | _SECTIONS
# Keys that mark another tool's file, which need not even be valid YAML.
_FOREIGN = {"apiversion", "formatversion", "$schema", "jobs", "stages", "steps", "blueprintname"}
_TOP_KEY = re.compile(r"""^(?:[-{]? {0,2}"|- |')?(\$?[\w-]{1,40})["']? ?:""", re.MULTILINE)
_OTHER_TEMPLATE = re.compile(r"^\s{0,40}(\{\{|\{%|%\{)", re.MULTILINE)


def find_blueprints(
    paths: Iterable[Path],
    reader: Reader | None = None,
    in_library: Callable[[Path], bool] = lambda _: False,
) -> list[Path]:
    """Files are taken as given. Folders are searched, but for hidden and rendered ones."""
    listed = {path: list(_search(path)) if path.is_dir() else None for path in paths}
    searched = [file for files in listed.values() for file in files or ()]
    clusters = _clusters(searched, reader or Reader(), in_library)
    found: dict[str, Path] = {}
    for path, files in listed.items():
        wanted = [path] if files is None else [file for file in files if file in clusters]
        if not wanted:
            raise BpgenError(f"{path} holds no blueprint (.yaml, .yml or .json)")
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


def _clusters(files: list[Path], reader: Reader, in_library: Callable[[Path], bool]) -> set[Path]:
    """The files that describe a cluster, with those too broken to tell, so that they are heard."""
    clusters, parsed = set(), {}
    for file in files:
        try:
            data = text.read_bytes(file, str(file))
            if not data.strip():
                clusters.add(file)  # it may be one that was cut short
            elif not _is_foreign(data, str(file)):
                parsed[file] = chain.split(reader.parse(data, str(file)))
        except BlueprintError:
            clusters.add(file)
    extended = {base for file, (header, _) in parsed.items() for base in _bases(file, header)}
    for file, (header, body) in parsed.items():
        name = next(
            (node.value for key, node in body.entries.items() if normalize_key(key) == "name"), None
        )
        is_named = name is not None and "{" not in str(name)
        reasons = [not is_named, "parameters" in header, os.path.realpath(file) in extended]
        # Any one of these can be true of a cluster, or of a mistake in one.
        is_base = sum(reasons) + in_library(file) > 1
        if not is_base and _is_ours(header, body):
            clusters.add(file)
    return clusters


def is_blueprint_or_base(data: bytes, name: str, reader: Reader) -> bool:
    try:
        return not _is_foreign(data, name) and _is_ours(*chain.split(reader.parse(data, name)))
    except BlueprintError:
        return True


def _is_foreign(data: bytes, name: str) -> bool:
    """Tells without the YAML parser, which is slow on a plan and fails on a Helm template."""
    head = data.decode("utf-8-sig", errors="replace")
    with suppress(ValueError, RecursionError):
        content = json.loads(head)
        is_mapping = isinstance(content, dict)
        return not is_mapping or not _are_our_keys(content, content.get("version"))
    keys = {normalize_key(key) for key in _TOP_KEY.findall(head)}
    is_cut_short = len(data) > text.MAX_BYTES and name.endswith(".json")
    has_marks = keys & _FOREIGN or is_cut_short or _OTHER_TEMPLATE.search(head)
    return bool(has_marks) and not ("version" in keys and keys & _TELLING)


def _is_ours(header: dict[str, Node], body: Node) -> bool:
    if isinstance(body.value, dict):
        version = body.child("version")
        return _are_our_keys([*header, *body.value], version and version.value)
    # A stray dash or a lost colon turns a blueprint into a list or a text.
    words = {normalize_key(word) for word in re.findall(r"[\w-]+", str(body.plain())[:2000])}
    return "version" in words and bool(words & _TELLING)


def _are_our_keys(keys: Collection[str], version: object) -> bool:
    ours = {
        normalize_key(k) if normalize_key(k) in _KEYS else closest(normalize_key(k), _KEYS, 0.75)
        for k in list(keys)[:100]
    }
    ours.discard(None)
    is_mostly_ours = 2 * len(ours) > len(keys)
    if str(version) == "1":
        return bool(ours & _TELLING) or (is_mostly_ours and len(ours) > 1)
    return len(ours & _TELLING) > 2 or (is_mostly_ours and bool(ours & _TELLING))


def _bases(file: Path, header: dict[str, Node]) -> Iterator[str]:
    """The local files that a file extends."""

    def no_library(_: str) -> Library:
        raise LibraryError("", "", "")

    for entry in chain.entries_of(header.get("extends"))[: chain.MAX_ANCESTORS]:
        with suppress(LibraryError):
            base = chain.find(entry.value, File(OwnFiles(), file.as_posix()), no_library)
            yield os.path.realpath(base.path)


def find_project_files(folder: Path) -> Iterator[Path]:
    """Each bpgen.yaml at or above a folder, nearest first."""
    start = Path(os.path.normpath(folder.absolute()))
    for file in (each / PROJECT_FILE for each in (start, *start.parents)):
        if os.path.isfile(file):  # noqa: PTH113  # false, where Path's raises, if out of reach
            yield file if folder.is_absolute() else Path(os.path.relpath(file))


def find_project_file(blueprint: Path) -> Path | None:
    return next(find_project_files(blueprint.parent), None)


def default_output(blueprint: Path) -> Path:
    """Tied to the files, not the working directory, so that local state is found again."""
    return (find_project_file(blueprint) or blueprint).parent / "deployments"
