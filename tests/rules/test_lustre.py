"""Expectations are from kubernetes-engine/docs/concepts/managed-lustre and its how-to."""

import pytest

import bpgen
from bpgen.terraform import compose
from tests.support import write_blueprint

NEW = {"type": "lustre"}
CPU = {"machine": "n2-standard-8", "nodes": 2}
ARM = {"machine": "c4a-standard-8", "nodes": 2}


def existing(name, share):
    return NEW | {"existing": name, "address": "10.9.0.2", "share": share}


def blueprint(folder, storage, pool=CPU, **more):
    return write_blueprint(folder, {"pools": {"p": pool}, "storage": storage, **more})


def codes(path):
    return {d.code for d in bpgen.validate(path)} - {"gke-version-exact"}


@pytest.mark.parametrize("orchestrator", ["gke", "vms", "slurm", "cluster-director"])
def test_a_new_volume_keeps_the_released_name_unless_it_gives_one(orchestrator, tmp_path):
    storage = {"data": NEW, "scratch": NEW | {"share": "fast"}}
    path = blueprint(tmp_path, storage, orchestrator=orchestrator)
    modules = compose(bpgen.load(path)).root.modules
    assert [modules[f"storage_{name}"].inputs["share"] for name in storage] == ["lustre", "fast"]
    assert "lustre-same-name" not in codes(path)
    assert "lustre-same-name" in codes(
        blueprint(tmp_path, {"data": NEW, "scratch": NEW}, orchestrator=orchestrator)
    )


@pytest.mark.parametrize(
    ("storage", "at"),
    [
        ({"a": existing("one", "fs"), "b": existing("two", "fs")}, ["storage.b.share"]),
        ({"a": NEW, "b": existing("two", "lustre")}, ["storage.a.share"]),
        ({"a": existing("one", "fs"), "b": existing("one", "fs")}, []),
    ],
)
def test_existing_instances_count_too(storage, at, tmp_path):
    found = bpgen.validate(blueprint(tmp_path, storage))
    assert [d.path for d in found if d.code == "lustre-same-name"] == at


def test_cluster_director_still_has_no_use_for_an_existing_volumes_share(tmp_path):
    storage = {"a": NEW | {"existing": "one", "share": "fs"}}
    assert "storage-setting" in codes(blueprint(tmp_path, storage, orchestrator="cluster-director"))


@pytest.mark.parametrize(
    ("pool", "version", "expected"),
    [
        (CPU, "1.33.2-gke.1111000", {"gke-version-too-old"}),
        (CPU, "1.33.2-gke.4780000", set()),
        (ARM, "1.34.1-gke.2000000", {"lustre-driver"}),
        (ARM, "1.34.1-gke.2541000", set()),
        (ARM, None, set()),
        (CPU | {"image": "ubuntu"}, "1.35", {"lustre-driver"}),
        (CPU | {"image": "ubuntu"}, "1.36.0-gke.3302001", set()),
        (CPU | {"image": {"project": "acme-images", "name": "cos-1"}}, "1.36", {"lustre-driver"}),
    ],
)
def test_the_driver_needs_a_recent_stock_node(pool, version, expected, tmp_path):
    found = codes(blueprint(tmp_path, {"data": NEW}, pool, gke={"version": version}))
    assert found & {"gke-version-too-old", "lustre-driver"} == expected
