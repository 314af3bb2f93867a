"""The commit that a pull request is compared with."""

import subprocess
from collections.abc import Mapping
from typing import Any


def base_of(pull_request: Mapping[str, Any]) -> str | None:
    """The commit that GitHub merged the pull request onto, or else the event's own base.

    The event's can be older than that, and other people's changes would then show as this one's.
    """
    # Read from the commit itself, because a shallow clone hides its parents from `rev-parse`.
    header = _git("cat-file", "commit", "HEAD").stdout.partition("\n\n")[0]
    parents = [line[7:] for line in header.splitlines() if line.startswith("parent ")]
    if parents[1:] == [pull_request.get("head", {}).get("sha")]:
        return parents[0]
    base: str | None = pull_request.get("base", {}).get("sha")
    return base


def fetch(ref: str) -> None:
    """A checkout is shallow by default. If this fails, the comparison says what is missing."""
    if _git("cat-file", "-e", "--", f"{ref}^{{commit}}").returncode:
        _git("fetch", "--no-tags", "--depth=1", "--", "origin", ref)


def _git(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
