"""The reservations that bpgen is asked to buy, and what each request tells Google."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from bpgen.catalog import CapacityType
from bpgen.deployment.capacity import Reservation
from bpgen.deployment.pools import Pool
from bpgen.units import format_duration, format_moment


class Purchase(msgspec.Struct, frozen=True):
    """The terms that cost money. The manifest stores them, so that no render can alter one."""

    type: CapacityType
    machine: str
    nodes: int
    start: datetime | None = None  # none for a reservation that starts at once
    seconds: int | None = None

    def __str__(self) -> str:
        words = f"{self.type} of {self.nodes} x {self.machine}"
        if self.start and self.seconds:
            words += f" from {format_moment(self.start)} for {format_duration(self.seconds)}"
        return words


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


class ReservationRequest(NamedTuple):
    reservation: Reservation
    purchase: Purchase
    end: datetime | None
    asks_for: Hardware | Chips
    dense: bool
    grouped_maintenance: bool


def plan_requests(pools: Iterable[Pool]) -> tuple[ReservationRequest, ...]:
    """One for each reservation, however many pools use it."""
    by_id = {
        reservation.id: _request(pool, reservation)
        for pool in pools
        if (reservation := pool.capacity.reservation) and reservation.requested
    }
    return tuple(by_id.values())


def _request(pool: Pool, reservation: Reservation) -> ReservationRequest:
    machine, capacity, start = pool.machine, pool.capacity, reservation.start
    start = start and start.replace(microsecond=0)  # Google is sent whole seconds
    dense = reservation.bound and machine.kind != "tpu"
    return ReservationRequest(
        reservation=reservation,
        purchase=Purchase(
            capacity.type, machine.name, reservation.total or 0, start, capacity.duration
        ),
        end=start and start + timedelta(seconds=capacity.duration or 0),
        asks_for=_chips(pool, reservation) or _hardware(pool),
        dense=dense,
        grouped_maintenance=(
            dense and capacity.type != "calendar" and machine.reservations.grouped_maintenance
        ),
    )


def _hardware(pool: Pool) -> Hardware:
    """In calendar mode Google takes only the machine type, and fills in the rest."""
    machine = pool.machine
    if pool.capacity.type == "calendar":
        return Hardware(machine.name)
    each = machine.local_ssd_gib // machine.local_ssds if machine.local_ssds else None
    return Hardware(
        machine.name, machine.accelerator, machine.accelerators, machine.local_ssds, each
    )


def _chips(pool: Pool, reservation: Reservation) -> Chips | None:
    if not (tpu := pool.machine.reservations.tpu):
        return None
    chips = (reservation.total or 0) * pool.machine.accelerators
    if pool.capacity.type == "calendar":
        return Chips(tpu.vm_family, chips)
    types = f"projects/{reservation.project}/zones/{reservation.zone}/acceleratorTypes"
    return Chips(tpu.vm_family, chips, f"{types}/{tpu.accelerator_type}", "UNSPECIFIED")
