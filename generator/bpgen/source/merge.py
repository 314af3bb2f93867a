"""Lays one document over another, keeping what each value overrode."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from bpgen.source.document import Node

Shape = tuple[str, ...]  # a key path, folded, with "*" for each name

# Keys that say one thing in different ways, so that a later way replaces an earlier one.
_WAYS: Mapping[Shape, tuple[set[str], ...]] = {
    ("pools", "*"): ({"nodes"}, {"accelerators"}, {"min_nodes", "max_nodes"}, {"slices"}),
    ("pools", "*", "image"): ({"family"}, {"name"}),
}
_CAPACITY = ("pools", "*", "capacity")
# The objects whose `type` decides what their other keys mean. Elsewhere it is any other word.
_TYPED = {("workload",), ("storage", "*"), _CAPACITY, ("pools", "*", "bootdisk")}
# Where keys are the user's own words, so that `a-b` and `a_b` differ: at one level, or at all.
_NAMED = {("pools",), ("storage",), ("pools", "*", "labels"), ("terraform", "modules")}
_DATA = {
    ("labels",),
    ("waive",),
    ("with",),
    ("parameters",),
    ("terraform", "modules", "*", "inputs"),
}


def merge(base: Node, over: Node, shape: Shape = ()) -> Node:
    """Maps merge; lists and scalars replace; a written null removes; an empty key does nothing."""
    if over.is_blank:
        return base
    if shape == _CAPACITY and any(isinstance(node.value, dict) for node in (base, over)):
        base, over = _long_form(base), _long_form(over)
    if not isinstance(base.value, dict) or not isinstance(over.value, dict):
        return _replacing(base, over)
    if shape in _TYPED and _changes_type(base, over):
        return _replacing(base, over)

    merged = dict(base.value)
    given = {normalize_key(key) for key, node in over.value.items() if node.value is not None}
    ways = [set(map(normalize_key, way)) for way in _WAYS.get(shape, ())]
    chosen = {key for way in ways if way & given for key in way}
    stale = set().union(*ways) - chosen if chosen else set()
    dropped = [merged.pop(key) for key in base.value if stale and normalize_key(key) in stale]
    has_names = any(shape[: len(named)] == named for named in _DATA) or shape in _NAMED
    spellings = (
        {} if has_names else {normalize_key(key): key for key in merged if key not in over.value}
    )
    for written, node in over.value.items():
        key = written if written in merged else spellings.pop(normalize_key(written), written)
        if key in merged:
            merged[key] = merge(
                merged[key], node, (*shape, "*" if has_names else normalize_key(key))
            )
        else:
            merged[key] = (
                _replacing(dropped[-1], node) if dropped and normalize_key(key) in chosen else node
            )
    return replace(over, value=merged, overrode=base)


def merge_all(layers: Iterable[Node]) -> Node:
    merged, *later = layers
    for layer in later:
        merged = merge(merged, layer)
    return merged


def normalize_key(word: str) -> str:
    """A keyword without the differences of case and separators that bpgen forgives."""
    return re.sub(r"[-_\s]", "", word).lower()


def as_written(section: Node | None, key: str) -> Node | None:
    """A section's entry, however its key is spelt, and even if it is null."""
    entries = section.entries if section else {}
    return next(
        (node for written, node in entries.items() if normalize_key(written) == normalize_key(key)),
        None,
    )


def _replacing(base: Node, over: Node) -> Node:
    value = over.value
    if isinstance(value, dict):
        old = base.entries
        value = {k: _replacing(old[k], v) if k in old else v for k, v in value.items()}
    return replace(over, value=value, overrode=None if base.is_blank else base)


def _long_form(capacity: Node) -> Node:
    if not isinstance(capacity.value, str):
        return capacity
    return replace(capacity, value={"type": capacity}, text=None)


def _changes_type(base: Node, over: Node) -> bool:
    types = [node.child("type") for node in (base, over)]
    return len({normalize_key(t.value) for t in types if t and isinstance(t.value, str)}) == 2
