"""`bpgen diff` on edits that change which state a deployment is applied to."""

import pytest

from tests.review.agreement import report
from tests.support import cli, write_blueprint

GPU = {"machine": "a3-highgpu-2g", "nodes": 2, "capacity": "spot"}
DATA = {"storage": {"data": {"type": "bucket"}}}


def cluster(name, prefix=None, bucket="acme-state", **more):
    state = {"bucket": bucket} | ({"prefix": prefix} if prefix else {})
    stated = {"terraform": {"state": state}} if bucket else {}
    return {"name": name, "pools": {"main": GPU}, **stated, **more}


@pytest.fixture
def folders(tmp_path):
    def write(old, new):
        for side, files in (("old", old), ("new", new)):
            for file, blueprint in files.items():
                write_blueprint(tmp_path / side, blueprint, f"{file}.yaml")
        return tmp_path / "old", tmp_path / "new"

    return write


def changes(paths):
    return {f"{c['deployment']}/{c['subject']}": c for c in report("diff", *paths)["changes"]}


def test_a_swap_has_the_level_of_what_each_state_holds(folders):
    old = {"a": cluster("vision", "one", **DATA), "b": cluster("speech", "two")}
    new = {"a": cluster("vision", "two", **DATA), "b": cluster("speech", "one")}
    found = changes(folders(old, new))
    vision, speech = found["vision/resources"], found["speech/resources"]
    assert (vision["impact"], speech["impact"]) == ("data-loss", "destroy")
    assert (vision["nodes"], vision["accelerators"]) == (2, 4)
    assert vision["cause"] == "speech takes over its state"
    assert vision["details"] == ["state: gs://acme-state/one"]
    assert vision["source"]["path"] == "terraform.state.prefix"
    assert vision["source"]["file"].endswith("b.yaml")


@pytest.mark.parametrize("prefix", ["bpgen/acme-ml/vision", "bpgen//acme-ml/vision/"])
def test_a_new_deployment_takes_the_state_that_another_leaves(folders, prefix):
    old = {"a": cluster("vision")}
    new = {"a": cluster("vision", "elsewhere"), "b": cluster("speech", prefix)}
    assert changes(folders(old, new))["vision/resources"]["impact"] == "destroy"


def test_taking_the_state_of_a_purchase_loses_it(folders):
    request = {"type": "reservation", "name": "r", "request": True, "total": 2}
    bought = {"pools": {"main": {"machine": "a3-highgpu-8g", "nodes": 2, "capacity": request}}}
    old = {"a": cluster("vision", "one", **bought), "b": cluster("speech", "two")}
    new = {"a": cluster("vision", "new", **bought), "b": cluster("speech", "one/reservations")}
    assert changes(folders(old, new))["vision/resources"]["impact"] == "data-loss"


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ({"bucket": None}, {"prefix": "p"}, "a local file -> gs://acme-state/p"),
        ({"prefix": "p"}, {"bucket": None}, "gs://acme-state/p -> a local file"),
        ({"prefix": "p"}, {"prefix": "q"}, "gs://acme-state/p -> gs://acme-state/q"),
        ({"prefix": "p"}, {"prefix": "p", "bucket": "other"}, "gs://acme-state/p -> gs://other/p"),
    ],
)
def test_moved_state_must_be_migrated(folders, old, new, shown):
    paths = folders({"a": cluster("vision", **old)}, {"a": cluster("vision", **new)})
    (change,) = changes(paths).values()
    assert change["details"] == [f"state: {shown}"]
    assert "must be migrated" in change["advice"][0]
    assert "`terraform init -migrate-state`" in change["advice"][0]


def test_a_new_name_on_the_same_state_replaces_the_cluster(folders):
    paths = folders({"a": cluster("vision", "team")}, {"a": cluster("sight", "team")})
    found = changes(paths)
    assert found["vision/resources"]["cause"] == "sight takes over its state"
    assert found["sight/cluster"]["impact"] == "destroy"
    assert "runs until" not in cli("diff", *paths).stdout


@pytest.mark.parametrize("bucket", [None, "acme-state"])
def test_a_new_name_with_a_new_state_builds_a_second_cluster(folders, bucket):
    old, new = (cluster(name, bucket=bucket, **DATA) for name in ("vision", "sight"))
    paths = folders({"a": old}, {"a": new})
    left, *added = changes(paths).values()
    assert (left["deployment"], left["impact"], left["nodes"]) == ("vision", "destroy", 2)
    assert "builds a second" in left["advice"][0]
    assert left["source"]["path"] == "name"
    assert {(change["deployment"], change["cause"]) for change in added} == {("sight", "it is new")}
    assert cli("diff", *paths, "--fail-on", "restart").exit_code == 3
    assert cli("diff", *paths, "--fail-on", "restart", "--acknowledge", "resources").exit_code == 0
