"""Requested reservations, in a root of their own: a purchase must outlive the cluster."""

from datetime import timedelta
from typing import Any

from bpgen.deployment import Deployment, Pool, requests
from bpgen.deployment.capacity import Reservation
from bpgen.terraform.folder import DeploymentFolder
from bpgen.terraform.foundation import google_provider, new_root
from bpgen.terraform.root import Module, Provider
from bpgen.units import format_duration, format_moment

SUBFOLDER = "reservations"


def add_reservations(folder: DeploymentFolder, deployment: Deployment) -> None:
    reserved = [(r, pool) for pool in deployment.pools if (r := pool.capacity.reservation)]
    wanted = {r.id: (r, pool) for r, pool in reserved if r.requested}
    if wanted:
        root = folder.other_roots[SUBFOLDER] = new_root(deployment, f"/{SUBFOLDER}")
        google = google_provider(deployment)
        zones = sorted({r.zone for r, _ in wanted.values() if r.start})
        root.providers["google"] = google
        if zones:
            by_zone = [{**google.configurations[0], "alias": zone, "zone": zone} for zone in zones]
            root.providers["google-beta"] = Provider(google.version, by_zone)
        for reservation, pool in wanted.values():
            module = root.include(_request(reservation, pool))
            root.output(f"{module.name}_id", module["id"], f"The request for {reservation.name}.")
            folder.purchases[reservation.id] = _in_words(reservation, pool)
    if reserved:
        folder.add_readme_section(
            "before", "templates/reservations.md.j2", reserved=reserved, purchases=folder.purchases
        )


def _request(reservation: Reservation, pool: Pool) -> Module:
    name, machine = f"reservation_{reservation.zone}_{reservation.name}", pool.machine
    inputs: dict[str, Any] = {"project": reservation.project, "name": reservation.name}
    if machine.kind == "tpu":
        inputs["tpu"] = requests.chips(pool, reservation)._asdict()
    else:
        inputs |= {"nodes": reservation.total, "machine": requests.hardware(pool)._asdict()}
    if reservation.start is None:
        return Module(name, "reservation", {**inputs, "zone": reservation.zone})

    end = reservation.start + timedelta(seconds=pool.capacity.duration or 0)
    inputs |= {
        "calendar_mode": pool.capacity.type == "calendar",
        "dense": requests.is_dense(pool, reservation),
        "grouped_maintenance": requests.has_grouped_maintenance(pool, reservation),
        "window": {"start": format_moment(reservation.start), "end": format_moment(end)},
    }
    return Module(
        name,
        "future-reservation",
        inputs,
        providers={"google-beta": f"google-beta.{reservation.zone}"},
    )


def _in_words(reservation: Reservation, pool: Pool) -> str:
    """Stored in the manifest and compared on every render, so the wording is part of its format."""
    words = f"{pool.capacity.type} of {reservation.total} x {pool.machine.name}"
    if reservation.start and pool.capacity.duration:
        start, duration = format_moment(reservation.start), format_duration(pool.capacity.duration)
        words += f" from {start} for {duration}"
    return words
