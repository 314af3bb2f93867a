"""Facts about hardware and Google's products. Each is stated once, in the files beside this one."""

from bpgen.catalog import series
from bpgen.catalog.hardware import accelerators, machines
from bpgen.catalog.model import CapacityType, DiskType, Fabric, Machine, Networking
from bpgen.catalog.products import compute_engine, gke, managed, needs, storage_types
from bpgen.catalog.software import components

__all__ = [
    "CapacityType",
    "DiskType",
    "Fabric",
    "Machine",
    "Networking",
    "accelerators",
    "components",
    "compute_engine",
    "find",
    "gke",
    "machines",
    "managed",
    "needs",
    "sizes_of",
    "storage_types",
]


def find(name: str) -> Machine | None:
    """A catalogued machine, or an ordinary CPU machine described by its name."""
    return machines().get(name) or series.describe(name)


def sizes_of(family: str) -> list[Machine]:
    return [machine for machine in machines().values() if machine.family == family]
