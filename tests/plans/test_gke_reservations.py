"""Reservations that are not simply named: any that matches, periodic ones, and several."""

import pytest

import bpgen
from bpgen.terraform import compose
from tests.gke.support import build
from tests.rig import tools
from tests.rig.terraform import Terraform
from tests.support import plan, render, write_blueprint

ANY = {"machine": "a3-megagpu-8g", "nodes": 2, "capacity": {"type": "on-demand"}}
ANY["capacity"]["any_reservation"] = True
NAMED = {"machine": "a3-megagpu-8g", "nodes": 2, "capacity": {"type": "reservation", "name": "r"}}
PERIODIC = NAMED | {"capacity": NAMED["capacity"] | {"maintenance_interval": "periodic"}}


def beta_stand_in(folder):
    """conda-forge has no `google-beta`. The `google` provider has the same block in its schema."""
    plugins = tools.kit("terraform") / "plugins"
    (program,) = plugins.glob("registry.terraform.io/hashicorp/google/*/*/terraform-provider-*")
    copy = folder / str(program.relative_to(plugins)).replace("google", "google-beta")
    copy.parent.mkdir(parents=True)
    copy.symlink_to(program.resolve())
    return f"-plugin-dir={folder}"


@pytest.mark.slow
def test_on_gke(tmp_path):
    folder = render(tmp_path, {"pools": {"any": ANY, "periodic": PERIODIC, "named": NAMED}})
    planned = Terraform(folder).init(beta_stand_in(tmp_path / "plugins")).plan()
    pools = planned.named("google_container_node_pool")

    (affinity,) = pools["any"]["node_config"][0]["reservation_affinity"]
    assert affinity["consume_reservation_type"] == "ANY_RESERVATION"
    assert pools["any"]["placement_policy"] == []  # which would match no such reservation

    intervals = {name: p["node_config"][0]["host_maintenance_policy"] for name, p in pools.items()}
    assert intervals["periodic"] == [{"maintenance_interval": "PERIODIC"}]
    assert intervals["named"] == []
    by_beta = [c["address"] for c in planned.changes if c["provider_name"].endswith("google-beta")]
    assert by_beta == ["module.pool_periodic.google_container_node_pool.this"]


@pytest.mark.slow
def test_any_reservation_on_compute_engine(tmp_path):
    planned = plan(tmp_path, {"orchestrator": "vms", "pools": {"any": ANY}})
    template = planned.one("google_compute_region_instance_template")
    assert template["reservation_affinity"][0]["type"] == "ANY_RESERVATION"
    assert planned.all("google_compute_resource_policy") == []


def test_any_reservation_on_autopilot():
    built = build(orchestrator="gke-autopilot", pools={"any": ANY})
    (priority,) = built.one("ComputeClass")["spec"]["priorities"]
    assert priority["reservations"] == {"affinity": "AnyBestEffort"}


def test_only_a_periodic_pool_brings_in_the_beta_provider(tmp_path):
    folder = compose(bpgen.load(write_blueprint(tmp_path, {"pools": {"p": NAMED}})))
    assert "google-beta" not in folder.root.providers


@pytest.mark.parametrize(
    ("capacity", "path"),
    [
        ("{type: reservation, name: [a, b]}", "pools.p.capacity.name"),
        ("[{type: reservation, name: a}, {type: reservation, name: b}]", "pools.p.capacity"),
    ],
)
def test_several_reservations_need_several_pools(capacity, path, tmp_path):
    text = f"pools:\n  p: {{machine: a4-highgpu-8g, nodes: 2, capacity: {capacity}}}\n"
    (found,) = bpgen.validate(write_blueprint(tmp_path, text))
    assert (found.path, "a pool for each" in found.fix) == (path, True)
