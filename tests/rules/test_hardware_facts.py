"""The catalog and its rules against Google's pages. No expectation here comes from the catalog."""

import re
from itertools import product

import pytest

from bpgen import catalog
from bpgen.blueprint import Blueprint
from bpgen.deployment import plan
from bpgen.rules import check
from tests.rig.google.placement import COMPACT_SERIES, WORKLOAD_POLICIES
from tests.support import HEADER

DISTANCES = {"compact": None, "block": "BLOCK", "sub-block": "SUBBLOCK"}
CLUSTERED = ["a4-highgpu-8g", "a3-ultragpu-8g", "a3-megagpu-8g", "a3-highgpu-8g", "h4d-highmem-192"]
CAPACITIES = ["on-demand", "spot", "flex-start", "reservation", "future-reservation", "calendar"]


def planned(orchestrator="vms", zone="us-central1-b", **pool):
    keys = {"orchestrator": orchestrator, "zone": zone, "pools": {"p": {"nodes": 2, **pool}}}
    return plan(Blueprint.model_validate(HEADER | keys))


def groups(deployment):
    return deployment.instance_groups["p"]


def found(deployment, severity="error"):
    return {finding.code: finding for finding in check(deployment) if finding.severity == severity}


def googles_row(machine):
    return next(row for names, row in WORKLOAD_POLICIES.items() if re.fullmatch(names, machine))


@pytest.mark.parametrize("orchestrator", ["gke", "vms"])
@pytest.mark.parametrize("machine", CLUSTERED)
def test_a_block_is_taken_only_as_googles_table_has_it(orchestrator, machine):
    models, limits = googles_row(machine)
    for capacity, word in product(CAPACITIES, ["block", "sub-block"]):
        keys = {"machine": machine, "capacity": capacity, "placement": word}
        model = groups(planned(**keys)).scheduling.provisioning_model
        most = limits.get(DISTANCES[word], 0) if model in models else 0
        assert found(planned(orchestrator, nodes=most + 1, **keys)), (capacity, word)
        assert not (most and found(planned(orchestrator, nodes=most, **keys))), (capacity, word)


@pytest.mark.parametrize("machine", CLUSTERED)
def test_compact_is_a_workload_policy_only_where_google_takes_one(machine):
    for capacity in CAPACITIES:
        deployment = planned(machine=machine, capacity=capacity, placement="compact")
        if not found(deployment):
            takes = groups(deployment).scheduling.provisioning_model in googles_row(machine)[0]
            assert (groups(deployment).policy.kind == "workload") == takes, capacity


SERIES = "e2 n1 n2 n2d n4 n4a n4d t2a t2d c2 c2d c3 c3d c4 c4a c4d c4n m1 m2 m3 m4 m4n".split()  # noqa: SIM905


def take_compact(orchestrator):
    pools = {
        series: {"machine": f"{series}-standard-8", "placement": "compact"} for series in SERIES
    }
    return {series for series, pool in pools.items() if not found(planned(orchestrator, **pool))}


def test_compact_placement_follows_googles_two_lists():
    # kubernetes-engine/docs/how-to/compact-placement, for Standard
    assert take_compact("gke") == {"c2", "c2d", "c3", "c3d", "c4", "c4d", "n2", "n2d"}
    listed = {series for series in SERIES if re.fullmatch(COMPACT_SERIES, f"{series}-standard-8")}
    assert take_compact("vms") == listed - {"c4a"}  # which only the page on Autopilot has


@pytest.mark.parametrize("machine", CLUSTERED)
def test_repairs_are_off_where_the_machines_own_page_says_so(machine):
    assert not groups(planned(machine=machine, capacity="spot")).repairs


@pytest.mark.parametrize(
    ("name", "vcpus", "local_ssds", "arch"),
    [  # compute/docs/disks/local-ssd
        ("c4a-standard-8-lssd", 8, 2, "arm64"),
        ("c4-highmem-32-lssd", 32, 5, "x86_64"),
        ("c4d-standard-384-lssd", 384, 32, "x86_64"),
        ("c3-standard-88-lssd", 88, 16, "x86_64"),
        ("c3d-highmem-16-lssd", 16, 1, "x86_64"),
        ("c4n-highmem-24-lssd", 24, 4, "x86_64"),
        ("m4n-hypermem-16", 16, 0, "x86_64"),
        ("n2-custom-2-20480-ext", 2, 0, "x86_64"),
        ("a3-ultragpu-8g-nolssd", 224, 0, "x86_64"),
        ("tpu7x-standard-1t", 56, 0, "x86_64"),
    ],
)
def test_real_machine_types_are_taken(name, vcpus, local_ssds, arch):
    machine = catalog.find(name)
    assert (machine.vcpus, machine.local_ssds, machine.arch) == (vcpus, local_ssds, arch)
    assert machine.local_ssd_gib == 375 * local_ssds
    assert not found(planned("gke", machine=name, capacity="spot"))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("c3-highmem-8-lssd", "mean `c3-standard-"),
        ("n2-standard-8-lssd", "n2-SHAPE-VCPUS"),
        ("c3-standard-192-metal", "bare-metal"),
        ("z3-highmem-88-highlssd", "C3D, C4"),
    ],
)
def test_an_unknown_cpu_machine_is_not_pointed_to_a_gpu(name, words):
    assert words in found(planned(machine=name))["unknown-machine"].fix


@pytest.mark.parametrize(
    ("machine", "zone", "listed"),
    [  # compute/docs/regions-zones
        ("h4d-standard-192", "us-west4-a", True),
        ("h4d-standard-192", "asia-south1-c", True),
        ("h4d-standard-192", "us-east4-b", False),
        ("h3-standard-88", "northamerica-northeast1-b", True),
        ("h3-standard-88", "us-central1-b", False),
    ],
)
def test_hpc_machines_have_zones(machine, zone, listed):
    assert ("zone-not-listed" in found(planned(zone=zone, machine=machine), "warning")) != listed


@pytest.mark.parametrize(
    ("family", "warns"),
    [
        ("ubuntu-accelerator-2404-amd64-with-nvidia-570", True),
        ("pytorch-2-7-cu128-ubuntu-2204-nvidia-driver-550-v2", True),
        ("training-r535", True),
        ("rocky-linux-9-optimized-gcp-nvidia-580", False),
        ("rocky-linux-9-optimized-gcp-nvidia-latest", False),
        ("cluster-550-nvidia-20250505", False),
    ],
)
def test_a_driver_is_read_from_an_images_name(family, warns):
    image = {"project": "acme-images", "family": family}
    deployment = planned(machine="a4-highgpu-8g", capacity="spot", image=image)
    assert ("image-driver" in found(deployment, "warning")) == warns


def test_only_cpu_machines_are_out_of_place_in_an_ai_zone():
    def warned(machine):
        return "ai-zone" in found(planned(zone="us-south1-ai1b", machine=machine), "warning")

    assert (warned("n2-standard-8"), warned("ct6e-standard-1t")) == (True, False)


def test_a_series_that_needs_hyperdisk_is_refused_another_disk():
    assert "boot-disk-type" in found(planned(machine="n4-standard-8", boot_disk={"type": "pd-ssd"}))
