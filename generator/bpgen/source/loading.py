"""Reads one file into nodes with locations."""

import os
from pathlib import Path

from bpgen.source import text, yaml
from bpgen.source.document import Node


def parse(data: bytes, name: str) -> Node:
    return yaml.parse(text.decode(data, name), name)


def read(path: Path) -> Node:
    return parse(text.read_bytes(path, str(path)), str(path))


def beside(file: Path, relative: str) -> Path:
    """Resolves a path written in `file`. Collapses `..`, unless a symlink makes that wrong."""
    joined = (file.resolve() if file.is_symlink() else file).parent / relative
    normalized = Path(os.path.normpath(joined))
    return normalized if os.path.realpath(normalized) == os.path.realpath(joined) else joined


class Reader:
    """Parses each file once, however many blueprints extend it."""

    def __init__(self) -> None:
        self._parsed: dict[tuple[str, bytes], Node] = {}

    def parse(self, data: bytes, name: str) -> Node:
        if (name, data) not in self._parsed:
            self._parsed[name, data] = parse(data, name)
        return self._parsed[name, data]
