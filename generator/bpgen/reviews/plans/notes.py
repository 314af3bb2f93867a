"""Drift, taints, moves and imports, which a report lists apart from the changes."""

from collections.abc import Iterator, Sequence

from bpgen.reviews.compare import differences
from bpgen.reviews.model import PlanNote
from bpgen.reviews.plans.counting import changed_node_count
from bpgen.reviews.plans.resources import Resource


def plan_notes(planned: Sequence[Resource], drifted: Sequence[Resource]) -> Iterator[PlanNote]:
    for resource in drifted:
        if detail := _describe_drift(resource):
            yield PlanNote("drift", resource.address, detail)
    for resource in planned:
        if resource.is_tainted:
            yield PlanNote("tainted", resource.address)
        if previous := resource.entry.get("previous_address"):
            yield PlanNote("moved", resource.address, f"from {previous}")
        if resource.entry["change"].get("importing") is not None:
            yield PlanNote("imported", resource.address, "and changed" if resource.action else "")


def _describe_drift(resource: Resource) -> str:
    """Empty if nothing worth reporting has drifted."""
    if resource.action == "delete":
        return "deleted"
    if resource.action != "update":
        return ""
    parts = []
    if counts := changed_node_count(resource):
        parts.append(f"nodes: {counts[0]} -> {counts[1]}")
    for _, setting in differences(resource.table, resource.versions):
        parts.append(f"{setting.topic}: {setting.values}" if setting.values else setting.topic)
    return "; ".join(dict.fromkeys(filter(None, parts)))
