"""What the Google service behind a managed orchestrator offers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bpgen import catalog
from bpgen.blueprint import Orchestrator
from bpgen.catalog import CapacityType, Machine
from bpgen.deployment.model import Deployment
from bpgen.deployment.vertex import serves

MANAGED: tuple[Orchestrator, ...] = ("cluster-director", "vertex")


class Service(NamedTuple):
    title: str
    capacity: Mapping[str, Sequence[CapacityType]]  # by machine family
    sizes: Mapping[str, Mapping[str, Sequence[int]]]  # vCPUs by shape, where a series is limited
    regions: Sequence[str] = ()  # empty where unknown
    unproven: Sequence[str] = ()

    def offers(self, machine: Machine) -> bool:
        return machine.family in self.capacity

    def other_sizes(self, machine: Machine) -> list[str]:
        """The family's sizes that the service lists, if this is not one of them."""
        if machine.name in catalog.table("managed")["unlisted"]:
            family = (m for m in catalog.machines().values() if m.family == machine.family)
            return [each.name for each in family if each.name != machine.name]
        shapes = self.sizes.get(machine.family, {})
        names = [f"{machine.family}-{shape}-{n}" for shape, sizes in shapes.items() for n in sizes]
        alike = [name for name in names if name.split("-")[1] == machine.name.split("-")[1]]
        return [] if machine.name in names else alike or names


def service(deployment: Deployment) -> Service:
    key: str = deployment.orchestrator
    if key == "vertex":
        key = "vertex-endpoint" if serves(deployment) else "vertex-training"
    facts = catalog.table("managed")[key]
    return Service(
        facts["title"],
        facts["capacity"],
        facts.get("sizes", {}),
        facts.get("regions", ()),
        facts.get("unproven", ()),
    )
