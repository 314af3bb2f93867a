"""Where the rails of a Shared VPC's nodes are built, and who may use them."""

import pytest

import bpgen
from tests.support import plan, write_blueprint

HOST = {"project": "acme-host", "network": "corp", "subnetwork": "ml"}
MEGA = {"p": {"machine": "a3-megagpu-8g", "nodes": 2, "capacity": "spot"}}


def rails(folder, orchestrator, **more):
    existing = HOST | ({"pods_range": "pods"} if orchestrator.startswith("gke") else {})
    blueprint = {"orchestrator": orchestrator, "pools": MEGA, "network": {"existing": existing}}
    return bpgen.load(write_blueprint(folder, blueprint | more)).network.fabric_vpcs


# "Set up multi-network support for Pods" for GKE, and "Multiple network interfaces" for VMs.
@pytest.mark.parametrize(
    ("orchestrator", "project"),
    [
        ("gke", "acme-host"),
        ("gke-autopilot", "acme-host"),
        ("vms", "acme-ml"),
        ("slurm", "acme-ml"),
    ],
)
def test_only_gke_needs_them_in_the_host_project(orchestrator, project, tmp_path):
    assert [vpc.project for vpc in rails(tmp_path, orchestrator)] == [project] * 8


def test_two_service_projects_can_use_one_deployment_name(tmp_path):
    ours, theirs = (rails(tmp_path, "gke", project=name) for name in ("acme-ml", "acme-research"))
    assert {vpc.name for vpc in ours}.isdisjoint(vpc.name for vpc in theirs)


@pytest.mark.slow
def test_a_first_plan_reads_nothing_and_shares_googles_own_subnet_too(tmp_path):
    pools = {"p": {"machine": "a4x-maxgpu-4g-metal", "nodes": 18, "capacity": "reservation"}}
    planned = plan(tmp_path, {"pools": pools, "network": {"existing": HOST | {"pods_range": "p"}}})

    node_pool = planned.named("google_container_node_pool")["p-0"]
    used = {
        n["subnetwork"] for n in node_pool["network_config"][0]["additional_node_network_configs"]
    }
    grants = [c for c in planned.changes if c["type"] == "google_compute_subnetwork_iam_member"]
    assert sorted(c["index"].partition("/")[0] for c in grants) == sorted([*used, *used])
    assert {(c["change"]["after"]["project"], c["change"]["after"]["role"]) for c in grants} == {
        ("acme-host", "roles/compute.networkUser")
    }
    profiles = [vpc["network_profile"] for vpc in planned.all("google_compute_network")]
    assert "/projects/acme-host/" in next(filter(None, profiles))
