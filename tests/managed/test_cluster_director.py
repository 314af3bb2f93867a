import re
from ipaddress import ip_network

import pytest

import bpgen
from bpgen.terraform.build import compose
from tests.support import CASES, plan, write_blueprint

CLUSTER = "google_hypercomputecluster_cluster"
KEPT_BY_THE_SERVICE = ["10.0.0.0/17", "10.20.1.0/28", "192.168.64.0/18", "192.168.128.0/18"]
SCRIPT = '#!/bin/bash\necho "${HOME}" %{ if } $${x} \\n\n'

EVERYTHING = {
    "orchestrator": "cluster-director",
    "labels": {"team": "research"},
    "deletion_protection": False,
    "network": {"existing": {"network": "corp", "subnetwork": "hpc", "project": "acme-host"}},
    "pools": {
        "racks": {
            "machine": "a4x-highgpu-4g",
            "min_nodes": 18,
            "max_nodes": 54,
            "capacity": {"type": "reservation", "name": "gb200", "project": "acme-owner"},
        },
        "later": {
            "machine": "a4-highgpu-8g",
            "nodes": 4,
            "capacity": {"type": "calendar", "name": "june", "active": False},
        },
        "flex": {
            "machine": "a3-ultragpu-8g",
            "max_nodes": 6,
            "capacity": {"type": "flex-start", "duration": "2d"},
        },
        "a-very-long-name-of-pool": {
            "machine": "a3-megagpu-8g",
            "accelerators": 16,
            "capacity": "spot",
            "boot_disk": {"type": "pd-ssd", "size_gb": 500},
        },
        "cpu": {
            "machine": "n2-highmem-16",
            "nodes": 3,
            "labels": {"use": "prep"},
            "startup_script": SCRIPT,
        },
    },
    "storage": {
        "users": {"type": "lustre", "mount": "/home", "existing": "shared"},
        "data": {"type": "bucket", "existing": "gs://acme-data"},
        "tools": {"type": "filestore", "existing": "tools"},
    },
    "slurm": {
        "login": {"nodes": 2, "machine": "c4a-standard-8"},
        "default_partition": "racks",
        "prolog": SCRIPT,
        "epilog": "true\n",
    },
}


def slurm_of(planned):
    return planned.one(CLUSTER)["orchestrator"][0]["slurm"][0]


def configs(resources):
    """The one kind of config that each resource sets, by ID."""
    return {
        each["id"]: next((kind, found[0]) for kind, found in each["config"][0].items() if found)
        for each in resources
    }


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return plan(tmp_path_factory.mktemp("case"), CASES / "a4-cluster-director.yaml")


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    return plan(tmp_path_factory.mktemp("everything"), EVERYTHING)


@pytest.fixture(scope="module")
def pools(everything):
    """Each partition's node set, with its compute resource."""
    slurm, compute = slurm_of(everything), configs(everything.one(CLUSTER)["compute_resources"])
    sets = {s["id"]: s | {"compute": compute[s["compute_id"]]} for s in slurm["node_sets"]}
    return {p["id"]: sets[only] for p in slurm["partitions"] for (only,) in [p["node_set_ids"]]}


@pytest.mark.slow
def test_one_protected_cluster_whose_id_fits(case):
    cluster = case.one(CLUSTER)
    assert re.fullmatch(r"[a-z][a-z0-9]{0,9}", cluster["cluster_id"])
    assert (cluster["location"], cluster["deletion_policy"]) == ("us-central1", "PREVENT")
    reservation = "projects/acme-ml/zones/us-central1-b/reservations/march-run"
    assert list(configs(cluster["compute_resources"]).values()) == [
        ("new_reserved_instances", {"reservation": reservation})
    ]
    (node_set,) = slurm_of(case)["node_sets"]
    assert (node_set["static_node_count"], node_set["max_dynamic_node_count"]) == ("8", None)


@pytest.mark.slow
def test_one_vpc_clear_of_the_services_ranges(case):
    assert case.one("google_compute_network")["network_profile"] is None
    subnet = case.one("google_compute_subnetwork")
    assert subnet["private_ip_google_access"]
    cidr = ip_network(subnet["ip_cidr_range"])
    assert not any(cidr.overlaps(ip_network(kept)) for kept in KEPT_BY_THE_SERVICE)
    probes = case.one("google_compute_firewall", "cluster")
    assert probes["allow"] == [{"protocol": "tcp", "ports": ["8319"]}]
    assert sorted(probes["source_ranges"]) == ["130.211.0.0/22", "35.191.0.0/16"]


@pytest.mark.slow
def test_home_is_made_outside_the_cluster_and_login_is_private(case):
    assert case.one("google_filestore_instance", "storage_home")["tier"] == "ZONAL"
    (volume,) = case.one(CLUSTER)["storage_resources"]
    assert [kind for kind, found in volume["config"][0].items() if found] == ["existing_filestore"]
    (login,) = slurm_of(case)["login_nodes"]
    assert login["storage_configs"] == [{"id": "home", "local_mount": "/home"}]
    assert (login["enable_os_login"], login["enable_public_ips"]) == (True, False)
    assert login["machine_type"].startswith("n2-standard-")


