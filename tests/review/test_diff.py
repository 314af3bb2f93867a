"""`bpgen diff`: what it says beyond the levels, which test_agreement_*.py check against plans."""

import subprocess
import sys

import pytest

from tests.review.agreement import by_subject, edited, report
from tests.review.support import levels
from tests.support import REPOSITORY, cli, write_blueprint

TEXT = """\
pools:
  eval:
    machine: a3-highgpu-2g
    nodes: 2
    capacity: spot
  train:
    machine: a4-highgpu-8g
    nodes: 32
    capacity:
      type: reservation
      name: b200
storage:
  data: {type: bucket}
"""
GPU = {"machine": "a3-highgpu-2g", "nodes": 2, "capacity": "spot"}
SMALL = {"pools": {"main": GPU}}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def diff(old, new):
    new = edited(old, new) if isinstance(new, dict) else new
    return report(
        "diff", write_blueprint(".", old, "old.yaml"), write_blueprint(".", new, "new.yaml")
    )


def sources(report):
    return {c["subject"]: (c["source"]["file"], c["source"]["line"]) for c in report["changes"]}


def test_each_change_names_its_own_line():
    new = TEXT.replace("nodes: 2", "nodes: 3").replace("b200", "b300").replace("32", "40")
    predicted = diff(TEXT, new.replace("  data: {type: bucket}\n", "labels: {a: b}\n"))
    assert sources(predicted) == {
        "storage data": ("old.yaml", 17),
        "pool train": ("new.yaml", 15),
        "access to data": ("old.yaml", 17),
        "pool eval": ("new.yaml", 8),
        "cluster": ("new.yaml", 17),
        "services": ("old.yaml", 17),
        "release job-account": ("old.yaml", 17),
    }
    assert predicted["changes"][0]["source"]["removed"]
    assert "protected" in predicted["changes"][0]["blocked"]


def test_what_does_not_reach_the_cloud_is_no_change():
    new = "description: New words\n" + TEXT.replace("nodes: 32", "accelerators: 256")
    assert diff(TEXT, new)["impact"] == "none"


def test_a_restart_says_how_long_it_takes():
    old = {"pools": {"main": {**GPU, "nodes": 128}}}
    (change,) = diff(old, {"pools": {"main": {"boot_disk": {"size_gb": 300}}}})["changes"]
    assert "roughly 19 hours" in change["advice"][0]
    assert "add a pool" in change["advice"][1]


def test_a_restart_outranks_the_growth_beside_it():
    edit = {"nodes": 4, "boot_disk": {"size_gb": 300}}
    (change,) = diff(SMALL, {"pools": {"main": edit}})["changes"]
    assert (change["impact"], change["nodes"], change["after"]["nodes"]) == ("restart", 2, 4)


def test_a_rename_is_recognised():
    predicted = diff(SMALL, {"pools": {"main": None, "prod": GPU}})
    assert levels(predicted) == [("destroy", "pool main"), ("grow", "pool prod")]
    assert "renaming a pool replaces it" in predicted["changes"][0]["advice"][0]


def test_moving_onto_racks_replaces_the_pool():
    racks = {
        "machine": "a4x-highgpu-4g",
        "nodes": 36,
        "capacity": {"type": "reservation", "name": "r"},
    }
    assert diff(SMALL, {"pools": {"main": racks}})["verdict"] == (
        "replaces pool main: 2 nodes, 4 GPUs, because its machine type changed"
    )


def test_a_reservation_is_a_purchase():
    request = {"type": "reservation", "name": "r", "request": True, "total": 4}
    bought = {"pools": {"main": {**GPU, "machine": "a3-highgpu-8g", "capacity": request}}}
    subject = "reservation r in us-central1-b"
    more = by_subject(diff(bought, {"pools": {"main": {"capacity": {"total": 6}}}}))[subject]
    assert (more["impact"], more["nodes"], more["accelerators"]) == ("grow", 2, 16)
    gone = diff(bought, {"pools": {"main": {"capacity": "spot"}}})
    assert levels(gone)[0] == ("data-loss", subject)


def test_moving_the_state_says_to_migrate_it():
    (change,) = diff(SMALL, {"terraform": {"state": {"bucket": "acme-state"}}})["changes"]
    assert "-migrate-state" in change["advice"][0]


@pytest.mark.parametrize(
    ("settings", "level"),
    [
        ({"orchestrator": "gke-autopilot"}, "grow"),
        ({"orchestrator": "vertex"}, "grow"),
        (
            {"orchestrator": "vertex", "vertex": {"model": "acme/model", "accept_eula": True}},
            "destroy",
        ),
    ],
)
def test_resizing_a_managed_pool(settings, level):
    predicted = diff({**SMALL, **settings}, {"pools": {"main": {"nodes": 4}}})
    change = by_subject(predicted)["pool main"]
    assert (predicted["impact"], change["impact"], change["accelerators"]) == (level, level, 4)


@pytest.mark.parametrize("edit", [{"inputs": {"enabled": False}}, {"version": "2.0.0"}, None])
def test_someone_elses_module_could_hold_anything(edit):
    old = {
        **SMALL,
        "terraform": {"modules": {"x": {"source": "acme/x/google", "version": "1.0.0"}}},
    }
    predicted = diff(old, {"terraform": {"modules": {"x": edit}}})
    assert levels(predicted) == [("data-loss", "module.custom_x")]


@pytest.mark.parametrize("broken", ["old.yaml", "new.yaml"])
def test_a_wrong_blueprint_is_bad_input(broken):
    diff(SMALL, {})
    write_blueprint(".", "pools: 7", broken)
    result = cli("diff", "old.yaml", "new.yaml")
    assert (result.exit_code, f"{broken}:5" in result.stderr) == (1, True)


def test_it_needs_neither_node_nor_terraform():
    diff(SMALL, {"pools": {"main": {"nodes": 1}}})
    command = [sys.executable, "-m", "bpgen", "diff", "old.yaml", "new.yaml", "--fail-on", "shrink"]
    bare = {"PATH": "", "JSII_NODE": "node", "PYTHONPATH": str(REPOSITORY / "generator")}
    result = subprocess.run(command, env=bare, capture_output=True, text=True)
    assert (result.returncode, result.stdout[:7]) == (3, "SHRINK:")
