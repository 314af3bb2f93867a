"""A render never strands Terraform state, and never pairs it with another deployment."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import bpgen
from tests.support import cli, write_blueprint
from tests.upgrade import released

VMS = """\
orchestrator: vms
pools: {p: {machine: n2-standard-8, nodes: 1}}
waive: {request-is-a-purchase: Approved}
"""
REQUEST = "pools.p.capacity={type: reservation, name: r, request: true, total: 1}"
BUCKET = "terraform.state.bucket=acme-state"
FOLDER = Path("deployments/demo")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("BPGEN_CACHE_DIR", str(tmp_path / "cache"))


def forget():
    """As on another machine, or after 0.1.0."""
    shutil.rmtree(os.environ["BPGEN_CACHE_DIR"])


def state_of(project="acme-ml", mode="managed"):
    service = {"module": "module.services", "mode": mode, "type": "google_project_service"}
    instances = [{"attributes": {"project": project}}]
    return json.dumps({"version": 4, "resources": [service | {"instances": instances}]})


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def render(path, *settings, flags=()):
    return cli("render", path, *(f"--set={setting}" for setting in settings), *flags)


def applied(name="dev.yaml", *flags):
    path = write_blueprint(".", VMS, name)
    folder = json.loads(cli("render", path, "--format=json", *flags).stdout)["deployments"][0]
    put(Path(folder["folder"], "terraform.tfstate"), state_of())
    return path


def project_in(folder=FOLDER):
    return json.loads((folder / "main.tf.json").read_text())["provider"]["google"][0]["project"]


def follow(advice):
    commands = [line for line in advice.splitlines() if line.startswith("  mkdir")]
    subprocess.run(["bash", "-ec", "\n".join(commands)], check=True)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("terraform.tfstate", state_of()),
        ("terraform.tfstate.d/blue/terraform.tfstate", state_of()),
        ("terraform.tfstate", '{"encrypted_data": "AAAA", "encryption_version": "v0"}'),
        ("terraform.tfstate", state_of()[:40]),
    ],
    ids=["default", "workspace", "encrypted", "damaged"],
)
def test_another_project_is_refused_over_local_state(file, text):
    dev = write_blueprint(".", VMS, "dev.yaml")
    prod = write_blueprint(".", f"project: acme-prod\n{VMS}", "prod.yaml")
    render(dev)
    put(FOLDER / file, text)
    forget()

    for result in (render(prod), render(prod, BUCKET), render(prod, flags=["--force"])):
        assert result.exit_code == 1
        assert f"{FOLDER / file} holds a deployment in project `acme-ml`" in result.stderr
    checked = render(prod, flags=["--check"])
    assert (checked.exit_code, "--reuse-state" in checked.stderr) == (3, True)
    with pytest.raises(bpgen.BpgenError, match="is for `acme-prod`"):
        bpgen.write(bpgen.load(prod), "deployments")
    assert project_in() == "acme-ml"

    intended = render(prod, flags=["--reuse-state"])
    assert (intended.exit_code, "next apply replaces" in intended.stderr) == (0, True)
    assert (project_in(), (FOLDER / file).read_text()) == ("acme-prod", text)


@pytest.mark.parametrize("text", ["", '{"version": 4, "resources": []}', state_of(mode="data")])
def test_empty_state_stops_nothing(text):
    path = applied()
    put(FOLDER / "terraform.tfstate", text)
    put(FOLDER / "terraform.tfstate.backup", state_of())
    for result in (render(path, flags=["-o", "other"]), render(path, "project=acme-prod", BUCKET)):
        assert (result.exit_code, result.stderr) == (0, "")


def test_a_folder_that_is_already_mixed_up_goes_by_its_state():
    path = applied()
    prod = bpgen.load(path, overrides=["project=acme-prod"])
    with pytest.warns(UserWarning, match="next apply replaces"):
        bpgen.write(prod, "deployments", reuse_state=True)
    assert render(path, "project=acme-prod", flags=["--check"]).exit_code == 3
    assert render(path, "project=acme-prod").exit_code == 1
    assert (render(path).stderr, project_in()) == ("", "acme-ml")


@pytest.mark.parametrize("edit", ["zone=europe-west4-a", BUCKET])
def test_a_second_blueprint_of_the_same_name_is_refused_but_an_edit_is_not(edit):
    dev, second = applied(), write_blueprint(".", VMS, "second.yaml")
    refused = render(second, edit)
    assert (refused.exit_code, "holds the deployment of dev.yaml" in refused.stderr) == (1, True)
    assert render(dev, edit).exit_code == 0


def test_a_copy_of_the_blueprint_warns_and_a_renamed_one_does_not():
    applied()
    copy = write_blueprint(".", VMS, "copy.yaml")
    warned = render(copy, "pools.p.nodes=2")
    assert (warned.exit_code, "last rendered from dev.yaml" in warned.stderr) == (0, True)
    assert render(copy.rename("moved.yaml"), "zone=europe-west4-a").stderr == ""


def add_project_file():
    Path("bpgen.yaml").write_text("libraries: {}\n")
    return Path("my team/dev.yaml"), FOLDER


def move_blueprint():
    Path("other").mkdir()
    return Path("my team/dev.yaml").rename("other/dev.yaml"), "other" / FOLDER


@pytest.mark.parametrize("change", [add_project_file, move_blueprint])
def test_a_moved_default_folder_stops_until_the_state_follows(change):
    applied("my team/dev.yaml")
    forget()
    path, folder = change()

    stopped = render(path)
    assert (stopped.exit_code, folder.parent.exists()) == (1, False)
    assert "is in my team/deployments/demo" in render(path, flags=["--check"]).stderr
    follow(stopped.stderr)
    assert (render(path).stderr, (folder / "terraform.tfstate").read_text()) == ("", state_of())


def test_state_is_found_from_anywhere_in_the_repository(monkeypatch):
    Path(".git").mkdir()
    applied("a/dev.yaml", "-o", "infra/live")
    path = write_blueprint("b", VMS).resolve()
    monkeypatch.chdir("b")
    assert "infra/live/demo" in render(path).stderr
    assert render(path, "project=acme-prod").stderr == ""


def test_another_output_folder_warns_with_each_file_to_move(tmp_path):
    path, old = applied("dev.yaml", "-o", tmp_path / "far"), tmp_path / "far/demo"
    others = ["terraform.tfstate.d/blue/terraform.tfstate", "reservations/terraform.tfstate"]
    for file in others:
        put(old / file, state_of())
    with pytest.warns(UserWarning, match="would start again from nothing"):
        bpgen.write(bpgen.load(path), "out")

    result = render(path, REQUEST, flags=["-o", "out", "--format=json"])
    (warning,) = json.loads(result.stdout)["deployments"][0]["warnings"]
    assert result.exit_code == 0
    follow(warning)
    assert all(Path("out/demo", file).exists() for file in ["terraform.tfstate", *others])
    assert render(path, REQUEST, flags=["-o", "out"]).stderr == ""

    Path("out/demo", others[1]).rename(old / others[1])
    assert render(path, REQUEST, flags=["-o", "out"]).stderr.count(" && mv ") == 1


def test_state_that_git_left_behind_is_found():
    path = applied("team/dev.yaml")
    shutil.move("team/deployments", "deployments")
    put("team" / FOLDER / "terraform.tfstate", state_of())
    (FOLDER / "terraform.tfstate").unlink()
    Path("bpgen.yaml").write_text("libraries: {}\n")
    assert "mv team/deployments/demo/terraform.tfstate" in render(path).stderr


def test_a_new_name_says_that_the_old_deployment_runs_on():
    path = applied()
    assert "as `demo`, whose state is in deployments/demo" in render(path, "name=next").stderr


def test_local_state_beside_a_bucket_warns_until_it_is_migrated():
    path = applied()
    put(FOLDER / "reservations/terraform.tfstate", state_of())
    for _ in range(2):
        result = render(path, REQUEST, BUCKET)
        assert (result.exit_code, "Next:" in result.stdout) == (0, False)
        for root in (FOLDER, FOLDER / "reservations"):
            assert f"terraform -chdir={root} init -migrate-state" in result.stderr
    for file in FOLDER.rglob("terraform.tfstate"):
        file.write_text("")
    assert render(path, REQUEST, BUCKET).stderr == ""


OLD = "gs://acme-state/bpgen/acme-ml/demo"
SHARED = [BUCKET, "terraform.state.prefix=ml"]


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ([BUCKET], SHARED, f"'{OLD}/*.tfstate' gs://acme-state/ml/"),
        ([BUCKET], ["terraform.state.bucket=other"], "init -migrate-state"),
        ([BUCKET], [], f"{OLD}/default.tfstate {FOLDER}/terraform.tfstate"),
        ([BUCKET, REQUEST], [*SHARED, REQUEST], f"State was in {OLD}/reservations"),
        ([BUCKET], [BUCKET, "project=acme-prod"], "init -reconfigure"),
        (SHARED, [*SHARED, "project=acme-prod"], "replaces whatever runs in `acme-ml`"),
    ],
)
def test_a_changed_backend_says_what_to_migrate(before, after, words):
    path = write_blueprint(".", VMS)
    assert render(path, *before).stderr == ""
    assert words in render(path, *after, flags=["--check"]).stderr
    result = render(path, *after)
    assert (result.exit_code, words in result.stderr) == (0, True)
    assert render(path, *after).stderr == ""


def test_a_prefix_that_a_neighbouring_folder_uses_warns():
    render(write_blueprint(".", VMS), *SHARED, REQUEST)
    other = write_blueprint(".", f"name: other\n{VMS}", "other.yaml")
    for prefix, root in [("ml/.", FOLDER), ("ml/reservations", FOLDER / "reservations")]:
        assert f"as {root} did" in render(other, BUCKET, f"terraform.state.prefix={prefix}").stderr
    assert "replaces" not in render(other, BUCKET, "terraform.state.prefix=ml/other").stderr


def test_a_cache_that_cannot_be_written_stops_nothing(monkeypatch):
    monkeypatch.setenv("BPGEN_CACHE_DIR", os.devnull)
    assert render(applied()).exit_code == 0


@pytest.mark.slow
def test_real_state_in_a_folder_of_the_first_release(rig):
    path = write_blueprint(".", f"deletion_protection: false\n{VMS}").resolve()
    folder = released.render(path, Path("deployments").resolve())
    root = rig.terraform(folder)
    root.run("apply", "-auto-approve", "-target=module.services")
    (folder / "main.tf.json").rename("main.tf.json")  # so that only the state can tell
    assert "in project `acme-ml`" in render(path, "project=acme-prod").stderr

    Path("main.tf.json").rename(folder / "main.tf.json")
    root.destroy("-target=module.services")
    assert render(path, "project=acme-prod").exit_code == 0