@pytest.mark.slow
def test_each_kind_of_capacity(pools):
    zone = {"zone": "us-central1-b"}
    assert {name: pool["compute"] for name, pool in pools.items()} == {
        "racks": (
            "new_reserved_instances",
            {"reservation": "projects/acme-owner/zones/us-central1-b/reservations/gb200"},
        ),
        "later": (
            "new_reserved_instances",
            {"reservation": "projects/acme-ml/zones/us-central1-b/reservations/june"},
        ),
        "flex": (
            "new_flex_start_instances",
            {"machine_type": "a3-ultragpu-8g", "max_duration": "172800s", **zone},
        ),
        "a-very-long-name-of-pool": (
            "new_spot_instances",
            {"machine_type": "a3-megagpu-8g", "termination_action": "DELETE", **zone},
        ),
        "cpu": ("new_on_demand_instances", {"machine_type": "n2-highmem-16", **zone}),
    }


@pytest.mark.slow
def test_dynamic_nodes_come_on_top_of_static_ones(pools):
    sizes = {n: (p["static_node_count"], p["max_dynamic_node_count"]) for n, p in pools.items()}
    assert sizes == {
        "racks": ("18", "36"),
        "later": (None, None),  # the provider plans a count of 0 as none
        "flex": (None, "6"),
        "a-very-long-name-of-pool": ("2", None),
        "cpu": ("3", None),
    }
    assert all(re.fullmatch(r"[a-z][a-z0-9]{0,14}", pool["id"]) for pool in pools.values())


@pytest.mark.slow
def test_disks_labels_and_scripts_reach_the_nodes(everything, pools):
    instances = {name: pool["compute_instance"][0] for name, pool in pools.items()}
    assert instances["racks"]["boot_disk"] == [{"type": "hyperdisk-balanced", "size_gb": "200"}]
    assert instances["a-very-long-name-of-pool"]["boot_disk"] == [
        {"type": "pd-ssd", "size_gb": "500"}
    ]
    assert instances["cpu"]["startup_script"] == SCRIPT
    assert instances["cpu"]["labels"] == {
        "team": "research",
        "use": "prep",
        "bpgen-deployment": "demo",
        "bpgen-pool": "cpu",
        "bpgen-machine": "n2-highmem-16",
    }
    slurm = slurm_of(everything)
    assert (slurm["prolog_bash_scripts"], slurm["epilog_bash_scripts"]) == ([SCRIPT], ["true\n"])
    assert slurm["default_partition"] == "racks"
    (login,) = slurm["login_nodes"]
    assert (login["count"], login["boot_disk"][0]["type"]) == ("2", "hyperdisk-balanced")


@pytest.mark.slow
def test_existing_network_and_storage_are_used_and_left_alone(everything, pools):
    cluster = everything.one(CLUSTER)
    types = {change["type"] for change in everything.changes}
    assert types == {CLUSTER, "google_project_service", "terraform_data"}
    assert cluster["deletion_policy"] == "DELETE"
    assert configs(cluster["network_resources"])["primary"][1] == {
        "network": "projects/acme-host/global/networks/corp",
        "subnetwork": "projects/acme-host/regions/us-central1/subnetworks/hpc",
    }
    instances = "projects/acme-ml/locations/us-central1-b/instances"
    assert configs(cluster["storage_resources"]) == {
        "data": ("existing_bucket", {"bucket": "acme-data"}),
        "tools": ("existing_filestore", {"filestore": f"{instances}/tools"}),
        "users": ("existing_lustre", {"lustre": f"{instances}/shared"}),
    }
    for nodes in [*pools.values(), *slurm_of(everything)["login_nodes"]]:
        mounts = {each["id"]: each["local_mount"] for each in nodes["storage_configs"]}
        assert mounts == {"data": "/data", "tools": "/tools", "users": "/home"}


def composed(tmp_path, *overrides):
    text = """
        orchestrator: cluster-director
        pools:
          train: {machine: a4-highgpu-8g, nodes: 2, capacity: spot}
    """
    return compose(bpgen.load(write_blueprint(tmp_path, text), overrides=overrides))


@pytest.mark.parametrize(
    ("edit", "renamed"),
    [
        ("pools.train.nodes=9", set()),
        ("pools.aaa={machine: n2-standard-8, nodes: 1}", set()),
        ("pools.train.machine=a3-ultragpu-8g", {"compute_id"}),
        ("pools.train.capacity=flex-start", {"compute_id", "node_set_id"}),
    ],
)
def test_only_what_the_service_cannot_edit_gets_a_new_id(tmp_path, edit, renamed):
    before, after = (
        composed(tmp_path, *edits).root.modules["cluster"].inputs["partitions"]["train"]
        for edits in ([], [edit])
    )
    assert {key for key in ("compute_id", "node_set_id") if before[key] != after[key]} == renamed


def test_names_that_start_alike_get_different_cluster_ids(tmp_path):
    names = ["managed-slurm-a", "managed-slurm-b", "ab", "a-b"]
    roots = [composed(tmp_path, f"name={name}").root for name in names]
    assert len({root.modules["cluster"].inputs["cluster_id"] for root in roots}) == len(names)


def test_teardown_takes_the_cluster_and_leaves_home(tmp_path):
    folder = composed(tmp_path, "deletion_protection=false")
    assert folder.teardown_targets == ["cluster"]
    assert {"storage_home", "network"} <= folder.kept
