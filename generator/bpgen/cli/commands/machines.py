from typing import Any

import click

from bpgen import catalog
from bpgen.catalog import Machine
from bpgen.cli.console import format_option, print_json, rich_console
from bpgen.diagnostics import BpgenError
from bpgen.rules.machines import cpu_hint
from bpgen.wording import closest, quoted


@click.command("machines")
@click.argument("name", required=False)
@click.option("--zone", help="Only machines listed in this zone or region.")
@format_option()
def command(name: str | None, zone: str | None, output_format: str) -> None:
    """List the machines that bpgen knows, or those whose name or family starts with NAME."""
    known = catalog.machines()
    prefix = (name or "").lower()
    chosen = [m for m in known.values() if m.name.startswith(prefix) or m.family.startswith(prefix)]
    # A whole name means that machine, though longer names start with it. JSON lists those too.
    if (exact := catalog.find(prefix)) and (output_format != "json" or not chosen):
        chosen = [exact]
    if not chosen:
        meant = closest(prefix, known)
        hint = cpu_hint(prefix) or (meant and f"did you mean `{meant}`?")
        raise BpgenError(f"no machine matches {quoted(name)}" + (f"; {hint}" if hint else ""))
    if zone:
        chosen = [m for m in chosen if any(f"{z}-".startswith(f"{zone}-") for z in m.zones)]

    if output_format == "json":
        print_json({"machines": [_facts(machine) for machine in chosen]})
    elif len(chosen) == 1:
        for key, value in _facts(chosen[0]).items():
            if value:
                click.echo(
                    f"{key + ':':<23}{', '.join(value) if isinstance(value, list) else value}"
                )
    else:
        _print_table(chosen)


def _facts(machine: Machine) -> dict[str, Any]:
    return {
        "name": machine.name,
        "family": machine.title,
        "kind": machine.kind,
        "arch": machine.arch,
        "vcpus": machine.vcpus,
        "memory_gb": machine.memory_gb,
        "accelerator": machine.accelerator,
        "accelerators": machine.accelerators,
        "accelerator_memory_gb": machine.accelerator_memory_gb,
        "local_ssd_gib": machine.local_ssd_gib,
        "nics": 1 + (machine.fabric.nics if machine.fabric else 0),
        "fabric": machine.fabric.title if machine.fabric else None,
        "rack_nodes": machine.rack_nodes,
        "topologies": list(machine.topologies),
        "boot_disks": list(machine.boot_disks),
        "capacity": list(machine.sold_as),
        "zones": list(machine.zones),
        "unknown": list(machine.unknown),
    }


def _print_table(machines: list[Machine]) -> None:
    from rich.table import Column, Table

    headings = ["Family", "Accelerators", "vCPUs", "Fabric", "Capacity"]
    table = Table(Column("Machine", no_wrap=True), *headings, box=None, pad_edge=False)
    for m in machines:
        accelerators = f"{m.accelerators} x {m.accelerator}" if m.accelerator else ""
        fabric = m.fabric.title if m.fabric else ""
        table.add_row(m.name, m.title, accelerators, str(m.vcpus), fabric, ", ".join(m.sold_as))
    rich_console().print(table)
