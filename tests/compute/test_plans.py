"""Real plans of `vms` and `slurm`, and the real linters on what they write."""

import json
import subprocess

import pytest

from tests.rig import tools
from tests.rig.terraform import Terraform, offline_environment
from tests.support import CASES, load_yaml, render

pytestmark = pytest.mark.slow

TEMPLATE = "google_compute_region_instance_template"
GROUP = "google_compute_instance_group_manager"
REQUEST = "google_compute_resize_request"
POLICY = "google_compute_resource_policy"

ROCKY = load_yaml((CASES / "rocky-vms.yaml").read_text())
POOLS = load_yaml("""
    racks:
      machine: a4x-highgpu-4g
      nodes: 36
      capacity: {type: reservation, name: gb200, project: acme-owner, block: b, sub_block: [x, y]}
    metal: {machine: a4x-maxgpu-4g-metal, nodes: 18, capacity: {type: reservation, name: gb300}}
    flex: {machine: a4-highgpu-8g, nodes: 6, capacity: {type: flex-start, duration: 2d, run: b}}
    near: {machine: a4-highgpu-8g, nodes: 4, capacity: spot, placement: sub-block}
    later: {machine: a3-ultragpu-8g, nodes: 4, capacity: {type: calendar, name: c, active: false}}
    plain: {machine: a3-megagpu-8g, nodes: 2, capacity: {type: reservation, name: h100}}
    demand: {machine: a3-megagpu-8g, nodes: 2}
    named:
      machine: g2-standard-8
      nodes: 1
      placement: {policy: ours}
      image: {project: acme-images, name: l4-v7}
      boot_disk: {type: pd-ssd, size_gb: 500}
      labels: {team: vision}
    hpc: {machine: h4d-standard-192, nodes: 2}
    arm: {machine: c4a-standard-8, nodes: 1, image: ubuntu-22.04}
    v5p-one: {machine: ct5p-hightpu-4t, topology: 2x2x1, slices: 3, capacity: spot}
    v5p: {machine: ct5p-hightpu-4t, topology: 2x2x2, capacity: spot}
    v6e-one: {machine: ct6e-standard-8t, capacity: flex-start}
    v6e: {machine: ct6e-standard-4t, topology: 2x4, capacity: flex-start}
    v7-one: {machine: tpu7x-standard-4t, topology: 2x2x1}
    v7: {machine: tpu7x-standard-4t, topology: 2x2x4}
""")


@pytest.fixture(scope="module")
def vms_folder(tmp_path_factory):
    return render(tmp_path_factory.mktemp("vms"), {**ROCKY, "pools": ROCKY["pools"] | POOLS})


@pytest.fixture(scope="module")
def vms(vms_folder):
    return Terraform(vms_folder).init().plan()


@pytest.fixture(scope="module")
def slurm_folder(tmp_path_factory):
    return render(tmp_path_factory.mktemp("slurm"), CASES / "a3u-slurm.yaml")


@pytest.fixture(scope="module")
def slurm(slurm_folder):
    return Terraform(slurm_folder).init().plan()


def nic_types(template):
    return [nic["nic_type"] for nic in template["network_interface"]]


def image(plan, group):
    return plan.one(TEMPLATE, f"pool_{group}")["disk"][0]["source_image"]


def test_the_rocky_case(vms):
    template = vms.one(TEMPLATE, "pool_dev")
    assert vms.one(GROUP, "pool_dev")["target_size"] == 2
    assert nic_types(template) == ["GVNIC"] * 5
    assert image(vms, "dev") == (
        "projects/rocky-linux-accelerator-cloud/global/images/family/"
        "rocky-linux-9-optimized-gcp-nvidia-580"
    )
    assert template["metadata"]["bpgen-user-script"] == ROCKY["pools"]["dev"]["startup_script"]


