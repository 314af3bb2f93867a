"""Fetches one folder of one commit, with the user's own git and so with their credentials.

Files are read from git's objects, not checked out, so no hook, filter or line-ending setting
applies to them.
"""

import os
import posixpath
import re
import sys
import tempfile
from pathlib import Path

from bpgen.git import Git, GitFailedError, GitNotRunError, GitTimeoutError, TreeEntry
from bpgen.source.libraries.library import MAX_BYTES, MAX_FILES, LibraryError, too_large
from bpgen.source.libraries.secrets import masked, without_credentials

# Git sets these when it runs a hook. They would point our commands at the user's own repository.
_REPOSITORY_VARIABLES = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|SHALLOW_FILE|QUARANTINE_PATH|.*OBJECT_.*)"
)


def fetch(url: str, ref: str, folder: str, base: Path) -> tuple[str, dict[str, bytes]]:
    """Returns the commit that `ref` names, and the files below `folder`.

    A URL that is a relative path starts from `base`.
    """
    shown_url = without_credentials(url)
    try:
        with tempfile.TemporaryDirectory(prefix="bpgen-git-") as scratch:
            git = _empty_repository(Path(scratch).absolute(), base)
            commit = _fetch_commit(git, url, ref)
            return commit, _read_folder(git, commit, folder, shown_url)
    except GitNotRunError as error:
        message, fix = f"cannot run git to fetch {shown_url}: {error.reason}", "put git on PATH"
    except GitTimeoutError as error:
        message = f"fetching {shown_url} took more than {error.seconds} seconds"
        fix = "check the network"
    except GitFailedError as error:
        lines = masked(error.stderr, url).strip().splitlines()
        message = f"git cannot fetch {shown_url}: {' '.join(lines[:2])[:400]}"
        fix = "check the URL and `ref`, and that `git ls-remote` reaches it from here"
    raise LibraryError("git-failed", message, fix)


def _empty_repository(directory: Path, base: Path) -> Git:
    environment = {k: v for k, v in os.environ.items() if not _REPOSITORY_VARIABLES.match(k)}
    if not sys.stderr.isatty():
        environment["GIT_TERMINAL_PROMPT"] = "0"
    options = [
        f"--git-dir={directory}",
        *("-c", "protocol.ext.allow=never"),  # the ext transport runs its URL as a command
        *("-c", f"core.hooksPath={os.devnull}"),
    ]
    git = Git(base, options, environment)
    git.run("init", "--bare", "--template=")
    return git


def _fetch_commit(git: Git, url: str, ref: str) -> str:
    command = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
    try:
        git.run(*command, "--depth=1", "--", url, f"{ref}:refs/wanted")
        wanted = "refs/wanted"
    except GitFailedError:
        if not re.fullmatch(r"[0-9a-f]{4,64}", ref):
            raise
        # No server accepts a short hash, and some refuse a full one. Fetch everything instead.
        git.run(*command, "--", url, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
        wanted = ref
    try:
        return git.resolve(f"{wanted}^{{commit}}")
    except GitFailedError:
        message = f"{without_credentials(url)} has no commit `{ref}`"
        fix = "check `ref`, or move the pin with `bpgen lib update`"
        raise LibraryError("git-failed", message, fix) from None


def _read_folder(git: Git, commit: str, folder: str, shown_url: str) -> dict[str, bytes]:
    try:
        tree = git.list_tree(f"{commit}:{folder}", with_sizes=True)
    except GitFailedError:
        message = f"commit {commit[:12]} of {shown_url} has no folder `{folder}`"
        raise LibraryError("git-failed", message, "correct the library's `path`") from None
    entries = {e.path.decode(errors="replace"): e for e in tree if _is_safe_file(e)}
    size_error = too_large(f"`{folder or '.'}` in {shown_url}")
    if len(entries) > MAX_FILES or sum(entry.size for entry in entries.values()) > MAX_BYTES:
        raise size_error
    contents = dict(zip(entries, git.read_files(list(entries.values())), strict=True))
    files = _follow_symlinks(contents, {path for path, e in entries.items() if e.is_symlink})
    if sum(map(len, files.values())) > MAX_BYTES:  # each symlink is now a copy
        raise size_error
    return files


def _is_safe_file(entry: TreeEntry) -> bool:
    """False for a submodule, and for a path that could lead outside the folder."""
    parts = set(re.split(rb"[/\\]", entry.path))
    return not entry.is_submodule and parts.isdisjoint({b"", b".", b".."})


def _follow_symlinks(contents: dict[str, bytes], symlinks: set[str]) -> dict[str, bytes]:
    """A symlink to one of the library's files becomes a copy of it. Any other is left out."""
    files = {path: data for path, data in contents.items() if path not in symlinks}
    copies = {}
    for symlink in symlinks:
        relative = contents[symlink].decode(errors="replace")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(symlink), relative))
        if target in files:
            copies[symlink] = files[target]
    return files | copies
