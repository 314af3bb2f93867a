"""Loads the machine families, and resolves their references to the other files."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec

from bpgen.catalog.loading import entry, load_entries, look_up, read
from bpgen.catalog.model import Accelerator, Fabric, ImageSet, Machine
from bpgen.catalog.software import components

_SECTIONS = ("gke", "services", "reservations", "health")


@cache
def fabrics() -> Mapping[str, Fabric]:
    return load_entries("fabrics", Fabric)


@cache
def accelerators() -> Mapping[str, Accelerator]:
    return load_entries("accelerators", Accelerator)


@cache
def _image_sets() -> Mapping[str, ImageSet]:
    return load_entries("images", ImageSet)


@cache
def machines() -> Mapping[str, Machine]:
    found = {}
    for key, family in read("machines").items():
        with entry("machines", key):
            sizes = look_up(family, "sizes")
            shared = {fact: value for fact, value in family.items() if fact != "sizes"}
            for name, size in sizes.items():
                found[name] = to_machine(shared, {**size, "name": name, "family": key})
    return found


def to_machine(shared: Mapping[str, Any], own: Mapping[str, Any]) -> Machine:
    """`own` overrides `shared`, key by key within each section."""
    facts = {**shared, **own}
    facts |= {key: {**shared.get(key, {}), **own.get(key, {})} for key in _SECTIONS}
    gke = facts["gke"]
    for holder, key, table in (
        (facts, "fabric", fabrics()),
        (facts, "images", _image_sets()),
        (gke, "extra_nics", fabrics()),
    ):
        if key in holder:
            holder[key] = look_up(table, holder[key])
    if "accelerator" in facts:
        facts["quota"] = look_up(accelerators(), facts["accelerator"]).quota
    for name in gke.get("components", ()):
        look_up(components(), name)
    return msgspec.convert(facts, Machine)
