"""A cache of fetched libraries, by commit, so that a pinned library needs no network.

Each entry is one zip file, written atomically and checked against the lock's hash on every read.
So parallel runs need no file lock, and a corrupt entry is just a cache miss.
"""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs


def content_hash(files: Mapping[str, bytes]) -> str:
    """The SHA-256 of a `sha256sum` listing of the files, in order of path."""
    lines = (f"{hashlib.sha256(files[path]).hexdigest()}  {path}\n" for path in sorted(files))
    return f"sha256:{hashlib.sha256(''.join(lines).encode()).hexdigest()}"


def load(commit: str, folder: str, content: str) -> dict[str, bytes] | None:
    try:
        with zipfile.ZipFile(_entry(commit, folder)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    except (OSError, zipfile.BadZipFile, EOFError, ValueError, RuntimeError):
        return None
    return files if content_hash(files) == content else None


def store(commit: str, folder: str, files: Mapping[str, bytes]) -> None:
    """Ignores write errors: the library is then fetched again next time."""
    entry = _entry(commit, folder)
    with suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
            with zipfile.ZipFile(Path(scratch, entry.name), "w") as archive:
                for path, data in files.items():
                    archive.writestr(path, data)
            Path(scratch, entry.name).replace(entry)


def cache_folder() -> Path:
    return Path(os.environ.get("BPGEN_CACHE_DIR") or platformdirs.user_cache_dir("bpgen"))


def _entry(commit: str, folder: str) -> Path:
    digest = hashlib.sha256(folder.encode()).hexdigest()[:8]
    return cache_folder() / "libraries" / f"{commit}-{digest}.zip"