@pytest.mark.parametrize(
    ("group", "model", "action", "restarts", "on_failure", "size"),
    [
        ("dev", "SPOT", "STOP", False, "DO_NOTHING", 2),
        ("near", "SPOT", "STOP", False, "DO_NOTHING", 4),
        ("racks-1", "RESERVATION_BOUND", "DELETE", True, "REPAIR", 18),
        ("later", "RESERVATION_BOUND", "DELETE", True, "DO_NOTHING", 0),
        ("plain", "STANDARD", None, True, "DO_NOTHING", 2),
        ("hpc", "STANDARD", None, True, "DO_NOTHING", 2),
        ("flex", "FLEX_START", "DELETE", False, "DO_NOTHING", None),
        ("v6e-one", "FLEX_START", "DELETE", False, "DO_NOTHING", 1),
        ("v6e-0", "FLEX_START", "DELETE", True, "DO_NOTHING", 2),
        ("v5p-0", "SPOT", "STOP", False, "DO_NOTHING", 2),
    ],
)
def test_scheduling_follows_capacity(vms, group, model, action, restarts, on_failure, size):
    (scheduling,) = vms.one(TEMPLATE, f"pool_{group}")["scheduling"]
    manager = vms.one(GROUP, f"pool_{group}")
    assert scheduling["provisioning_model"] == model
    assert scheduling["preemptible"] == (model == "SPOT")
    assert scheduling["instance_termination_action"] == action
    assert scheduling["automatic_restart"] == restarts
    assert scheduling["on_host_maintenance"] == "TERMINATE"
    assert bool(scheduling["max_run_duration"]) == (model == "FLEX_START")
    assert manager["instance_lifecycle_policy"][0]["default_action_on_failure"] == on_failure
    assert manager.get("target_size") == size


def test_only_flex_start_gpus_ask_by_resize_request(vms):
    request = vms.one(REQUEST)
    assert (request["name"], request["resize_by"]) == ("run-b", 6)
    assert request["instance_group_manager"] == vms.one(GROUP, "pool_flex")["name"]
    assert request["requested_run_duration"][0]["seconds"] == "172800"


def test_each_rack_takes_its_own_sub_block_under_one_policy(vms):
    for rack, sub_block in enumerate("xy"):
        (affinity,) = vms.one(TEMPLATE, f"pool_racks-{rack}")["reservation_affinity"]
        assert affinity["specific_reservation"][0]["values"] == [
            "projects/acme-owner/reservations/gb200/reservationBlocks/b"
            f"/reservationSubBlocks/{sub_block}"
        ]
    assert vms.one(POLICY, "policy_racks")["workload_policy"][0]["accelerator_topology"] == "1x72"
    assert image(vms, "racks-0").endswith("ubuntu-accelerator-2404-arm64-with-nvidia-580")
    assert vms.one(TEMPLATE, "pool_flex")["reservation_affinity"][0]["type"] == "NO_RESERVATION"


def test_nics_are_in_order_on_subnets_that_exist(vms):
    assert nic_types(vms.one(TEMPLATE, "pool_racks-0")) == ["GVNIC"] * 2 + ["MRDMA"] * 4
    assert nic_types(vms.one(TEMPLATE, "pool_hpc")) == ["GVNIC", "IRDMA"]
    metal = vms.one(TEMPLATE, "pool_metal-0")["network_interface"]
    expected = [("IDPF", "IPV4_IPV6")] * 2 + [("MRDMA", "IPV6_ONLY")] * 8
    assert [(nic["nic_type"], nic["stack_type"]) for nic in metal] == expected
    rails = vms.one(TEMPLATE, "pool_near")["network_interface"][1:]
    names = {nic["subnetwork"].rpartition("/")[2] for nic in rails}
    assert len(names) == 9
    assert names <= vms.named("google_compute_subnetwork").keys()


def test_the_kind_of_policy_follows_machine_and_capacity(vms):
    (near,) = vms.one(POLICY, "policy_near")["workload_policy"]
    assert near["max_topology_distance"] == "SUBBLOCK"
    (demand,) = vms.one(POLICY, "policy_demand")["group_placement_policy"]
    assert demand["collocation"] == "COLLOCATED"
    assert vms.one(GROUP, "pool_demand")["resource_policies"] == []
    assert vms.all(POLICY, "policy_plain") == vms.all(POLICY, "policy_flex") == []


def test_a_pools_own_settings_reach_its_template(vms):
    template = vms.one(TEMPLATE, "pool_named")
    assert template["resource_policies"][0].endswith("/us-central1/resourcePolicies/ours")
    assert image(vms, "named") == "projects/acme-images/global/images/l4-v7"
    assert [template["disk"][0][key] for key in ("disk_type", "disk_size_gb")] == ["pd-ssd", 500]
    labels = {"team": "vision", "bpgen-deployment": "lab", "bpgen-pool": "named"}
    assert template["labels"] == labels
    assert image(vms, "arm").endswith("/ubuntu-2204-lts-arm64")
    assert vms.one(TEMPLATE, "pool_arm")["disk"][0]["disk_type"] == "hyperdisk-balanced"


