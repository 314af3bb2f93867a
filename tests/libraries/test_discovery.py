"""No file with a `name`, and no policy, is left out in silence."""

import json
import shutil
from pathlib import Path

import pytest

import bpgen
from tests.libraries.conftest import BASE
from tests.review.support import commit
from tests.support import cli

POLICY = "policy: {max_accelerators: 64}\n"
LARGE = BASE.replace("default: 8", "default: 100")


def findings(path=".", **options):
    return [(d.code, d.location.file) for d in bpgen.validate(path, **options)]


def test_a_named_blueprint_with_parameters_is_checked_though_another_extends_it(files):
    files.write("bpgen.yaml", POLICY)
    files.write("live.yaml", LARGE + "name: live")
    files.team("with: {nodes: 2}", extends="./live.yaml")
    assert findings() == [("policy-accelerators", "live.yaml")]


@pytest.mark.parametrize(
    ("base", "team"),
    [
        (BASE.replace(", default: 8", ""), "name: team"),
        (BASE.replace("project: acme-ml\n", ""), "name: team\nproject: acme-ml"),
        (BASE, ""),
    ],
    ids=["needs a parameter", "needs a key", "lends its name"],
)
def test_a_named_base_that_cannot_be_deployed_is_skipped_with_a_warning(files, base, team):
    files.write("base.yaml", base + "name: fallback")
    files.write("team.yaml", f"version: 1\nextends: ./base.yaml\nwith: {{nodes: 2}}\n{team}")
    assert findings() == [("skipped-blueprint", "base.yaml")]
    assert "Checked 1 blueprint: 1 warning" in cli("validate", ".").stdout


def test_a_base_with_a_templated_name_is_skipped_quietly(files):
    files.write("base.yaml", BASE + "name: 'train-{{ nodes }}'")
    files.write("team.yaml", "version: 1\nextends: ./base.yaml")
    assert findings() == []


@pytest.mark.parametrize("path", [".big.yaml", ".old/a/big.yaml", "out/x/big.yaml", "link/big.yml"])
def test_a_blueprint_out_of_bounds_is_named_in_a_warning(files, tmp_path, path):
    files.team()
    files.write("bpgen.yaml", POLICY)
    files.write("out/x/.bpgen-manifest.json", "{}")
    (tmp_path / "elsewhere").mkdir()
    Path("link").symlink_to(tmp_path / "elsewhere")
    Path("loop").symlink_to(".")
    files.write(path, LARGE + "name: big")
    assert findings() == [("skipped-blueprint", path)]
    both = json.loads(cli("validate", ".", path, "--format", "json").stdout)["diagnostics"]
    assert [d["code"] for d in both] == ["policy-accelerators"]


def test_a_second_path_to_a_blueprint_is_not_a_skipped_one(files):
    files.team(extends="../base.yaml", name="team").rename(files.write("z/team.yaml", ""))
    Path("a").symlink_to("z")
    assert findings() == []


def test_a_blueprint_that_looks_like_a_template_is_checked(files):
    files.team()
    files.write("bpgen.yaml", POLICY)
    text = "extends: ./base.yaml\nname: big\nwith: {nodes: 100}\ndescription: |\n  {{ x }}\n"
    files.write("big.yaml", text)
    assert [code for code, _ in findings()] == ["policy-accelerators"]


@pytest.mark.parametrize(
    "name",
    [
        "bpgen.yml",
        ".bpgen.yaml",
        "Bpgen.yaml",
        "bpgen.YAML",
        "bpgne.yaml",
        "bpgen.yaml.txt",
        "bpgen",
    ],
)
@pytest.mark.parametrize("path", [".", "teams", "teams/team.yaml"])
def test_a_misnamed_project_file_is_an_error(files, name, path):
    files.write("teams/team.yaml", "extends: ../base.yaml\nname: team")
    files.write(name, POLICY)
    assert findings(path) == [("policy-file", name)]
    assert findings(path, policies=[name]) == []


@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to("gone.yaml")])
def test_a_project_file_that_is_not_a_file_is_an_error(files, make):
    files.team()
    make(Path("bpgen.yaml"))
    assert findings() == findings("team.yaml") == [("policy-file", "bpgen.yaml")]


def test_other_files_can_be_called_bpgen(files):
    files.write("bpgen.yaml", POLICY)
    files.write("bpgen.yaml.orig", POLICY)
    files.write("bpgen.yml", "extends: ./base.yaml\nname: team")
    files.write("bpgen/notes.txt", POLICY)
    assert findings() == []


@pytest.mark.parametrize("path", ["config/bpgen.yaml", ".github/bpgen.yaml", "rules.yaml"])
def test_a_misplaced_policy_is_named_in_a_warning(files, path):
    files.team()
    files.write(path, POLICY)
    assert findings() == [("unused-policy", path)]
    assert findings(policies=[path]) == []


def unowned(*arguments):
    result = cli("render", "--check", "--format", "json", *arguments)
    found = [d for d in json.loads(result.stdout)["diagnostics"] if d["code"] == "unowned-folder"]
    assert result.exit_code == (3 if found else 0), result.output
    return [str(Path(d["file"]).parent) for d in found]


@pytest.fixture
def monorepo(files):
    for name in "ab":
        files.write(f"{name}/team.yaml", f"extends: ../base.yaml\nname: team-{name}")
    assert cli("render", "a", "b").exit_code == 0
    commit(Path())
    return files


def test_a_partial_run_accepts_the_folders_of_other_blueprints(monorepo):
    assert unowned("a") == unowned("a/team.yaml") == []
    Path("out").mkdir()
    Path("b/deployments/team-b").rename("out/team-b")
    assert unowned("a") == unowned("b", "-o", "out") == []


@pytest.mark.parametrize("copy", ["a/deployments/old", ".hidden/team-a", "far/away/team-b"])
@pytest.mark.parametrize("left_out", ["nothing", ".*"])
def test_a_folder_with_no_blueprint_fails_anywhere_in_the_repository(monorepo, copy, left_out):
    shutil.copytree("a/deployments/team-a", copy, ignore=shutil.ignore_patterns(left_out))
    assert unowned("a") == [copy]
    monorepo.write(f"{copy}/.bpgen-standalone", "")
    assert unowned("a") == []


def test_an_ignored_folder_is_not_part_of_the_repository(monorepo):
    shutil.copytree("a/deployments", "scratch")
    monorepo.write(".gitignore", "scratch/")
    assert unowned(".") == []


def test_a_hidden_blueprint_owns_its_folder_only_if_it_is_checked(monorepo):
    Path("b").rename(".b")
    assert unowned("a") == unowned(".") == [".b/deployments/team-b"]
    assert unowned("a", ".b") == []


def test_a_moved_output_leaves_a_folder_behind(monorepo):
    monorepo.write("bpgen.yaml", "")
    shutil.copytree("a/deployments", "deployments")
    result = cli("render", "--check", "a")
    assert result.exit_code == 3
    assert "a/team.yaml now renders to deployments/team-a" in result.stderr


def test_outside_git_the_output_folder_is_searched(files):
    files.team()
    files.team(name="other")
    cli("render", ".")
    assert unowned("team.yaml") == []
    Path("other.yaml").unlink()
    assert unowned("team.yaml") == unowned(".") == ["deployments/other"]
