"""Converts Python data to nodes, for blueprints and overrides that are passed as mappings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from bpgen.diagnostics import BlueprintError, Diagnostic, KeyPath, Location, dotted
from bpgen.source.document import Node
from bpgen.source.yaml import MAX_CHARACTERS, MAX_DEPTH, MAX_VALUES

_MAX_DIGITS = 18  # as in YAML
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class KeyLocation(Location):
    """Python data has no lines, so a place is shown by its keys. `line` only orders places."""

    keys: KeyPath = ()

    def __str__(self) -> str:
        return f"{self.file}:{dotted(self.keys)}" if self.keys else self.file


def to_node(data: object, name: str) -> Node:
    """Raises `TypeError` for a type that YAML lacks, and `BlueprintError` past a file's limits."""
    return _Converter(name).convert(data, ())


class _Converter:
    def __init__(self, name: str) -> None:
        self.name = name
        self.values = self.characters = 0

    def convert(self, value: object, keys: KeyPath) -> Node:
        self.values += 1
        at = KeyLocation(self.name, line=self.values, keys=keys)
        if len(keys) > MAX_DEPTH or self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            message = (
                f"the data nests deeper than {MAX_DEPTH} levels, "
                f"or has more than {MAX_VALUES:,} values or {MAX_CHARACTERS >> 20} MiB of text"
            )
            fix = "split it, or look for a list or mapping that contains itself"
            raise BlueprintError(Diagnostic("too-large", at, message, fix))
        match value:
            case Mapping():
                keyed = ((self.key(key, at), child) for key, child in value.items())
                return Node({k: self.convert(child, (*keys, k)) for k, child in keyed}, at, at)
            case list() | tuple():
                return Node([self.convert(v, (*keys, i)) for i, v in enumerate(value)], at, at)
            case str() | date():
                text = self.string(value if isinstance(value, str) else value.isoformat(), at)
                return Node(text, at, at, text)
            case None:
                return Node(None, at, at, "null")
            case bool():
                return Node(value, at, at, str(value).lower())
            case int() | float():
                if not abs(value) < 10**_MAX_DIGITS:  # also true of NaN
                    message = f"a number must be finite, with at most {_MAX_DIGITS} digits"
                    raise BlueprintError(Diagnostic("too-large", at, message, "pass it as a str"))
                return Node(value, at, at, str(value))
        raise TypeError(
            f"{at}: expected a mapping, list, str, number, bool, date or None, "
            f"not {type(value).__name__}"
        )

    def key(self, key: object, at: Location) -> str:
        if not isinstance(key, str):
            raise TypeError(f"{at}: a key must be a str, not {type(key).__name__} ({key!r})")
        return self.string(key, at)

    def string(self, text: str, at: Location) -> str:
        self.characters += len(text)
        if _SURROGATE.search(text):
            message, fix = "unpaired surrogate in a string", "decode the text as UTF-8"
            raise BlueprintError(Diagnostic("bad-encoding", at, message, fix))
        return str.__str__(text)  # a plain str, even from an enum member
