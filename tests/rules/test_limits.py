"""Rules at their edges: the last value that fails, and a fix that works."""

import re

import pytest

import bpgen
from tests.support import write_blueprint

A4X = {"machine": "a4x-highgpu-4g", "nodes": 18, "capacity": {"type": "reservation", "name": "r"}}


def errors(folder, *overrides, **keys):
    found = bpgen.validate(write_blueprint(folder, keys), overrides=overrides)
    return [diagnostic for diagnostic in found if diagnostic.severity == "error"]


# Google's requirements for A4X: 1.33.4-gke.1036000 or later, or for 1.32, 1.32.8-gke.1108000.
@pytest.mark.parametrize(
    ("version", "is_too_old"),
    [
        ("1.32.8-gke.1107999", True),
        ("1.32.8-gke.1108000", False),
        ("1.33.4-gke.1035999", True),
        ("1.33.4-gke.1036000", False),
        ("1.33.4-gke.999000", True),
        ("1.33.3", True),
        ("1.33.4", False),
        ("1.33.10", False),
        ("1.31", True),
        ("1.32", False),
    ],
)
def test_a_gke_version_at_its_floor_is_enough(version, is_too_old, tmp_path):
    found = errors(tmp_path, zone="us-central1-a", gke={"version": version}, pools={"p": A4X})
    assert ("gke-version-too-old" in [error.code for error in found]) == is_too_old


@pytest.mark.parametrize("orchestrator", ["gke", "vms"])
@pytest.mark.parametrize(
    ("avoid", "nodes", "says"),
    [
        (["10.0.0.0/8"], 2, "covers all of 10.0.0.0/8"),
        (["10.0.0.0/9", "10.128.0.0/9"], 900, "covers all of 10.0.0.0/8"),
        (["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"], 64, "covers all of 10.0.0.0/8"),
        ([f"10.{n}.0.0/16" for n in range(1, 256)], 4100, "once `network.avoid` and reserved"),
    ],
)
def test_the_range_offered_for_an_avoided_one_works(orchestrator, avoid, nodes, says, tmp_path):
    pools = {name: {"machine": "n2-standard-8", "nodes": nodes // 5 + 1} for name in "abcde"}
    keys = {"orchestrator": orchestrator, "network": {"avoid": avoid}, "pools": pools}
    if orchestrator == "gke":
        keys["gke"] = {"max_pods_per_node": 32}
    (error,) = errors(tmp_path, **keys)
    assert (says in error.message, error.fix.startswith("set `network.cidr` to ")) == (True, True)

    settings = [f"{key}={value}" for key, value in re.findall(r"`(\S+)` to (\S+)", error.fix)]
    assert errors(tmp_path, *settings, **keys) == []


def test_avoiding_every_private_range_says_so(tmp_path):
    pools = {"p": {"machine": "n2-standard-8", "nodes": 2}}
    (error,) = errors(tmp_path, network={"avoid": ["0.0.0.0/0"]}, pools=pools)
    assert error.fix == "leave a private range out of `network.avoid`"
