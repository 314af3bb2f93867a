"""bpgen.lock, and the git libraries that it pins."""

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from bpgen.blueprint.project import LockFile, Pin, ProjectFile
from bpgen.diagnostics import BlueprintError
from bpgen.project.memoized import Memoized
from bpgen.project.settings import Settings, parse_settings, read_masked
from bpgen.source.libraries.library import GitLibrary, LibraryError
from bpgen.source.libraries.secrets import without_credentials

LOCK_FILE = "bpgen.lock"
_HEADER = "# Written by bpgen. Commit it; move a pin with `bpgen lib update`.\nversion: 1\n"


@dataclass(frozen=True)
class GitSource:
    url: str = field(repr=False)  # may hold credentials
    ref: str
    folder: str

    @property
    def declared(self) -> dict[str, str]:
        """The fields that must be the same in bpgen.yaml and in the pin."""
        return {"git": without_credentials(self.url), "ref": self.ref, "path": self.folder}


class Lock:
    def __init__(self, project: Settings[ProjectFile], sources: Mapping[str, GitSource]) -> None:
        self.project = project
        self.sources = sources
        self.file = project.file.with_name(LOCK_FILE)
        self.library = Memoized(self._library)

    @cached_property
    def pins(self) -> Mapping[str, Pin]:
        if not self.file.exists():
            return {}
        return parse_settings(self.file, read_masked(self.file), LockFile, "lock").model.libraries

    def forget_if_unreadable(self) -> None:
        """Ignores an invalid lock, such as one with a merge conflict, before replacing all pins."""
        try:
            _ = self.pins
        except BlueprintError:
            self.pins = {}

    def complete(self) -> dict[str, Pin]:
        """Adds missing pins, and verifies and caches the others. Never moves a pin."""
        for name in self.sources.keys() & self.pins.keys():
            self.library(name)
        return self.update(self.sources.keys() - self.pins.keys())

    def update(self, names: Collection[str]) -> dict[str, Pin]:
        """Pins the named libraries to what their refs point at now, and writes the lock."""
        pins = {name: self._pin(name) for name in sorted(names)}
        pins |= {name: self.pins[name] for name in self.sources.keys() - pins if name in self.pins}
        if pins or self.file.exists():
            self._write(pins)
        return pins

    def _library(self, name: str) -> GitLibrary:
        from bpgen.source.libraries import cache

        pin, update = self.pins.get(name), f"`bpgen lib update {name}`"
        if pin is None:
            message = f"the library `{name}` has no pin in {self.file}"
            raise self._error("library-not-pinned", name, message, "run `bpgen lib lock`")
        for key, declared in self.sources[name].declared.items():
            if getattr(pin, key) != declared:
                message = f"`{key}` is `{declared}`, but {self.file} pins `{getattr(pin, key)}`"
                raise self._error(
                    "pin-mismatch", name, message, f"undo the change, or run {update}"
                )
        files = cache.load(pin.commit, pin.path, pin.content)
        if files is None:
            commit, files = self._fetch(name, pin.commit)
            if (commit, cache.content_hash(files)) != (pin.commit, pin.content):
                message = (
                    f"commit {pin.commit[:12]} does not have the content that {self.file} pins"
                )
                fix = f"find out what changed the lock; restore it, or run {update}"
                raise self._error("pin-mismatch", name, message, fix)
        return GitLibrary(name, pin.commit, files)

    def _pin(self, name: str) -> Pin:
        from bpgen.source.libraries import cache

        commit, files = self._fetch(name, self.sources[name].ref)
        return Pin(**self.sources[name].declared, commit=commit, content=cache.content_hash(files))

    def _fetch(self, name: str, ref: str) -> tuple[str, dict[str, bytes]]:
        from bpgen.source.libraries import cache, git

        source = self.sources[name]
        folder = "" if source.folder == "." else source.folder
        try:
            commit, files = git.fetch(source.url, ref, folder, self.file.parent)
        except LibraryError as error:
            raise self._error(error.code, name, error.message, error.fix) from None
        cache.store(commit, source.folder, files)
        return commit, files

    def _write(self, pins: Mapping[str, Pin]) -> None:
        lines = ["libraries:" if pins else "libraries: {}"]
        for name, pin in sorted(pins.items()):
            lines.append(f"  {name}:")
            lines += [f"    {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in pin]
        staged = self.file.with_name(f".{LOCK_FILE}.{os.getpid()}")
        try:
            staged.write_bytes((_HEADER + "\n".join(lines) + "\n").encode())
            staged.replace(self.file)
        finally:
            staged.unlink(missing_ok=True)

    def _error(self, code: str, name: str, message: str, fix: str) -> BlueprintError:
        return BlueprintError(self.project.problem(code, ("libraries", name), message, fix))
