"""Reads the bundled modules, which are copied into each folder so that it stands alone."""

from collections.abc import Mapping
from functools import cache

from bpgen.resources import bundled

_DOCUMENTATION = ("README.md", "example")


@cache
def module_files(name: str) -> Mapping[str, bytes]:
    """The files that Terraform reads from a module, by relative path."""
    folder = bundled("modules") / name
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        relative.as_posix(): path.read_bytes()
        for relative, path in found.items()
        if relative.parts[0] not in _DOCUMENTATION
        and not any(part.startswith((".", "__")) for part in relative.parts)
    }
