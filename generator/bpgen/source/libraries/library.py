"""Reads a library's files from a folder or a git commit, and never from outside the library."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bpgen.diagnostics import BpgenError
from bpgen.resources import bundled
from bpgen.source.loading import beside

BUILTIN = "builtin"
SUFFIXES = (".yaml", ".yml", ".json")
MANIFEST_FILE = ".bpgen-manifest.json"
MAX_FILES = 5000
MAX_BYTES = 50 * 1024**2


class LibraryError(BpgenError):
    """An error without a location. The caller reports it at the line that refers to the file."""

    def __init__(self, code: str, message: str, fix: str) -> None:
        super().__init__(f"{message}; {fix}")
        self.code, self.message, self.fix = code, message, fix


class Library(ABC):
    """A set of files. Paths are relative to its root, with forward slashes."""

    def __init__(self, name: str | None, commit: str | None = None) -> None:
        self.name = name
        self.commit = commit

    @abstractmethod
    def label(self, path: str) -> str:
        """The file's name in messages."""

    @abstractmethod
    def has(self, path: str) -> bool: ...

    @abstractmethod
    def read(self, path: str, limit: int) -> bytes:
        """Reads at most `limit` + 1 bytes, so that the caller can detect a file over the limit."""

    @abstractmethod
    def files(self, folder: str = ".") -> list[str]:
        """The sorted paths of all files below a folder, except hidden ones."""

    def identity(self, path: str) -> str:
        """A key that is equal for all paths to the same file."""
        return self.label(path)

    def follow(self, origin: str, relative: str) -> str:
        """Resolves a relative path that is written in the file `origin`."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(origin), relative))
        if path.startswith("/") or path.split("/")[0] == "..":
            raise self.outside_error(relative)
        return path

    def outside_error(self, path: str) -> LibraryError:
        message = f"`{path}` leads outside the library `{self.name}`"
        return LibraryError("outside-library", message, "move that file into the library")


class FolderLibrary(Library):
    def __init__(self, name: str | None, root: Path) -> None:
        super().__init__(name)
        self.root = root

    def label(self, path: str) -> str:
        return f"{BUILTIN}:{path}" if self.name == BUILTIN else str(self.root / path)

    def identity(self, path: str) -> str:
        return os.path.realpath(self.root / path)

    def has(self, path: str) -> bool:
        # Path.is_file raises on a very long name. Both are false for pipes and devices.
        return os.path.isfile(self.disk_path(path))  # noqa: PTH113

    def read(self, path: str, limit: int) -> bytes:
        try:
            with self.disk_path(path).open("rb") as file:
                return file.read(limit + 1)
        except OSError as error:
            message = f"cannot read {self.label(path)}: {error.strerror}"
            raise LibraryError("unreadable-file", message, "check its permissions") from None

    def files(self, folder: str = ".") -> list[str]:
        found: list[str] = []
        pending, visited = [folder], 0
        while pending:
            here = pending.pop()
            try:
                names = [entry.name for entry in self.disk_path(here).iterdir()]
            except OSError:
                continue
            if (visited := visited + len(names)) > 2 * MAX_FILES:  # symlinks can form a loop
                raise too_large(self.label(folder))
            for name in [] if MANIFEST_FILE in names else names:
                if not name.startswith("."):
                    path = posixpath.normpath(f"{here}/{name}")
                    (found if self.has(path) else pending).append(path)
        return sorted(found)

    def disk_path(self, path: str) -> Path:
        if not Path(self.identity(path)).is_relative_to(os.path.realpath(self.root)):
            raise self.outside_error(path)
        return self.root / path


class OwnFiles(FolderLibrary):
    """The user's own files, which belong to no library and may refer to any path."""

    def __init__(self) -> None:
        super().__init__(None, Path())

    def follow(self, origin: str, relative: str) -> str:
        return beside(Path(origin), relative).as_posix()

    def disk_path(self, path: str) -> Path:
        return Path(path)


class GitLibrary(Library):
    """One folder of one git commit."""

    def __init__(self, name: str, commit: str, contents: Mapping[str, bytes]) -> None:
        super().__init__(name, commit)
        self.contents = contents

    def label(self, path: str) -> str:
        return f"{self.name}@{(self.commit or '')[:12]}:{path}"

    def has(self, path: str) -> bool:
        return path in self.contents

    def read(self, path: str, limit: int) -> bytes:
        return self.contents[path][: limit + 1]

    def files(self, folder: str = ".") -> list[str]:
        prefix = "" if folder == "." else f"{folder}/"
        below = (path for path in self.contents if path.startswith(prefix))
        return sorted(path for path in below if "/." not in f"/{path.removeprefix(prefix)}")


class File(NamedTuple):
    library: Library
    path: str

    @property
    def label(self) -> str:
        return self.library.label(self.path)


def builtin() -> Library:
    return FolderLibrary(BUILTIN, bundled("blueprints"))


def too_large(what: str) -> LibraryError:
    message = f"{what} contains more than {MAX_FILES:,} files or {MAX_BYTES // 1024**2} MiB"
    return LibraryError("too-large", message, "point at a folder with only what is needed")
