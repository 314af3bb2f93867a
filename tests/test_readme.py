"""What the README of a deployment folder must tell whoever applies it."""

import pytest

import bpgen
from bpgen.terraform import compose
from bpgen.terraform.readme import readme
from tests.support import write_blueprint

CPU = {"machine": "n2-standard-8", "nodes": 2}
EXISTING = {"existing": {"network": "corp", "subnetwork": "ml"}}


def section(folder, title, **keys):
    deployment = bpgen.load(write_blueprint(folder, {"pools": {"p": CPU}} | keys))
    text = readme(deployment, compose(deployment)).partition(f"\n## {title}\n")[2]
    return " ".join(text.partition("\n## ")[0].split())


@pytest.mark.parametrize(
    ("orchestrator", "storage", "needs_it"),
    [
        ("vms", {"data": {"type": "filestore"}}, "`data`"),
        ("slurm", {"data": {"type": "lustre"}}, "`data` and `home`"),
        ("vms", {"data": {"type": "bucket"}}, None),
    ],
)
def test_an_existing_vpc_needs_private_services_access(orchestrator, storage, needs_it, tmp_path):
    keys = {"orchestrator": orchestrator, "storage": storage}
    text = section(tmp_path, "Before you apply", network=EXISTING, **keys)
    assert ("private services access" in text) == bool(needs_it)
    assert not needs_it or f"private services access, for {needs_it}." in text
    assert "private services access" not in section(tmp_path, "Before you apply", **keys)


@pytest.mark.parametrize("requested", [False, True])
def test_a_reservation_is_billed_after_teardown(requested, tmp_path):
    capacity = {"type": "reservation", "name": "block", "total": 4, "request": requested}
    pools = {name: CPU | {"capacity": capacity} for name in "ab"}
    text = section(tmp_path, "Tear down", pools=pools)
    assert "goes on billing for `block`, used or not, until it ends" in text
    assert ("Keep `reservations/`" in text) == requested
    assert "billing" not in section(tmp_path, "Tear down")