@pytest.mark.parametrize(
    ("pool", "single_hosts", "topology", "hosts", "family"),
    [
        ("v5p", 3, "2x2x2", 2, "ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e"),
        ("v6e", 1, "2x4", 2, "ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e"),
        ("v7", 1, "2x2x4", 4, "ubuntu-accel-2404-amd64-tpu-tpu7x"),
    ],
)
def test_both_sides_of_the_single_host_boundary(vms, pool, single_hosts, topology, hosts, family):
    single, multi = vms.one(GROUP, f"pool_{pool}-one"), vms.one(GROUP, f"pool_{pool}-0")
    assert (single["target_size"], single["resource_policies"]) == (single_hosts, [])
    assert not single.get("target_size_policy")
    assert (multi["target_size"], multi["target_size_policy"]) == (hosts, [{"mode": "BULK"}])
    assert len(multi["resource_policies"]) == 1
    (policy,) = vms.one(POLICY, f"policy_{pool}")["workload_policy"]
    assert policy["accelerator_topology"] == topology
    assert image(vms, f"{pool}-one") == image(vms, f"{pool}-0")
    assert image(vms, f"{pool}-0").endswith(family)


def test_every_group_is_private_and_never_rolls_by_itself(vms):
    for template in vms.all(TEMPLATE):
        assert not any(nic["access_config"] for nic in template["network_interface"])
        assert template["metadata"]["enable-oslogin"] == "TRUE"
    assert {group["update_policy"][0]["type"] for group in vms.all(GROUP)} == {"OPPORTUNISTIC"}


def test_the_a3_ultra_case(slurm):
    template = slurm.one(TEMPLATE)
    assert slurm.one(GROUP)["target_size"] == 16
    assert nic_types(template) == ["GVNIC"] * 2 + ["MRDMA"] * 8
    assert template["scheduling"][0]["provisioning_model"] == "RESERVATION_BOUND"
    assert template["scheduling"][0]["on_host_maintenance"] == "TERMINATE"
    assert image(slurm, "train").endswith("aci-gpu-u2404-slurm-2511-cuda-130-nvidia-580-amd64")
    assert slurm.one("google_filestore_instance", "storage_home")["tier"] == "ZONAL"

    controller = slurm.one("google_compute_instance", "controller")
    for machine in (template, controller, slurm.one("google_compute_instance", "login_0")):
        assert not any(nic["access_config"] for nic in machine["network_interface"])
    assert controller["attached_disk"][0]["device_name"] == "slurm-state"
    assert controller["deletion_protection"]
    assert slurm.one("google_compute_disk")["deletion_policy"] == "PREVENT"


def test_the_key_is_in_no_plan(slurm):
    version = slurm.one("google_secret_manager_secret_version")
    assert (version["secret_data"], version["secret_data_wo"]) == (None, None)
    assert version["secret_data_wo_version"] == 1
    assert "random_password" not in json.dumps(slurm.json["planned_values"])
    reader = slurm.one("google_secret_manager_secret_iam_member")
    assert reader["role"] == "roles/secretmanager.secretAccessor"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    systems = {"racks": "ubuntu-24.04", "near": "rocky-9", "flex": "rocky-8", "named": "ubuntu"}
    pools = {name: POOLS[name] | {"image": word} for name, word in systems.items()}
    pools |= {name: POOLS[name] for name in ("plain", "hpc")}
    pools["high"] = {"machine": "a3-highgpu-8g", "nodes": 2, "capacity": "spot"}
    return render(tmp_path_factory.mktemp("built"), {"orchestrator": "slurm", "pools": pools})


def test_every_generated_script_passes_shellcheck(vms_folder, built):
    scripts = [*vms_folder.rglob("*.sh"), *built.rglob("*.sh"), *built.rglob("*.sbatch")]
    assert len(scripts) == 20
    result = subprocess.run([tools.program("shellcheck"), *scripts], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("check", [("validate", "-syntax-only"), ("fmt", "-check", "-diff")])
def test_packer_accepts_the_template(built, check):
    command = [tools.program("packer"), *check, built / "image"]
    result = subprocess.run(command, env=offline_environment(), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
