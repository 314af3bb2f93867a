"""Reservations, their blocks, and requests for future ones."""

from tests.rig.google.errors import require
from tests.rig.google.methods import handles
from tests.rig.google.store import ADMISSION, REVISION, hook, merged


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


@hook(REVISION, "compute.reservations")
def _edit_reservation(store, old, new):
    """compute/docs/instances/reservations-modify: the count can change, but not the machine."""
    was, wanted = (r.body.get("specificReservation", {}) for r in (old, new))
    same = was.get("instanceProperties") == wanted.get("instanceProperties")
    require(same, f"the machines of '{old.name}' cannot be changed")
    used = sum(user.reserved.get(old.path, 0) for user in store.resources.values())
    require(used <= int(wanted.get("count", 0)), f"{used} machines of '{old.name}' are in use")


@handles("compute.reservations.resize")
def _resize(store, request):
    reservation = store.get("compute", request.parent)
    count = {"specificReservation": {"count": request.body["specificSkuCount"]}}
    return store.update(reservation, merged(reservation.body, count))


@handles("compute.reservationBlocks.get", "compute.reservationSubBlocks.get")
def _block(store, request):
    return {"resource": store.get("compute", request.path).body}
