"""A folder that the released bpgen wrote still opens, and its purchases stay guarded."""

import json

import pytest

from bpgen import BpgenError
from tests.support import render, write_blueprint
from tests.upgrade import released

pytestmark = pytest.mark.slow

BLUEPRINT = """
pools:
  march:
    machine: a4-highgpu-8g
    nodes: 8
    capacity: {type: calendar, name: march, request: true, total: 8, start: "2027-03-01T09:30:00.5+02:00", duration: 36h}
  now:
    machine: g2-standard-8
    nodes: 2
    capacity: {type: reservation, name: now, request: true, total: 2}
"""  # noqa: E501
ZONE = "projects/acme-ml/zones/us-central1-b/reservations"


def test_purchases_migrate_from_sentences(tmp_path):
    path = write_blueprint(tmp_path, BLUEPRINT)
    manifest = released.render(path, tmp_path / "deployments") / ".bpgen-manifest.json"
    assert json.loads(manifest.read_bytes())["version"] == 1

    edits = ["march.capacity.total=9", "march.capacity.duration=2d", "now.capacity.total=3"]
    for edit in [*edits, "march.capacity.start=2027-03-02", "now.machine=g2-standard-4"]:
        with pytest.raises(BpgenError, match="cannot be taken back"):
            render(tmp_path, path, f"pools.{edit}")

    render(tmp_path, path)
    assert json.loads(manifest.read_bytes())["purchases"] == {
        f"{ZONE}/march": {
            "type": "calendar",
            "machine": "a4-highgpu-8g",
            "nodes": 8,
            "start": "2027-03-01T07:30:00Z",
            "seconds": 36 * 3600,
        },
        f"{ZONE}/now": {
            "type": "reservation",
            "machine": "g2-standard-8",
            "nodes": 2,
            "start": None,
            "seconds": None,
        },
    }
    render(tmp_path, path)
