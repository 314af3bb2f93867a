"""Reads one folder of one commit through the user's own git, and so with their credentials.

Nothing is checked out: files come straight from git's objects, so no hook, filter or line-end
setting runs or changes a byte.
"""

import io
import os
import posixpath
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from bpgen.source.libraries.library import MAX_BYTES, MAX_FILES, LibraryError, too_large
from bpgen.source.libraries.secrets import masked, without_credentials

TIMEOUT_SECONDS = 300

# Git sets these for its hooks, where they would point every command at the user's own repository.
_OF_ANOTHER_REPOSITORY = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|SHALLOW_FILE|QUARANTINE_PATH|.*OBJECT_.*)"
)
_LINK = b"120000"


def fetch(url: str, ref: str, folder: str, base: Path) -> tuple[str, dict[str, bytes]]:
    """The commit that `ref` names, and the files below `folder`. A local URL starts at `base`."""
    with tempfile.TemporaryDirectory(prefix="bpgen-git-") as scratch:
        clone = _Clone(url, Path(scratch).absolute(), base)
        commit = clone.fetch(ref)
        return commit, clone.files(commit, folder)


class _Clone:
    def __init__(self, url: str, directory: Path, base: Path) -> None:
        self.url = url
        self.shown = without_credentials(url)
        self.directory = directory
        self.base = base

    def fetch(self, ref: str) -> str:
        self.git("init", "--bare", "--template=")
        fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
        try:
            self.git(*fetch, "--depth=1", "--", self.url, f"{ref}:refs/wanted")
            wanted = "refs/wanted"
        except LibraryError:
            if not re.fullmatch(r"[0-9a-f]{4,64}", ref):
                raise
            # A short hash cannot be asked for, and some servers refuse a full one too.
            self.git(*fetch, "--", self.url, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
            wanted = ref
        try:
            return self.git("rev-parse", "--verify", f"{wanted}^{{commit}}").decode().strip()
        except LibraryError:
            message, fix = f"{self.shown} has no commit `{ref}`", "check `ref`, or move the pin"
            raise LibraryError("git-failed", message, f"{fix} with `bpgen lib update`") from None

    def files(self, commit: str, folder: str) -> dict[str, bytes]:
        try:
            listing = self.git("ls-tree", "-r", "-l", "-z", f"{commit}:{folder}")
        except LibraryError:
            message = f"commit {commit[:12]} of {self.shown} has no folder `{folder}`"
            raise LibraryError("git-failed", message, "correct the library's `path`") from None
        blobs, links, total = {}, set(), 0
        for entry in filter(None, listing.split(b"\0")):
            facts, _, name = entry.partition(b"\t")
            mode, kind, blob, size = facts.split()
            path = name.decode(errors="replace")
            if kind == b"blob" and not {"", ".", ".."} & set(re.split(r"[/\\]", path)):
                blobs[path], total = blob, total + int(size)
                links |= {path} if mode == _LINK else set()
        if len(blobs) > MAX_FILES or total > MAX_BYTES:
            raise too_large(f"`{folder or '.'}` in {self.shown}")

        asked = b"".join(blob + b"\n" for blob in blobs.values())
        stream = io.BytesIO(self.git("cat-file", "--batch", stdin=asked))
        contents = {path: stream.read(int(stream.readline().split()[2]) + 1)[:-1] for path in blobs}
        files = _with_links_followed(contents, links)
        if sum(map(len, files.values())) > MAX_BYTES:
            raise too_large(f"`{folder or '.'}` in {self.shown}")
        return files

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        environment = {
            key: value for key, value in os.environ.items() if not _OF_ANOTHER_REPOSITORY.match(key)
        }
        if not sys.stderr.isatty():
            environment["GIT_TERMINAL_PROMPT"] = "0"
        # The ext transport runs its URL as a command.
        settings = ["-c", "protocol.ext.allow=never", "-c", f"core.hooksPath={os.devnull}"]
        try:
            result = subprocess.run(
                ["git", f"--git-dir={self.directory}", *settings, *arguments],
                input=stdin,
                capture_output=True,
                cwd=self.base,
                env=environment,
                timeout=TIMEOUT_SECONDS,
            )
        except OSError as error:
            message = f"cannot run git to fetch {self.shown}: {error.strerror}"
            raise LibraryError("git-failed", message, "put git on PATH") from None
        except subprocess.TimeoutExpired:
            message = f"fetching {self.shown} took more than {TIMEOUT_SECONDS} seconds"
            raise LibraryError("git-failed", message, "check the network") from None
        if result.returncode:
            said = masked(result.stderr.decode(errors="replace"), self.url).strip().splitlines()
            message = f"git cannot fetch {self.shown}: {' '.join(said[:2])[:400]}"
            fix = "check the URL and `ref`, and that `git ls-remote` reaches it from here"
            raise LibraryError("git-failed", message, fix)
        return result.stdout


def _with_links_followed(contents: dict[str, bytes], links: set[str]) -> dict[str, bytes]:
    """A link to one of the library's files becomes a copy of it. Any other link is left out."""
    files = {path: data for path, data in contents.items() if path not in links}
    copies = {}
    for link in links:
        written = contents[link].decode(errors="replace")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link), written))
        if target in files:
            copies[link] = files[target]
    return files | copies
