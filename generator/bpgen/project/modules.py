"""Reads the folders of a blueprint's own Terraform modules."""

import posixpath
import re
from fnmatch import fnmatch

from bpgen.blueprint import Blueprint
from bpgen.diagnostics import Finding
from bpgen.project.assembly import Assembly
from bpgen.source import Document
from bpgen.source.libraries.library import MAX_BYTES, MAX_FILES, File, LibraryError, too_large

_NEVER_COPIED = ("*.tfstate", "*.tfstate.*", "*.tfplan", "*.tfvars", "*.tfvars.json", "*.pyc")
_LOCAL_SOURCE = re.compile(
    rb'(?:^|[{,])[ \t]*"?source"?\s*[=:]\s*"((?:\.\.?)?/[^"\n]*)"', re.MULTILINE
)


def with_module_files(
    blueprint: Blueprint, document: Document, assembly: Assembly
) -> tuple[Blueprint, list[Finding]]:
    modules, findings = dict(blueprint.terraform.modules), []
    room = MAX_BYTES
    for name, spec in modules.items():
        if spec.is_local:
            at = ("terraform", "modules", name, "source")
            try:
                files = _read(assembly.file_of(document.nearest(at)[0]), spec.source, room)
                modules[name] = spec.model_copy(update={"files": files})
                room -= sum(map(len, files.values()))
            except LibraryError as error:
                findings.append(Finding(error.code, at, error.message, error.fix))
    if not modules:
        return blueprint, findings
    terraform = blueprint.terraform.model_copy(update={"modules": modules})
    return blueprint.model_copy(update={"terraform": terraform}), findings


def _read(origin: File, source: str, room: int) -> dict[str, bytes]:
    library = origin.library
    folder = library.follow(origin.path, source)
    files = {}
    for path in library.files(folder):
        if not any(fnmatch(path, pattern) for pattern in _NEVER_COPIED):
            data = files[posixpath.relpath(path, folder)] = library.read(path, room)
            if (room := room - len(data)) < 0 or len(files) > MAX_FILES:
                raise too_large(library.label(folder))
    if not any("/" not in path and path.endswith((".tf", ".tf.json")) for path in files):
        message = f"{library.label(folder)} is not a folder with a .tf file"
        fix = "a path starts from the folder of the file that it is in"
        raise LibraryError("module-source", message, fix)
    for path, data in files.items():
        for called in _LOCAL_SOURCE.findall(data) if path.endswith((".tf", ".tf.json")) else ():
            target = posixpath.join(posixpath.dirname(path), called.decode(errors="replace"))
            if re.match(r"/|\.\.(/|$)", posixpath.normpath(target)):
                message = f"{path} refers to {target}, which would not be copied with the module"
                raise LibraryError("module-source", message, "move that into the module's folder")
    return files
