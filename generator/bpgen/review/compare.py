"""Finds the settings that differ between two versions of a resource, or of a module's inputs."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from bpgen.review.changeset import Reason
from bpgen.review.knowledge import QUIET, REPLACE, ImpactTable
from bpgen.review.model import Impact

_LONGEST_VALUE = 160


@dataclass(frozen=True)
class Versions:
    before: Any
    after: Any
    # Shaped like the values, as a plan gives them: `true` covers all that is below it.
    unknown: Any = None
    sensitive: tuple[Any, ...] = ()
    exact: bool = False  # false, zero and empty differ from unset

    def hides(self, path: str) -> bool:
        return self._has_secrets and any(marked(marks, path) for marks in self.sensitive)

    @cached_property
    def _has_secrets(self) -> bool:
        """Most resources have none, and this finds that out far sooner than walking the marks."""
        return "True" in repr(self.sensitive)


def differences(facts: ImpactTable, versions: Versions) -> Iterator[tuple[str, Reason]]:
    """Each by its path, which has no list positions. A reason holds only what may be printed."""
    for path, old, new in _walk(facts, "", versions.before, versions.after):
        pending = marked(versions.unknown, path)
        if not (pending or versions.exact) and _stated(old) == _stated(new):
            continue
        effect, topic = _setting(facts, path, versions.after)
        if path in facts.if_lower and _is_lower(old, new):
            effect = facts.if_lower[path]
        if effect == QUIET:
            continue
        values = None
        if path in facts.shown and not versions.hides(path):
            values = (_text(old), "(known after apply)" if pending else _text(new))
        if effect is None:
            yield path, Reason(topic, facts.otherwise, values, known=False)
        elif effect == REPLACE:
            yield path, Reason(topic, facts.replaced, values, replaces=True)
        else:
            yield path, Reason(topic, Impact.named(effect), values)


def found(value: Any, path: str) -> list[Any]:
    """Every value at a path, looking inside each list on the way."""
    values = [value]
    for key in path.split("."):
        blocks, values = values, []
        for block in blocks:
            for entry in block if isinstance(block, list) else (block,):
                if isinstance(entry, dict) and (inner := entry.get(key)) is not None:
                    values.append(inner)
    return values


def marked(marks: Any, path: str) -> bool:
    """Whether anything at, above or below a path is marked."""
    if isinstance(marks, list):
        return any(marked(mark, path) for mark in marks)
    if isinstance(marks, dict):
        key, _, rest = path.partition(".")
        return marked(marks.get(key), rest) if key else marked(list(marks.values()), "")
    return marks is True


def _walk(facts: ImpactTable, path: str, old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    if old == new:
        return
    inside = path in facts.blocks
    if inside and all(isinstance(side, list | None) for side in (old, new)):
        for pair in zip_longest(old or (), new or ()):
            yield from _walk(facts, path, *pair)
    elif inside and all(isinstance(side, dict | None) for side in (old, new)):
        old, new = old or {}, new or {}
        for key in sorted(old.keys() | new.keys()):
            below = f"{path}.{key}" if path else key
            if key in old and key not in new and below not in facts.blocks:
                yield below, old[key], None  # a plan leaves out what is not yet known
            else:
                yield from _walk(facts, below, old.get(key), new.get(key))
    else:
        yield path, old, new


def _stated(value: Any) -> Any:
    """A provider writes an unset value as null, false, zero or empty, and not always the same."""
    if isinstance(value, Mapping):
        return {key: kept for key, entry in value.items() if (kept := _stated(entry))} or None
    if isinstance(value, list):
        return [kept for entry in value if (kept := _stated(entry))] or None
    return value or None


def _setting(facts: ImpactTable, path: str, after: Any) -> tuple[str | None, str]:
    """The effect and topic of the nearest listed path. A map's keys never become a topic."""
    nearest = next((prefix + "*" for prefix in facts.prefixes if path.startswith(prefix)), path)
    while nearest and nearest not in facts.settings:
        nearest = nearest.rpartition(".")[0]
    if not nearest:
        return None, path
    effect, topic = facts.settings[nearest]
    for case in facts.exceptions:
        if nearest in case["settings"] and case["is"] in found(after, case["where"]):
            return case["effect"], topic
    return effect, topic


def _is_lower(old: Any, new: Any) -> bool:
    try:
        return float(new) < float(old)
    except (TypeError, ValueError):
        return False


def _text(value: Any) -> str:
    entries = value if isinstance(value, list) else [value]
    words = [e if isinstance(e, str) else json.dumps(e) for e in entries if e not in (None, "")]
    text = ", ".join(words) or "(none)"
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
