"""Drift, taints, moves and imports, which a report shows apart from the changes."""

from collections.abc import Iterator, Sequence

from bpgen.review.compare import differences
from bpgen.review.model import PlanNote
from bpgen.review.plans import counting
from bpgen.review.plans.resources import Resource


def plan_notes(planned: Sequence[Resource], drifted: Sequence[Resource]) -> Iterator[PlanNote]:
    for resource in drifted:
        if detail := _drift(resource):
            yield PlanNote("drift", resource.address, detail)
    for resource in planned:
        if resource.entry.get("action_reason") == "replace_because_tainted":
            yield PlanNote("tainted", resource.address)
        if previous := resource.entry.get("previous_address"):
            yield PlanNote("moved", resource.address, f"from {previous}")
        if resource.entry["change"].get("importing") is not None:
            yield PlanNote("imported", resource.address, "and changed" if resource.action else "")


def resizing(resource: Resource) -> str | None:
    before, after = (counting.size([resource], side) for side in ("before", "after"))
    if before and after and before.nodes != after.nodes:
        return f"nodes: {before.nodes} -> {after.nodes}"
    return None


def _drift(resource: Resource) -> str:
    if resource.action == "delete":
        return "deleted"
    if resource.action != "update":
        return ""
    changed = (
        f"{reason.topic}: {' -> '.join(reason.values)}" if reason.values else reason.topic
        for _, reason in differences(resource.facts, resource.versions)
    )
    return "; ".join(dict.fromkeys(filter(None, [resizing(resource), *changed])))
