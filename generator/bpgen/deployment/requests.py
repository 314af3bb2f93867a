"""What a request for a reservation tells Google."""

from typing import NamedTuple

from bpgen import catalog
from bpgen.deployment.capacity import Reservation
from bpgen.deployment.pools import Pool


class Hardware(NamedTuple):
    type: str
    gpu_type: str | None = None
    gpus: int = 0
    local_ssds: int = 0
    local_ssd_gib: int | None = None  # each


class Chips(NamedTuple):
    vm_family: str
    chips: int
    accelerator_type: str | None = None
    workload_type: str | None = None


def hardware(pool: Pool) -> Hardware:
    """In calendar mode Google takes the machine type alone, and fills in the rest."""
    machine = pool.machine
    if pool.capacity.type == "calendar":
        return Hardware(machine.name)
    each = machine.local_ssd_gib // machine.local_ssds if machine.local_ssds else None
    return Hardware(
        machine.name, machine.accelerator, machine.accelerators, machine.local_ssds, each
    )


def chips(pool: Pool, reservation: Reservation) -> Chips:
    facts = catalog.table("reservations")["tpu"][pool.machine.family]
    wanted = (reservation.total or 0) * pool.machine.accelerators
    if pool.capacity.type == "calendar":
        return Chips(facts["vm_family"], wanted)
    types = f"projects/{reservation.project}/zones/{reservation.zone}/acceleratorTypes"
    return Chips(facts["vm_family"], wanted, f"{types}/{facts['accelerator_type']}", "UNSPECIFIED")


def is_dense(pool: Pool, reservation: Reservation) -> bool:
    return reservation.bound and pool.machine.kind != "tpu"


def has_grouped_maintenance(pool: Pool, reservation: Reservation) -> bool:
    lacks = pool.machine.family in catalog.table("reservations")["blocks"]["no_grouped_maintenance"]
    return is_dense(pool, reservation) and pool.capacity.type != "calendar" and not lacks


def is_drafted_by_google(pool: Pool) -> bool:
    """Whether a future reservation of these machines starts with the account team."""
    return pool.machine.family in catalog.table("reservations")["blocks"]["drafted_by_google"]
