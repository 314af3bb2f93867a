"""`bpgen diff --base`, on real git repositories."""

import shutil

import pytest

from tests.review.agreement import report
from tests.review.support import commit, git
from tests.support import cli, write_blueprint

BASE = (
    "version: 1\npools:\n  main:\n    machine: a3-highgpu-2g\n    capacity: spot\n    nodes: {}\n"
)


def cluster(folder, name, extends="../lib/base.yaml", more=""):
    return write_blueprint(
        folder, f"name: {name}\nextends: {extends}\n{more}", f"clusters/{name}.yaml"
    )


def library(folder, nodes):
    folder.mkdir(exist_ok=True)
    (folder / "base.yaml").write_text(BASE.format(nodes), encoding="utf-8")


def changes(*paths):
    found = report("diff", "--base", "main", *(paths or ["clusters"]))["changes"]
    return [change for change in found if change["subject"] in ("pool main", "blueprint")]


def outline(*paths):
    return [(change["deployment"], change["impact"]) for change in changes(*paths)]


@pytest.fixture
def work(tmp_path, monkeypatch):
    work = tmp_path / "work"
    cluster(work, "speech")
    cluster(work, "vision")
    library(work / "lib", 4)
    commit(work)
    monkeypatch.chdir(work)
    return work


def test_a_library_change_shows_on_every_cluster_that_uses_it(work):
    library(work / "lib", 2)
    status = git(work, "status", "--porcelain")
    assert outline(".") == [("speech", "shrink"), ("vision", "shrink")]
    assert {(c["source"]["file"], c["source"]["line"]) for c in changes()} == {("lib/base.yaml", 6)}
    assert git(work, "status", "--porcelain") == status


def test_an_acknowledgement_must_name_the_cluster(work):
    library(work / "lib", 2)
    gate = ["diff", "--base", "main", "clusters", "--fail-on", "shrink", "--acknowledge"]
    vague = cli(*gate, "pool main")
    assert (vague.exit_code, "several changes" in vague.stderr) == (3, True)
    assert cli(*gate, "speech/pool main").exit_code == 3
    assert cli(*gate, "speech/pool main", "--acknowledge", "vision/pool main").exit_code == 0


def test_a_moved_pin_shows_on_the_clusters_that_use_it(work, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    upstream = tmp_path / "upstream"
    library(upstream, 4)
    commit(upstream)
    project = f'libraries:\n  acme: {{git: "{upstream.as_uri()}", ref: main}}\n'
    (work / "bpgen.yaml").write_text(project, encoding="utf-8")
    cluster(work, "vision", "acme:base")
    assert cli("lib", "lock").exit_code == 0
    commit(work)

    library(upstream, 8)
    commit(upstream)
    assert outline() == []
    assert cli("lib", "update").exit_code == 0
    assert outline() == [("vision", "grow")]


def test_added_and_removed_blueprints(work):
    (work / "clusters" / "speech.yaml").unlink()
    cluster(work, "robots")
    assert outline() == [("speech", "destroy"), ("robots", "grow")]
    assert changes("clusters/speech.yaml")[0]["source"]["file"] == "clusters/speech.yaml"


def test_a_removed_folder(work):
    shutil.rmtree(work / "clusters")
    assert outline() == [("speech", "destroy"), ("vision", "destroy")]


@pytest.mark.parametrize("path", ["clusters", "clusters/moved.yaml"])
def test_a_moved_file_is_the_same_cluster(work, path):
    cluster(work, "vision", more="pools: {main: {nodes: 1}}").rename("clusters/moved.yaml")
    assert outline(path) == [("vision", "shrink")]


def test_a_new_name_leaves_the_old_cluster_running(work):
    cluster(work, "sight").replace("clusters/vision.yaml")
    assert outline() == [("sight", "grow")]
    text = cli("diff", "--base", "main", "clusters").stdout
    assert text.startswith("DESTROY: stops managing resources of vision")


def test_from_a_subfolder(work, monkeypatch):
    library(work / "lib", 8)
    monkeypatch.chdir(work / "clusters")
    assert [change["source"]["file"] for change in changes("vision.yaml")] == ["../lib/base.yaml"]


def test_a_base_that_is_not_valid_is_not_called_safe(work):
    cluster(work, "vision", more="pools: 7")
    commit(work)
    cluster(work, "vision")
    assert outline() == [("vision", "data-loss")]


def test_a_base_that_only_breaks_policy_is_still_compared(work):
    (work / "bpgen.yaml").write_text("policy: {max_accelerators: 4}\n", encoding="utf-8")
    commit(work)
    library(work / "lib", 2)
    assert outline() == [("speech", "shrink"), ("vision", "shrink")]


@pytest.mark.parametrize(
    ("code", "level"),
    [
        ('resource "acme_widget" "x" {}', "destroy"),
        ('resource "google_storage_bucket" "x" {}', "data-loss"),
        ('resource "acme_widget" "x" {}\nmodule "x" {}', "data-loss"),
        ('resource "acme_x" "x" {}\n/* */ resource "google_storage_bucket" "x" {}', "data-loss"),
        ('resource "acme_x" "x" {}\n/*\nresource "google_storage_bucket" "x" {}\n*/', "destroy"),
        ('resource "acme_widget" "x" {', "data-loss"),
    ],
)
def test_a_local_module_could_lose_what_it_holds(work, code, level):
    module = work / "extra"
    (module / "files").mkdir(parents=True)
    (module / "main.tf").write_text(code, encoding="utf-8")
    (module / "files" / "motd.txt").write_text("old", encoding="utf-8")
    cluster(work, "vision", more="terraform: {modules: {extra: {source: ../extra}}}")
    commit(work)
    assert report("diff", "--base", "main", "clusters")["impact"] == "none"
    (module / "files" / "motd.txt").write_text("new", encoding="utf-8")
    assert report("diff", "--base", "main", "clusters")["impact"] == level


def test_a_library_in_a_submodule(work, tmp_path):
    library(tmp_path / "shared", 4)
    commit(tmp_path / "shared")
    git(work, "submodule", "add", "-q", tmp_path / "shared", "shared")
    cluster(work, "vision", "../shared/base.yaml")
    commit(work)
    library(work / "shared", 8)
    assert outline() == [("vision", "grow")]


def test_a_file_missing_from_the_object_store_is_an_error(work):
    blob = git(work, "rev-parse", "main:lib/base.yaml")
    (work / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    result = cli("diff", "--base", "main", "clusters")
    assert (result.exit_code, "fetch that ref in full" in result.stderr) == (1, True)


def test_gits_own_variables_are_respected(work, tmp_path, monkeypatch):
    """Git sets them for a hook, which is where `diff --base` may run."""
    library(work / "lib", 2)
    monkeypatch.setenv("GIT_DIR", str((work / ".git").rename(tmp_path / "elsewhere")))
    monkeypatch.setenv("GIT_WORK_TREE", str(work))
    assert outline() == [("speech", "shrink"), ("vision", "shrink")]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--base", "nowhere", "clusters"], 1, "no ref `nowhere`"),
        (["--base=--output=x", "clusters"], 1, "no ref"),
        (["--base", "main", "clutsers"], 1, "exists neither"),
        (["--base", "main", "clusters", ".."], 1, "outside the repository"),
        (["--base", "main", ".."], 1, "not in a git work tree"),
        (["clusters", "clusters/vision.yaml"], 1, "not one of each"),
        (["clusters", "clutsers"], 1, "holds no blueprint"),
        (["clusters"], 2, "OLD and NEW"),
    ],
)
def test_wrong_arguments(work, arguments, status, message):
    result = cli("diff", *arguments)
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr
