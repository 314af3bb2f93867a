"""Hardware facts. They live once, in the TOML files beside this one."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from bpgen.catalog import series
from bpgen.catalog.model import CapacityType, Fabric, FabricVpc, GkeFacts, Machine, Networking

__all__ = [
    "CapacityType",
    "Fabric",
    "Machine",
    "Networking",
    "fabrics",
    "find",
    "machines",
    "table",
]


@cache
def table(name: str) -> Mapping[str, Any]:
    """The contents of catalog/NAME.toml."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def fabrics() -> Mapping[str, Fabric]:
    return {
        key: Fabric(id=key, **{**facts, "vpcs": [FabricVpc(**vpc) for vpc in facts["vpcs"]]})
        for key, facts in table("fabrics").items()
    }


@cache
def machines() -> Mapping[str, Machine]:
    return {
        name: _machine(name, key, family, size)
        for key, family in table("machines").items()
        for name, size in family["sizes"].items()
    }


def find(name: str) -> Machine | None:
    """A catalogued machine, or an ordinary CPU machine described by its name."""
    return machines().get(name) or series.describe(table("series"), name)


def _machine(name: str, key: str, family: Mapping[str, Any], size: Mapping[str, Any]) -> Machine:
    facts = {**family, **size}
    del facts["sizes"]
    facts["gke"] = GkeFacts(**{**family.get("gke", {}), **size.get("gke", {})})
    if "fabric" in facts:
        facts["fabric"] = fabrics()[facts["fabric"]]
    return Machine(name=name, family=key, **facts)
