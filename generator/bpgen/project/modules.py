"""Reads the folders of a blueprint's own Terraform modules."""

import json
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatch

from bpgen import hcl
from bpgen.blueprint import Blueprint
from bpgen.diagnostics import Finding
from bpgen.project.assembly import Assembly
from bpgen.source import Document
from bpgen.source.libraries.library import MAX_BYTES, MAX_FILES, File, LibraryError, too_large

_NEVER_COPIED = ("*.tfstate", "*.tfstate.*", "*.tfplan", "*.tfvars", "*.tfvars.json", "*.pyc")
_BINARY = re.compile(rb"[\x00-\x07\x0e-\x19\x1c-\x1f]|\r(?!\n)")
_LOCAL_PATH = re.compile(r"\.{0,2}/")
_OUTSIDE_MODULE = re.compile(r"/|\.\.(/|$)")


def with_module_files(
    blueprint: Blueprint, document: Document, assembly: Assembly
) -> tuple[Blueprint, list[Finding]]:
    modules, findings = dict(blueprint.terraform.modules), []
    bytes_left = MAX_BYTES
    for name, spec in modules.items():
        if spec.is_local:
            at = ("terraform", "modules", name, "source")
            try:
                files = _read_module(
                    assembly.file_of(document.nearest(at)[0]), spec.source, bytes_left
                )
                modules[name] = spec.model_copy(update={"files": files})
                bytes_left -= sum(map(len, files.values()))
            except LibraryError as error:
                findings.append(Finding(error.code, at, error.message, error.fix))
    if not modules:
        return blueprint, findings
    terraform = blueprint.terraform.model_copy(update={"modules": modules})
    return blueprint.model_copy(update={"terraform": terraform}), findings


def _read_module(origin: File, source: str, bytes_left: int) -> dict[str, bytes]:
    library = origin.library
    folder = library.follow(origin.path, source)
    files = {}
    for path in library.files(folder):
        if not any(fnmatch(path, pattern) for pattern in _NEVER_COPIED):
            data = library.read(path, bytes_left)
            # A pinned library is never checked out, so git cannot have converted it.
            files[posixpath.relpath(path, folder)] = data if library.commit else _with_lf(data)
            if (bytes_left := bytes_left - len(data)) < 0 or len(files) > MAX_FILES:
                raise too_large(library.label(folder))
    if not any("/" not in path and path.endswith((".tf", ".tf.json")) for path in files):
        message = f"{library.label(folder)} is not a folder with a .tf file"
        fix = "write the path relative to the file that contains it"
        raise LibraryError("module-source", message, fix)
    for path, data in files.items():
        _check_sources(path, data)
    return files


def _with_lf(data: bytes) -> bytes:
    """Undoes the conversion of a Windows checkout, which leaves binary files alone."""
    return data if _BINARY.search(data) else data.replace(b"\r\n", b"\n")


def _check_sources(path: str, data: bytes) -> None:
    """Refuses a `source` outside the module's folder, because only that folder is copied."""
    for source in filter(_LOCAL_PATH.match, _sources(_parse(path, data))):
        target = posixpath.join(posixpath.dirname(path), source)
        if _OUTSIDE_MODULE.match(posixpath.normpath(target)):
            message = f"{path} refers to {target}, which would not be copied with the module"
            raise LibraryError("module-source", message, "move that into the module's folder")


def _parse(path: str, data: bytes) -> object:
    """None unless the file is Terraform that can be parsed. Terraform reports syntax errors."""
    if path.endswith(".tf.json"):
        try:
            return json.loads(data)
        except (ValueError, RecursionError):
            return None
    return hcl.try_load(data) if path.endswith(".tf") else None


def _sources(parsed: object) -> Iterator[str]:
    """The value of every `source` argument, at any depth."""
    pending = [parsed]
    for value in pending:
        if isinstance(value, dict):
            if isinstance(source := value.get("source"), str):
                yield source.strip('"')
            pending += value.values()
        elif isinstance(value, list):
            pending += value
