"""Helpers for wording messages and reports."""

import difflib
from collections.abc import Iterable


def join_or(items: Iterable[object]) -> str:
    return _series(items, "or")


def join_and(items: Iterable[object]) -> str:
    return _series(items, "and")


def _series(items: Iterable[object], conjunction: str) -> str:
    words = [str(item) for item in items]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def closest(word: str, candidates: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The candidate that `word` is most likely a misspelling of."""
    matches = difflib.get_close_matches(word[:100].lower(), list(candidates), n=1, cutoff=cutoff)
    return matches[0] if matches else None


def closest_key(word: str, candidates: Iterable[str]) -> str | None:
    """Like `closest`, but not for another word with the same ending: encryption, description."""
    word, meant = word[:100].lower(), closest(word, candidates)
    if meant is None or meant[:1] == word[:1]:
        return meant
    blocks = difflib.SequenceMatcher(None, meant, word).get_matching_blocks()
    unmatched = len(word) + len(meant) - 2 * sum(block.size for block in blocks)
    return meant if unmatched <= 4 or meant in word else None


def quoted(value: object, limit: int = 60) -> str:
    """A user's value in backticks, shortened and on one line."""
    text = str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())
    return f"`{text[:limit]}...`" if len(text) > limit else f"`{text}`"


def printable(text: str) -> str:
    """Replaces control characters with spaces, so that untrusted text is safe in a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " for c in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
