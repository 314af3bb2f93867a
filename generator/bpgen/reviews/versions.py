"""The old and new values of a resource or module call, and look-ups in them by path.

A path is dotted and has no list indexes: `node_config.taint.effect` covers every taint.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any


@dataclass
class Versions:
    before: Any
    after: Any
    # Masks, as in a plan: shaped like the values, and `true` covers everything below it.
    unknown: Any = None
    sensitive: tuple[Any, ...] = ()
    exact: bool = False  # whether false, zero and empty differ from unset

    def is_unknown(self, path: str) -> bool:
        return _is_marked(self.unknown, path)

    def is_sensitive(self, path: str) -> bool:
        return self._may_have_secrets and any(_is_marked(mask, path) for mask in self.sensitive)

    @cached_property
    def _may_have_secrets(self) -> bool:
        """Most resources have none, and searching the repr is much faster than walking the mask."""
        return "True" in repr(self.sensitive)


def values_at(value: Any, path: str) -> list[Any]:
    """Every non-null value at a path, searching each list on the way."""
    values = [value]
    for key in path.split("."):
        blocks, values = values, []
        for block in blocks:
            for entry in block if isinstance(block, list) else (block,):
                if isinstance(entry, dict) and (inner := entry.get(key)) is not None:
                    values.append(inner)
        if not values:
            break
    return values


def _is_marked(mask: Any, path: str) -> bool:
    """Whether the mask is true at, above or below a path."""
    if isinstance(mask, list):
        return any(_is_marked(entry, path) for entry in mask)
    if isinstance(mask, dict):
        key, _, rest = path.partition(".")
        return _is_marked(mask.get(key), rest) if key else _is_marked(list(mask.values()), "")
    return mask is True
