"""Future reservations: what is asked of Google, and what is said once one has ended."""

from datetime import UTC, datetime

import pytest

import bpgen
from bpgen import pipeline
from bpgen.terraform import compose
from tests.support import write_blueprint

WINDOW = {"name": "march", "start": "2027-03-01", "duration": "30d"}
PURCHASE = WINDOW | {"request": True, "total": 4}


def blueprint(folder, machine, capacity):
    size = {"topology": "4x4"} if machine.startswith("ct") else {"nodes": 4}
    return write_blueprint(
        folder, {"pools": {"p": {"machine": machine, "capacity": capacity, **size}}}
    )


def request(folder, machine, kind):
    deployment = bpgen.load(blueprint(folder, machine, PURCHASE | {"type": kind}))
    (module,) = compose(deployment).other_roots["reservations"].modules.values()
    return module.inputs


def stated(values):
    return {key: value for key, value in values.items() if value}


def test_calendar_mode_sends_only_what_googles_recipe_sends(tmp_path):
    """compute/docs/instances/create-future-reservations-calendar-mode"""
    gpus = request(tmp_path, "a4-highgpu-8g", "calendar")
    assert (stated(gpus["machine"]), gpus["dense"]) == ({"type": "a4-highgpu-8g"}, True)
    assert gpus["grouped_maintenance"] is False

    tpus = request(tmp_path, "ct6e-standard-4t", "calendar")
    family = "VM_FAMILY_CLOUD_TPU_LITE_POD_SLICE_CT6E"
    assert (stated(tpus["tpu"]), tpus["dense"]) == ({"vm_family": family, "chips": 16}, False)


def test_any_other_tpu_request_is_as_the_providers_sample_has_it(tmp_path):
    tpu = request(tmp_path, "ct6e-standard-4t", "future-reservation")["tpu"]
    assert tpu["workload_type"] == "UNSPECIFIED"
    assert tpu["accelerator_type"].endswith("/zones/us-central1-b/acceleratorTypes/ct6e")


@pytest.mark.parametrize(
    ("machine", "grouped", "drafted_by_google"),
    [  # ai-hypercomputer/docs/reserve-capacity
        ("a4x-highgpu-4g", True, True),
        ("a4-highgpu-8g", True, True),
        ("a3-ultragpu-8g", True, True),
        ("a3-megagpu-8g", False, True),
        ("a3-highgpu-8g", False, True),
        ("g2-standard-8", False, False),
    ],
)
def test_blocks_of_capacity(machine, grouped, drafted_by_google, tmp_path):
    assert request(tmp_path, machine, "future-reservation")["grouped_maintenance"] is grouped
    codes = {d.code for d in bpgen.validate(tmp_path / "blueprint.yaml")}
    assert ("request-needs-account-team" in codes) == drafted_by_google


@pytest.mark.parametrize(
    ("capacity", "today", "warns"),
    [
        (WINDOW, "2027-03-30T23:59", False),
        (WINDOW, "2027-03-31", True),
        (WINDOW | {"active": False}, "2027-03-31", False),
        (WINDOW | {"duration": None}, "2027-05-29", False),
        (WINDOW | {"duration": None}, "2027-05-30", True),  # no calendar window is longer
        (WINDOW | {"duration": None, "type": "future-reservation"}, "2037-01-01", False),
    ],
)
def test_the_clock_reaches_the_warning_and_not_the_output(
    capacity, today, warns, tmp_path, monkeypatch
):
    path = blueprint(tmp_path, "a4-highgpu-8g", {"type": "calendar"} | capacity)
    before = compose(bpgen.load(path))
    monkeypatch.setattr(pipeline, "now", lambda: datetime.fromisoformat(today).replace(tzinfo=UTC))

    assert ("reservation-ended" in {d.code for d in bpgen.validate(path)}) == warns
    after = compose(bpgen.load(path))
    assert (after.root, after.files) == (before.root, before.files)
