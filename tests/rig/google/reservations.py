"""Reservations, their blocks, and requests for future ones."""

from tests.rig.google.methods import handles
from tests.rig.google.store import ADMISSION, hook


@hook(ADMISSION, "compute.reservations")
def _reservation(store, reservation):
    body = reservation.body
    body["status"] = "READY"
    # The discovery document: unless it is asked to, Google shares it with none of its services.
    body.setdefault("reservationSharingPolicy", {"serviceShareType": "DISALLOW_ALL"})


@hook(ADMISSION, "compute.reservations", "compute.futureReservations")
def _tpu_chips(store, reservation):
    """Google's example of a TPU reservation reads back so, and the provider's sample sets it."""
    if chips := reservation.body.get("aggregateReservation"):
        chips.setdefault("workloadType", "UNSPECIFIED")


@handles("compute.reservationBlocks.get", "compute.reservationSubBlocks.get")
def _block(store, request):
    return {"resource": store.get("compute", request.path).body}
