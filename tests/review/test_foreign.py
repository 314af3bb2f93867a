"""`bpgen review`, on plans of Terraform that bpgen did not write."""

import json

import pytest

from tests.review.support import DIRECTOR, director, entry, levels, plan_of, review, reviewed
from tests.rig.terraform import Terraform

CLUSTER = "google_container_cluster.main"
ANA, BEN = "user:ana@example.com", "user:ben@example.com"


def pool(name, nodes, **config):
    config = {"machine_type": "a3-highgpu-8g", **config}
    return {"name": name, "node_count": nodes, "node_config": [config]}


def cluster(*pools, name="main", **values):
    return {"name": name, "node_pool": list(pools), **values}


def outline(*entries, **more):
    changes = reviewed(plan_of(*entries, **more))["changes"]
    return [(change["impact"], change["subject"], change["nodes"]) for change in changes]


def level(address, actions, before=None, after=None, **more):
    return reviewed(plan_of(entry(address, actions, before, after, **more)))["impact"]


@pytest.mark.parametrize(
    ("edited", "impact", "nodes"),
    [
        (pool("gpus", 0), "destroy", 6),
        (pool("gpus", 2), "shrink", 4),
        (pool("gpus", 9), "grow", 3),
        ({**pool("gpus", 6), "version": "1.36"}, "restart", 6),
        (pool("gpus", 6, disk_size_gb=500), "restart", 6),
        (pool("gpus", 6, labels={"team": "ml"}), "safe", 0),
    ],
)
def test_an_inline_pool_is_judged_like_any_other(edited, impact, nodes):
    before, after = (cluster(pool("cpus", 3), gpus) for gpus in (pool("gpus", 6), edited))
    assert outline(entry(CLUSTER, "update", before, after)) == [(impact, f"{CLUSTER}/gpus", nodes)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"node_version": "1.35"}, {"node_version": "1.36"}),
        ({"node_config": [{"image_type": "COS"}]}, {"node_config": [{"image_type": "UBUNTU"}]}),
    ],
)
def test_a_clusters_node_arguments_restart_its_default_pool(old, new):
    pools = pool("default-pool", 3), pool("gpus", 6)
    change = entry(CLUSTER, "update", cluster(*pools, **old), cluster(*pools, **new))
    assert outline(change) == [("restart", f"{CLUSTER}/default-pool", 3)]


def test_a_deleted_cluster_counts_each_of_its_own_pools_once():
    declared = {**pool("declared", 4), "cluster": "projects/p/locations/l/clusters/main"}
    other = cluster(pool("gpus", 50), name="other")
    assert outline(
        entry(CLUSTER, "delete", cluster(pool("inline", 3), pool("declared", 4))),
        entry("google_container_node_pool.declared", "delete", declared),
        entry("google_container_cluster.other", "no-op", other, other),
    ) == [
        ("destroy", CLUSTER, 7),
        ("destroy", "google_container_node_pool.declared", 4),
        ("destroy", f"{CLUSTER}/inline", 3),
    ]


def test_a_sensitive_inline_pool_is_not_named():
    before, after = cluster(pool("secret", 6)), cluster(pool("secret", 6, disk_type="secret"))
    change = entry(CLUSTER, "update", before, after, after_sensitive={"node_pool": True})
    text = review(plan_of(change)).stdout
    assert (text[:7], "secret" in text) == ("RESTART", False)


def test_a_call_that_only_shares_a_name_with_ours_is_not_ours():
    calls = {"cluster": {"source": "acme/gke/google"}, "guard": {"source": "./guard"}}
    assert outline(
        entry(f"module.cluster.{CLUSTER}", "delete", {}),
        entry("module.guard.terraform_data.script", "delete", {}),
        configuration={"root_module": {"module_calls": calls}},
    ) == [
        ("destroy", f"module.cluster.{CLUSTER}", 0),
        ("destroy", "module.guard.terraform_data.script", 0),
    ]


@pytest.mark.parametrize(("key", "impact"), [("goog-gke-anything", "safe"), ("team", "restart")])
def test_only_gkes_own_resource_labels_are_harmless(key, impact):
    """GKE's "Manage cluster lifecycle changes" says that a new label recreates the nodes."""
    before, after = pool("a", 4, resource_labels={key: "x"}), pool("a", 4, resource_labels={})
    assert level("google_container_node_pool.a", "update", before, after) == impact


def test_a_regional_instance_group_is_a_pool():
    address = "google_compute_region_instance_group_manager.web"
    change = entry(address, "update", {"target_size": 5}, {"target_size": 3})
    assert outline(change) == [("shrink", address, 2)]


@pytest.mark.parametrize(
    ("old", "new", "impact"),
    [
        (["10.0.0.0/8"], ["10.0.0.0/8", "192.0.2.0/24"], "safe"),
        (["10.0.0.0/8"], None, "safe"),
        (["10.0.0.0/8"], ["192.0.2.0/24"], "restart"),
        (None, ["10.0.0.0/8"], "restart"),
    ],
)
def test_narrowing_who_can_reach_a_cluster(old, new, impact):
    def allowing(ranges):
        blocks = [{"cidr_blocks": [{"cidr_block": r} for r in ranges]}] if ranges else []
        return {"master_authorized_networks_config": blocks}

    assert level(CLUSTER, "update", allowing(old), allowing(new)) == impact


