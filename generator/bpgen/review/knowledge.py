"""Reads data/: what each resource type and module is, and what changing each setting does."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from bpgen.review.changeset import Subject
from bpgen.review.model import Impact

REPLACE = "replace"
QUIET = "quiet"  # computed by the provider, or counted as the size
EFFECTS = (QUIET, REPLACE, *map(str, Impact))


@dataclass(frozen=True)
class ImpactTable:
    """One entry of resources.toml or modules.toml. The first explains the fields."""

    noun: str = "resource"
    kind: str = ""
    created: Impact = Impact.SAFE
    replaced: Impact = Impact.DESTROY
    deleted: Impact = Impact.DESTROY
    otherwise: Impact = Impact.RESTART
    settings: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # effect and topic
    shown: Sequence[str] = ()
    if_lower: Mapping[str, str] = field(default_factory=dict)
    exceptions: Sequence[Mapping[str, Any]] = ()
    advice: str | None = None
    only_ours: bool = False
    pools: str | None = None
    keeps_outputs: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @cached_property
    def prefixes(self) -> Sequence[str]:
        return [path[:-1] for path in self.settings if path.endswith("*")]

    @cached_property
    def blocks(self) -> frozenset[str]:
        """The paths that have something more specific listed inside them."""
        paths = [path.split(".") for path in (*self.settings, *self.shown, *self.if_lower)]
        return frozenset(["", *(".".join(p[:depth]) for p in paths for depth in range(len(p)))])


class Topic(NamedTuple):
    keys: Sequence[str] = ()
    advice: str | None = None
    explains: Sequence[str] = ()
    spares_pools: bool = False


@cache
def _table(name: str) -> Mapping[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text("utf-8"))


@cache
def facts(table: Literal["resources", "modules"]) -> Mapping[str, ImpactTable]:
    entries = dict(_table(table))
    shared = entries.pop("*")
    return {
        name: _facts(entries.get(entry.get("like"), {}), entry, shared)
        for name, entry in entries.items()
    }


def _facts(
    like: Mapping[str, Any], own: Mapping[str, Any], shared: Mapping[str, Any]
) -> ImpactTable:
    entry = {**like, **own}
    lost = entry.get("lost", "destroy")
    otherwise = shared.get("otherwise", lost)
    levels = {"replaced": lost, "deleted": lost, "otherwise": otherwise, "created": "safe"}
    plain = entry.keys() - {*EFFECTS, *levels, "lost", "like"}
    return ImpactTable(
        **{key: entry[key] for key in plain},
        **{key: Impact.named(entry.get(key, usual)) for key, usual in levels.items()},  # type: ignore[arg-type]
        settings={
            path: (effect, topic)
            for layer in (shared, like, own)
            for effect in EFFECTS
            for path, topic in _by_path(layer.get(effect, {})).items()
        },
    )


def _by_path(listed: Sequence[str] | Mapping[str, str]) -> Mapping[str, str]:
    return listed if isinstance(listed, Mapping) else dict.fromkeys(listed, "")


@cache
def topic(name: str) -> Topic:
    return Topic(**{"keys": [name.replace(" ", "_")], **_table("topics").get(name, {})})


def pool(name: str) -> Subject:
    return Subject("pool", f"pool {name}")


@cache
def subject_of(call: str) -> Subject | None:
    """What one of bpgen's module calls belongs to."""
    for pattern, entry in _table("calls").items():
        if match := re.fullmatch(pattern, call):
            return Subject(entry["kind"], match.expand(entry["subject"]))
    return None
