"""Finds and fetches the commit that a pull request is compared with."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from bpgen.git import Git, GitFailedError


def base_of(pull_request: Mapping[str, Any]) -> str | None:
    """The commit that GitHub merged the pull request onto, or else the base in the event.

    The event's base can be older, and would make other people's commits look like this change.
    """
    match _parents_of_head():
        case [base, head] if head == pull_request.get("head", {}).get("sha"):
            return base
    event_base: str | None = pull_request.get("base", {}).get("sha")
    return event_base


def _parents_of_head() -> list[str]:
    """Reads the commit object, because a shallow clone hides its parents from `rev-parse`."""
    try:
        commit = Git().run("cat-file", "commit", "HEAD").decode(errors="replace")
    except GitFailedError:
        return []
    header = commit.partition("\n\n")[0].splitlines()
    return [line.removeprefix("parent ") for line in header if line.startswith("parent ")]


def fetch_if_missing(ref: str) -> None:
    """actions/checkout makes a shallow clone by default, which lacks the base."""
    try:
        Git().run("cat-file", "-e", "--", f"{ref}^{{commit}}")
    except GitFailedError:
        with suppress(GitFailedError):  # the comparison will report the missing ref
            Git().run("fetch", "--no-tags", "--depth=1", "--", "origin", ref)