@pytest.mark.parametrize("actions", ["delete", "delete,create"])
@pytest.mark.parametrize(
    "name",
    [
        "parallelstore_instance",
        "compute_region_disk",
        "compute_snapshot",
        "compute_image",
        "sql_database",
        "bigquery_table",
        "storage_bucket_object",
        "kms_crypto_key",
        "secret_manager_secret_version",
        "pubsub_subscription",
        "logging_project_bucket_config",
        "netapp_volume",
        "project",
    ],
)
def test_whatever_holds_data_is_data_loss(name, actions):
    assert level(f"google_{name}.x", actions, {}, {}) == "data-loss"


def test_abandoned_data_stays():
    assert level("google_sql_database.x", "delete", {"deletion_policy": "ABANDON"}) == "safe"


@pytest.mark.parametrize(("actions", "after"), [("delete", None), ("update", director(data=None))])
def test_cluster_director_deletes_only_the_storage_that_it_created(actions, after):
    found = levels(reviewed(plan_of(entry(DIRECTOR, actions, director(), after))))
    assert [subject for impact, subject in found if impact == "data-loss"] == [f"{DIRECTOR}/data"]


def policy(**roles):
    bindings = [{"role": f"roles/{role}", "members": members} for role, members in roles.items()]
    return {"policy_data": json.dumps({"bindings": bindings})}


@pytest.mark.parametrize(
    ("name", "less", "more"),
    [
        ("pubsub_topic_iam_binding", {"members": [ANA]}, {"members": [BEN, ANA]}),
        ("project_iam_policy", policy(viewer=[ANA]), policy(viewer=[BEN, ANA])),
        ("folder_iam_policy", policy(viewer=[ANA]), policy(editor=[BEN], viewer=[ANA])),
        ("project_iam_custom_role", {"permissions": ["a"]}, {"permissions": ["a", "b"]}),
        ("organization_iam_custom_role", {"stage": "DISABLED"}, {"stage": "GA"}),
        ("service_account", {"disabled": True}, {"disabled": False}),
    ],
)
def test_removed_access_is_told_from_added(name, less, more):
    assert level(f"google_{name}.x", "update", less, more) == "safe"
    assert level(f"google_{name}.x", "update", more, less) == "restart"


def test_a_policy_that_is_not_known_yet_may_remove_access():
    unknown = {"policy_data": True}
    before = policy(viewer=[ANA])
    assert (
        level("google_project_iam_policy.x", "update", before, {}, after_unknown=unknown)
        == "restart"
    )


@pytest.mark.parametrize(
    ("name", "created", "deleted"),
    [
        ("project_iam_member", "safe", "restart"),
        ("kms_crypto_key_iam_member", "safe", "restart"),
        ("storage_bucket_iam_binding", "safe", "restart"),
        ("project_iam_policy", "restart", "restart"),
        ("project_iam_custom_role", "safe", "restart"),
        ("service_account", "safe", "restart"),
        ("service_account_key", "safe", "restart"),
        ("iam_deny_policy", "restart", "safe"),
        ("project_iam_member_remove", "restart", "safe"),
    ],
)
def test_adding_and_deleting_grants(name, created, deleted):
    assert level(f"google_{name}.x", "create", None, {}) == created
    assert level(f"google_{name}.x", "delete", {}) == deleted


def test_a_new_binding_warns_that_it_overwrites():
    plan = plan_of(entry("google_project_iam_binding.x", "create", None, {}))
    assert "every member that it does not list" in review(plan).stdout


@pytest.mark.parametrize(
    ("trigger", "cause"),
    [
        ({"invoke_action_trigger": {}}, "the plan was made with -invoke"),
        ({"lifecycle_action_trigger": {"triggering_resource_address": "a.b"}}, "a.b triggers it"),
    ],
)
def test_an_action_is_listed_once_without_its_arguments(trigger, cause):
    action = {"address": "action.local_command.drain", "config_values": {"x": "secret"}, **trigger}
    plan = plan_of(action_invocations=[action, action])
    assert levels(reviewed(plan)) == [("destroy", "action.local_command.drain")]
    assert reviewed(plan)["changes"][0]["cause"] == cause
    assert "secret" not in review(plan).stdout


@pytest.mark.slow
@pytest.mark.parametrize("program", ["terraform", "tofu"])
def test_real_refresh_only_partial_and_failed_plans(program, tmp_path):
    source = """
        variable "ok" { default = true }
        resource "terraform_data" "a" {}
        resource "terraform_data" "b" {
          lifecycle {
            postcondition {
              condition     = var.ok
              error_message = "It is not OK."
            }
          }
        }
    """
    (tmp_path / "main.tf").write_text(source, encoding="utf-8")
    terraform = Terraform(tmp_path, program).init().apply()
    assert reviewed(terraform.plan("-refresh-only").json)["impact"] == "none"
    partial = terraform.plan("-target=terraform_data.a").json
    assert levels(reviewed(partial)) == [("destroy", "plan")]
    terraform.run("plan", "-var=ok=false", "-out=failed", ok=(1,))
    failed = json.loads(terraform.run("show", "-json", "failed").stdout)
    assert reviewed(failed)["verdict"].endswith("blocked: It is not OK")
