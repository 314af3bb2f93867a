"""A plan's entries, each with what is known about its type and what it belongs to."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bpgen.review import knowledge
from bpgen.review.changeset import Subject
from bpgen.review.compare import Versions, found
from bpgen.review.knowledge import ImpactTable
from bpgen.review.model import Action

DIRECTOR = "google_hypercomputecluster_cluster"
NODE_SET = f"{DIRECTOR}.node_sets"

_ACTIONS: Mapping[tuple[str, ...], Action | None] = {
    ("no-op",): None,
    ("read",): None,
    ("create",): "create",
    ("update",): "update",
    ("delete",): "delete",
    ("create", "delete"): "replace",
    ("forget",): "forget",
    ("create", "forget"): "create",
}
_INDEX = re.compile(r'\[(?:"(?:[^"\\]|\\.)*"|\d+)\]')
_UNKNOWN_TYPE = ImpactTable()


@dataclass(frozen=True)
class Resource:
    entry: Mapping[str, Any]
    type: str
    action: Action | None
    versions: Versions

    @property
    def address(self) -> str:
        return str(self.entry["address"])

    @property
    def facts(self) -> ImpactTable:
        facts = knowledge.facts("resources").get(self.type, _UNKNOWN_TYPE)
        return _UNKNOWN_TYPE if facts.only_ours and not self.call else facts

    @cached_property
    def call(self) -> Subject | None:
        """Set if it is in one of bpgen's module calls."""
        return knowledge.subject_of(self.entry.get("module_address", "").removeprefix("module."))

    @property
    def group(self) -> str:
        """The same for all the resources of one rack, slice or whole pool."""
        return str(self.entry["module_address"]) if self.call else self.address

    @property
    def family(self) -> str:
        """Its address without indexes, which all the instances of one block share."""
        return _INDEX.sub("", self.address)

    def value(self, side: str, path: str, key: str | None = None) -> Any:
        """The first value at a path, or under one key of the map there. None if it is sensitive."""
        values = found(getattr(self.versions, side), path)
        if key is not None:
            values = [entry[key] for entry in values if key in entry]
        if not values or self.versions.hides(path):
            return None
        return values[0]

    def latest(self, path: str, key: str | None = None) -> Any:
        return self.value("after", path, key) or self.value("before", path, key)


def resources(entries: Sequence[Mapping[str, Any]] | None) -> Iterator[Resource]:
    for entry in entries or ():
        if entry.get("mode") == "data":
            continue
        change = entry["change"]
        versions = Versions(
            change.get("before"),
            change.get("after"),
            change.get("after_unknown"),
            (change.get("before_sensitive"), change.get("after_sensitive")),
        )
        action = _ACTIONS.get(tuple(sorted(change["actions"])), "unknown")
        resource = Resource(entry, entry["type"], action, versions)
        yield resource
        if resource.type == DIRECTOR:
            yield from _node_sets(resource)


def _node_sets(cluster: Resource) -> Iterator[Resource]:
    """Cluster Director keeps its pools inside the cluster. Each is reviewed on its own."""
    path = "orchestrator.slurm.node_sets"
    hidden = cluster.versions.hides(path) or cluster.versions.hides("compute_resources")

    def by_id(values: Any) -> dict[str, Any]:
        machines = {c["id"]: c["config"] for cs in found(values, "compute_resources") for c in cs}
        return {
            node_set["id"]: {**node_set, "config": machines.get(node_set.get("compute_id"))}
            for node_sets in found(values, path)
            for node_set in node_sets
        }

    old, new = by_id(cluster.versions.before), by_id(cluster.versions.after)
    for index, key in enumerate(sorted(old.keys() | new.keys())):
        action = cluster.action
        if action != "forget" and (key not in old or key not in new):
            action = "create" if key in new else "delete"
        elif action == "update" and old[key] == new[key]:
            action = None
        versions = Versions(old.get(key), new.get(key), None, (hidden,))
        entry = {"address": f"{cluster.address}/{index if hidden else key}", "change": {}}
        yield Resource(entry, NODE_SET, action, versions)
