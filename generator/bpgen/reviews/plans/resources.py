"""Reads a plan's resource entries, and finds the impact table and the subject of each."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from bpgen.reviews.causes import Action
from bpgen.reviews.compare import without_empty
from bpgen.reviews.subjects import Subject, subject_of
from bpgen.reviews.tables import ImpactTable, resource_tables
from bpgen.reviews.versions import Versions, values_at

Side = Literal["before", "after"]

DIRECTOR_CLUSTER = "google_hypercomputecluster_cluster"
NODE_SET = f"{DIRECTOR_CLUSTER}.node_sets"  # not a real resource type; see `_node_sets`

_ACTIONS: Mapping[tuple[str, ...], Action | None] = {  # by the plan's actions, sorted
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
_DEFAULT_TABLE = ImpactTable()


@dataclass(slots=True)  # not frozen, which is slow to construct: a plan has thousands
class Resource:
    entry: Mapping[str, Any]
    address: str
    type: str
    action: Action | None  # None if nothing changes
    versions: Versions
    subject: Subject | None = None  # None outside bpgen's module calls

    @property
    def table(self) -> ImpactTable:
        table = resource_tables().get(self.type, _DEFAULT_TABLE)
        return _DEFAULT_TABLE if table.only_ours and not self.subject else table

    @property
    def group(self) -> str:
        """A key shared by all the resources of one rack, slice or undivided pool."""
        return str(self.entry["module_address"]) if self.subject else self.address

    @property
    def block_address(self) -> str:
        """The address without indexes, shared by all instances of a `count` or `for_each`."""
        return _INDEX.sub("", self.address)

    @property
    def is_tainted(self) -> bool:
        return self.entry.get("action_reason") == "replace_because_tainted"

    def value(self, side: Side, path: str, key: str | None = None) -> Any:
        """The first value at a path, or at `key` in the map there. None if it is sensitive."""
        values = values_at(getattr(self.versions, side), path)
        if key is not None:
            values = [entry[key] for entry in values if key in entry]
        if not values or self.versions.is_sensitive(path):
            return None
        return values[0]

    def latest(self, path: str, key: str | None = None) -> Any:
        return self.value("after", path, key) or self.value("before", path, key)


def read_resources(entries: Iterable[Mapping[str, Any]]) -> list[Resource]:
    """The managed resources in `resource_changes` or `resource_drift`."""
    resources = []
    for entry in entries:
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
        subject = subject_of(entry.get("module_address", "").removeprefix("module."))
        resource = Resource(entry, str(entry["address"]), entry["type"], action, versions, subject)
        resources.append(resource)
        if resource.type == DIRECTOR_CLUSTER:
            resources += _node_sets(resource)
    return resources


def _node_sets(cluster: Resource) -> Iterator[Resource]:
    """Cluster Director's pools are blocks inside the cluster. Treat each as a resource."""
    path = "orchestrator.slurm.node_sets"
    is_sensitive = any(map(cluster.versions.is_sensitive, (path, "compute_resources")))

    def by_id(values: Any) -> dict[str, Any]:
        configs = {
            compute["id"]: compute["config"]
            for computes in values_at(values, "compute_resources")
            for compute in computes
        }
        return {
            node_set["id"]: {**node_set, "config": configs.get(node_set.get("compute_id"))}
            for node_sets in values_at(values, path)
            for node_set in node_sets
        }

    old, new = by_id(cluster.versions.before), by_id(cluster.versions.after)
    for index, key in enumerate(sorted(old.keys() | new.keys())):
        action = cluster.action
        if action != "forget" and (key not in old or key not in new):
            action = "create" if key in new else "delete"
        elif action == "update" and without_empty(old[key]) == without_empty(new[key]):
            action = None
        versions = Versions(old.get(key), new.get(key), sensitive=(is_sensitive,))
        address = f"{cluster.address}/{index if is_sensitive else key}"
        yield Resource({"change": {}}, address, NODE_SET, action, versions)
