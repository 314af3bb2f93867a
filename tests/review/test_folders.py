"""`bpgen diff --base` on repositories that commit their deployment folders."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

import bpgen
from tests.review.agreement import report
from tests.review.support import commit, git
from tests.support import EXAMPLES, cli, write_blueprint

FOLDER = Path("clusters/deployments/demo")
BLUEPRINT = """
    orchestrator: gke
    deletion_protection: false
    pools:
      train: {machine: a4-highgpu-8g, nodes: 4, capacity: {type: reservation, name: block}}
"""
GATE = ["diff", "--base", "main", "clusters", "--fail-on", "restart"]
POOL_MODULE = "modules/gke-node-pool"
BUCKET = 'resource "google_storage_bucket" "logs" {\n  name = %s\n  labels = { a = "%s" }\n}\n'


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    work = tmp_path_factory.mktemp("folders")
    assert cli("render", write_blueprint(work, BLUEPRINT, "clusters/demo.yaml")).exit_code == 0
    commit(work)
    return work


@pytest.fixture(autouse=True)
def work(template, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "work"))
    return tmp_path / "work"


def write(path, text):
    (FOLDER / path).parent.mkdir(parents=True, exist_ok=True)
    (FOLDER / path).write_text(text, encoding="utf-8")


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def as_another_bpgen(path, old, new):
    """Changes a generated file, and records it in the manifest as `render` does."""
    edit(FOLDER / path, old, new)
    manifest = json.loads((FOLDER / ".bpgen-manifest.json").read_bytes())
    manifest["files"][path] = hashlib.sha256((FOLDER / path).read_bytes()).hexdigest()
    write(".bpgen-manifest.json", json.dumps(manifest))


def override(arguments, module="pool_train"):
    write("mine_override.tf", f'\nmodule "{module}" {{\n  {arguments}\n}}\n')


def changes(*arguments):
    found = report("diff", "--base", "main", *(arguments or ["clusters"]))["changes"]
    assert len({(c["deployment"], c["subject"]) for c in found}) == len(found)
    return {change["subject"]: change for change in found}


def levels(*arguments):
    return {subject: change["impact"] for subject, change in changes(*arguments).items()}


def test_what_the_blueprint_explains_is_said_once():
    edit("clusters/demo.yaml", "nodes: 4", "nodes: 6, boot_disk: {size_gb: 500}")
    edit("clusters/demo.yaml", "pools:", "storage: {data: {type: bucket}}\npools:")
    before_rendering = changes()
    cli("render", "clusters")
    assert changes() == before_rendering
    assert before_rendering["pool train"]["source"]["file"] == "clusters/demo.yaml"


@pytest.mark.parametrize("example", ["slurm", "cluster-director", "a4x-gke", "vertex-endpoint"])
def test_starting_or_ceasing_to_commit_a_folder_is_no_change(example):
    shutil.copy(EXAMPLES / f"{example}.yaml", "clusters")
    commit(".")
    cli("render", "clusters")
    assert levels() == {}
    commit(".")
    shutil.rmtree("clusters/deployments")
    assert levels() == {}


def test_files_that_terraform_never_reads_and_line_endings_are_no_change():
    for path in ["README.md", "samples/train/job.yaml", "notes.txt", f"{POOL_MODULE}/README.md"]:
        write(path, "changed")
    write(".draft.tf", "not even HCL {")
    for file in [*FOLDER.rglob("*.tf"), *FOLDER.glob("manifests/*"), FOLDER / "main.tf.json"]:
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert levels() == {}


@pytest.mark.parametrize(
    ("arguments", "level"),
    [
        ("size = { nodes = 0 }", "destroy"),
        ('size = { nodes = "3" }', "shrink"),
        ("size = { autoscaling = { min_nodes = 4, max_nodes = 6 } }", "grow"),
        ("size = { nodes = max(0, 0) }", "destroy"),
        ("size = {}", "destroy"),
        ('image_type = "UBUNTU_CONTAINERD"', "restart"),
        ('node_labels = { a = "b" }', "safe"),
        ("taints = concat([], [])", "destroy"),
        ("count = 0", "destroy"),
        ('source = "./elsewhere"', "destroy"),
    ],
)
def test_an_override_is_judged_on_its_pool(arguments, level):
    override(arguments)
    found = changes()["pool train"]
    assert found["impact"] == level
    assert (found["source"]["file"], found["source"]["line"]) == (f"{FOLDER}/mine_override.tf", 2)


def test_an_override_counts_when_it_comes_and_when_it_goes():
    write("override.tf.json", '{"module": {"pool_train": {"size": {"nodes": 6}}}}')
    assert bpgen.diff("clusters", base="main").verdict == "grows pool train by 2 nodes, 16 GPUs"
    commit(".")
    assert levels() == {}
    (FOLDER / "override.tf.json").unlink()
    assert levels() == {"pool train": "shrink"}
    assert changes()["pool train"]["source"]["removed"]


def test_an_override_and_a_blueprint_edit_are_one_change_at_the_worse_level():
    edit("clusters/demo.yaml", "nodes: 4", "nodes: 6")
    cli("render", "clusters")
    override('image_type = "UBUNTU_CONTAINERD"')
    assert levels() == {"pool train": "restart"}
    assert cli(*GATE, "--acknowledge", "pool train=grow").exit_code == 3


def test_a_replacement_spreads_to_what_uses_it():
    override("mtu = 1500", "network")
    assert {"network": "destroy", "cluster": "destroy", "pool train": "destroy"}.items() <= (
        levels().items()
    )


def test_an_override_cannot_pass_the_limit_on_accelerators():
    Path("policy.yaml").write_text("max_accelerators: 64", encoding="utf-8")
    override("size = { nodes = 8 }")
    assert cli(*GATE, "--policy", "policy.yaml").exit_code == 0
    override("size = { nodes = 100 }")
    result = cli(*GATE, "--policy", "policy.yaml")
    assert (result.exit_code, "can scale to 800 accelerators" in result.stderr) == (1, True)


def test_an_override_in_a_folder_that_is_otherwise_ignored():
    Path(".gitignore").write_text(f"{FOLDER}/*\n!*_override.tf\n", encoding="utf-8")
    git(".", "rm", "-rq", "--cached", FOLDER)
    commit(".")
    override("size = { nodes = 2 }")
    assert levels() == {"pool train": "shrink"}


@pytest.mark.parametrize(
    ("arguments", "level"),
    [
        ("node_count = 0", "destroy"),
        ('version = "1.40"', "restart"),
        ('timeouts { create = "9h" }', "safe"),
    ],
)
def test_an_override_inside_a_module(arguments, level):
    text = f'resource "google_container_node_pool" "this" {{\n  {arguments}\n}}\n'
    write(f"{POOL_MODULE}/mine_override.tf", text)
    assert levels() == {POOL_MODULE: level}
    assert changes()[POOL_MODULE]["accelerators"] == (0 if level == "safe" else 32)


def test_an_upgrade_is_acknowledged_apart_from_inputs_and_hand_edits():
    as_another_bpgen(f"{POOL_MODULE}/main.tf", 'resource "', '# Older.\nresource "')
    commit(".")
    cli("render", "clusters")
    assert levels() == {"module copies": "safe"}

    as_another_bpgen(f"{POOL_MODULE}/main.tf", "var.service_account", "lower(var.service_account)")
    commit(".")
    cli("render", "clusters")
    assert levels() == {"module copies": "destroy"}
    acknowledged = [*GATE, "--acknowledge", "module copies"]
    assert cli(*acknowledged).exit_code == 0

    git(".", "checkout", "-q", ".")
    as_another_bpgen("main.tf.json", '"DEFAULT"', '"LATEST"')
    commit(".")
    cli("render", "clusters")
    assert changes()["pool train"]["cause"] == "its GPU driver changed"
    assert cli(*acknowledged).exit_code == 3
    edit(FOLDER / "modules/gke-cluster/main.tf", "var.name", '"other"')
    assert levels() == dict.fromkeys(
        ["pool train", "module copies", "modules/gke-cluster"], "destroy"
    )


def test_a_new_boot_script_does_not_replace_a_tpu_slice():
    shutil.copy(EXAMPLES / "tpu-vms.yaml", "clusters")
    cli("render", "clusters")
    commit(".")
    edit("clusters/deployments/jax-lab/scripts/boot.sh", "pipefail", "pipefail # newer")
    assert levels() == {"pool slice": "safe"}


def test_a_manifest_and_a_chart_are_read():
    edit(FOLDER / "manifests/fabric-train.yaml", "kind:", "# A comment.\nkind:")
    write("modules/gke-objects/chart/templates/objects.yaml", "")
    assert levels() == {"pool train": "safe", "modules/gke-objects": "restart"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# The same.\n" + BUCKET % ('"a"', "b"), {}),
        (BUCKET % ('"a"', "c"), {"google_storage_bucket.logs": "safe"}),
        (BUCKET % ('"b"', "b"), {"google_storage_bucket.logs": "data-loss"}),
        ("", {"google_storage_bucket.logs": "data-loss"}),
        (
            "removed {\n from = google_storage_bucket.logs\n lifecycle { destroy = false }\n}",
            {"google_storage_bucket.logs": "safe", "removed google_storage_bucket.logs": "safe"},
        ),
        (
            (BUCKET % ('"a"', "b")).replace("logs", "new")
            + "moved {\n from = google_storage_bucket.logs\n to = google_storage_bucket.new\n}",
            {"moved google_storage_bucket.logs": "safe"},
        ),
        ("resource {", {"google_storage_bucket.logs": "data-loss", "other.tf": "data-loss"}),
    ],
)
def test_a_hand_written_resource_is_judged_by_what_it_declares(text, expected):
    write("mine.tf", BUCKET % ('"a"', "b"))
    assert levels() == {"google_storage_bucket.logs": "safe"}
    commit(".")
    (FOLDER / "mine.tf").unlink()
    write("other.tf", text)
    assert levels() == expected


@pytest.mark.parametrize(
    ("path", "text", "subject"),
    [
        ("override.tf", 'terraform {\n backend "gcs" { bucket = "x" }\n}', "backend"),
        ("override.tf", 'provider "google" { project = "x" }', "provider.google"),
        ("x.tf", "removed { from = module.pool_train.a.b }", "removed module.pool_train.a.b"),
        ("x.tofu", "moved {\n from = module.cluster\n to = module.x\n}", "moved module.cluster"),
        ("main.tofu.json", "{}", "main.tofu.json"),
        ("x.tf.json", '{"module": 3}', "x.tf.json"),
        ("reservations/x.tf", "{", "reservations/x.tf"),
    ],
)
def test_other_blocks_stop_the_gate_until_acknowledged(path, text, subject):
    write(path, text)
    assert (cli(*GATE).exit_code, cli(*GATE, "--acknowledge", subject).exit_code) == (3, 0)


@pytest.mark.parametrize(
    ("path", "text", "level"),
    [
        ("a.auto.tfvars", "nodes = 2", "shrink"),
        ("terraform.tfvars.json", '{"nodes": 5}', "grow"),
        ("prod.tfvars", "nodes = 5", "destroy"),
    ],
)
def test_a_variable_is_judged_where_it_is_used(path, text, level):
    write("mine.tf", 'variable "nodes" { default = 4 }\nlocals { size = { nodes = var.nodes } }')
    override("size = local.size")
    assert "pool train" not in levels()
    commit(".")
    write(path, text)
    assert levels()["pool train"] == level


def test_an_input_of_the_wrong_shape_is_the_worst_case():
    override('authorized_networks = ["10.0.0.0/8"]', "cluster")
    commit(".")
    override('authorized_networks = ["office"]', "cluster")
    assert levels() == {"module inputs": "data-loss"}


def test_a_secret_is_not_printed():
    write("mine.tf", 'variable "s" { sensitive = true }\n' + BUCKET % ("var.s", "b"))
    write("a.auto.tfvars", 's = "first-secret"')
    commit(".")
    write("a.auto.tfvars", 's = "second-secret"')
    result = cli(*GATE)
    assert (result.exit_code, "-secret" in result.output) == (3, False)


def test_links_modules_and_files_outside_the_folder_are_followed():
    shared = Path("shared")
    (shared / "inner").mkdir(parents=True)
    texts = {
        "linked.tf": BUCKET % ('file("${path.module}/../../../name.txt")', "b"),
        "inner/main.tf": 'module "deep" { source = "../deep" }',
        "deep/main.tf": 'resource "acme_x" "x" { a = 1 }',
        "../name.txt": "a",
    }
    (shared / "deep").mkdir()
    for path, text in texts.items():
        (shared / path).write_text(text, encoding="utf-8")
    (FOLDER / "linked.tf").symlink_to("../../../shared/linked.tf")
    (FOLDER / "loop").symlink_to("..")
    write("mine.tf", 'module "mine" { source = "../../../shared/inner" }')
    commit(".")
    (shared / "inner/README.md").write_text("new", encoding="utf-8")
    assert levels() == {}
    for path, old, new, expected in [
        ("shared/linked.tf", '"b"', '"c"', {"google_storage_bucket.logs": "safe"}),
        ("name.txt", "a", "b", {"google_storage_bucket.logs": "data-loss"}),
        ("shared/deep/main.tf", "1", "2", {"module.mine": "data-loss"}),
    ]:
        edit(path, old, new)
        assert levels() == expected
        git(".", "checkout", "-q", ".")


def test_the_lock_file():
    lock = 'provider "registry.terraform.io/hashicorp/google" {\n  version = "%s"\n}\n'
    write(".terraform.lock.hcl", lock % "7.33.0")
    commit(".")
    write(".terraform.lock.hcl", lock % "7.40.0")
    assert changes()[".terraform.lock.hcl"]["details"] == ["hashicorp/google: 7.33.0 -> 7.40.0"]


def test_a_folder_left_behind_by_a_moved_output_is_still_compared():
    Path("bpgen.yaml").write_text("", encoding="utf-8")
    cli("render", "clusters")
    assert levels() == {"folder": "grow"}
    edit(FOLDER / "main.tf.json", '"nodes": 4', '"nodes": 1')
    found = report("diff", "--base", "main", "clusters")["changes"]
    assert [(c["deployment"], c["subject"], c["impact"]) for c in found] == [
        (None, f"folder {FOLDER}", "destroy"),
        (str(FOLDER), "pool train", "shrink"),
        ("demo", "folder", "grow"),
    ]


def test_a_folder_with_no_blueprint_comes_and_goes():
    shutil.copytree(FOLDER, ".hidden/other")
    assert {"folder .hidden/other": "destroy", "pool train": "grow"}.items() <= levels().items()
    Path(".hidden/other/.bpgen-standalone").touch()
    assert "folder .hidden/other" not in levels()
    commit(".")
    assert levels() == {}
    shutil.rmtree(".hidden")
    assert levels()["pool train"] == "destroy"


def test_another_output_folder():
    os.renames(FOLDER, "live/demo")
    commit(".")
    edit("live/demo/main.tf.json", '"nodes": 4', '"nodes": 1')
    assert levels() == levels("clusters", "-o", "live") == {"pool train": "shrink"}


def test_the_folder_of_a_blueprint_outside_the_paths_gets_a_warning():
    cli("render", write_blueprint(".", BLUEPRINT + "    name: theirs", "theirs/a.yaml"))
    result = cli(*GATE)
    assert (result.exit_code, "theirs/deployments/theirs changed" in result.stderr) == (0, True)
    commit(".")
    assert cli(*GATE).stderr == ""


def test_a_policy_that_stops_applying_gets_a_warning():
    Path("clusters/bpgen.yaml").write_text("policy: {max_accelerators: 64}", encoding="utf-8")
    commit(".")
    edit("clusters/bpgen.yaml", "64", "128")
    assert cli(*GATE).stderr == ""
    os.renames("clusters/bpgen.yaml", "config/bpgen.yaml")
    with pytest.warns(UserWarning, match="clusters/bpgen.yaml no longer applies"):
        bpgen.diff("clusters", base="main")


def test_an_invalid_blueprint_is_reported_as_json():
    shutil.copy("clusters/demo.yaml", "old.yaml")
    edit("clusters/demo.yaml", "nodes: 4", "nodse: 4")
    for arguments in (["old.yaml", "clusters/demo.yaml"], ["--base", "main", "clusters"]):
        result = cli("diff", *arguments, "--format", "json")
        assert result.exit_code == 1
        assert "unknown-key" in [d["code"] for d in json.loads(result.stdout)["diagnostics"]]
