"""docs/reference/machines.md, from the catalog."""

from collections import defaultdict

from bpgen import catalog
from bpgen.catalog import Machine
from scripts.pages import page, table

_INTRO = (
    "`bpgen machines NAME` prints one machine in full, with its zones. Ordinary CPU types such as "
    "`n2-standard-8` work too. The facts date from December 2026."
)


def files() -> dict[str, str]:
    machines = catalog.machines().values()
    alike = defaultdict(list)
    for machine in machines:
        alike[_shared(machine)].append(f"`{machine.name}`")
    rows = [[title, ", ".join(names), *rest] for (title, *rest), names in alike.items()]
    doubts = {m.title: [m.title, m.single_source, "; ".join(m.unknown)] for m in machines}
    text = page(
        "Machine reference",
        _INTRO,
        table(["Family", "Machines", "Accelerator", "Fabric", "Sold as"], rows),
        "## Facts that rest on one source, or none",
        table(["Family", "One source only", "Not known"], doubts.values()),
    )
    return {"docs/reference/machines.md": text}


def _shared(machine: Machine) -> tuple[str, ...]:
    fabric = machine.fabric.title if machine.fabric else ""
    return machine.title, machine.accelerator or "", fabric, ", ".join(machine.sold_as)
