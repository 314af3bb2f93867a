"""Markdown, the gate, and the formats of `validate`."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from tests.review.support import entry, plan_of, real_plan, review, reviewed
from tests.support import EXAMPLES, cli, write_blueprint

WRONG = "pools:\n  main: {machine: a4-highgpu-9g, nodes: 2}\n"


def markdown(plan):
    return review(plan, "--format", "markdown").stdout


def many(number, resource_type, actions):
    return [entry(f"{resource_type}.é{n:05}", actions, {}, {}) for n in range(number)]


def test_a_small_review_is_whole():
    text = markdown(real_plan())
    assert text.startswith("> [!CAUTION]\n> **destroy**: replaces pool train: 32 nodes, 256 GPUs")
    assert "boot disk size: 200 -> 500" in text
    assert "Omitted" not in text


def test_the_least_risky_entries_are_dropped_first_and_counted():
    plan = plan_of(
        *many(2500, "acme_new", "create"),
        *many(40, "acme_old", "delete"),
        *many(1, "google_storage_bucket", "delete"),
        resource_drift=many(3, "acme_drifted", "delete"),
    )
    text = markdown(plan)
    assert 58_000 < len(text.encode()) <= 60_000
    assert text.count("- **destroy**") == 40
    assert text.index("- **data-loss**") < text.index("- **destroy**") < text.index("- **safe**")
    left_out = f"{2500 - text.count('- **safe**'):,}"
    assert f"first:** {left_out} changes: {left_out} safe; 3 notes" in text


def test_even_destructive_entries_are_never_dropped_silently():
    text = markdown(
        plan_of(*many(2500, "acme_old", "delete"), entry("a." + "x" * 99_000, "delete"))
    )
    assert len(text.encode()) <= 60_000
    assert f"{2501 - text.count('- **destroy**'):,} destroy. " in text


def test_names_stay_text():
    key = "<img src=x> [a](b) *c* `d` _e_ | @all #1 https://example.com &amp;\n# f\x1b[31m"
    plan = plan_of(entry(f'google_storage_bucket.x["{key}"]', "delete", {}))
    html = MarkdownIt().render(markdown(plan))
    assert set(re.findall(r"<(\w+)", html)) == {"blockquote", "p", "strong", "ul", "li", "code"}
    assert "&lt;img src=x&gt; [a](b) *c* `d` _e_ |" in html
    assert not re.search(r"@all|#1|://|\x1b", html)
    assert "\x1b" not in review(plan).stdout


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([], 0),
        (["--fail-on", "data-loss"], 0),
        (["--fail-on", "destroy"], 3),
        (["--fail-on", "destroy", "--acknowledge", "pool train"], 0),
        (["--fail-on", "destroy", "--acknowledge", "llm-train/pool train=destroy"], 0),
        (["--fail-on", "destroy", "--acknowledge", "pool train=restart"], 3),
        (["--fail-on", "destroy", "--acknowledge", "pool train=anything"], 3),
        (["--fail-on", "destroy", "--acknowledge", "other/pool train"], 3),
        (["--fail-on", "destroy", "--acknowledge", "pool"], 3),
        (["--fail-on", "restart", "--acknowledge", "pool train"], 3),
        (["--fail-on", "safe", "--acknowledge", "pool train", "--acknowledge", "pool eval"], 0),
        (["--fail-on", "worse"], 2),
    ],
)
def test_gate(arguments, status):
    assert review(real_plan(), *arguments).exit_code == status


def test_an_acknowledged_change_is_still_reported():
    report = reviewed(real_plan(), "--acknowledge", "pool train")
    assert report["impact"] == "destroy"
    assert [change["acknowledged"] for change in report["changes"]] == [True, False]


def test_the_gate_says_how_to_pass_it():
    stderr = review(real_plan(), "--fail-on", "restart", "--acknowledge", "pool trian").stderr
    assert "did you mean `pool train`?" in stderr
    assert "--acknowledge 'pool train=destroy'" in stderr


@pytest.fixture
def repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    write_blueprint(tmp_path, WRONG, "ml team/a,100%.yaml")
    monkeypatch.chdir(tmp_path / "ml team")
    return tmp_path


def test_annotations_point_at_the_blueprint_from_the_top_of_the_repository(repository):
    result = cli("validate", ".", "--format", "github")
    (line,) = result.stdout.splitlines()
    assert result.exit_code == 1
    assert line.startswith("::error file=ml team/a%2C100%25.yaml,line=6,col=19,endColumn=32,title=")
    assert "a4-highgpu-9g" in line
    assert "%0AFix: " in line


def test_a_fault_inside_a_library_is_marked_in_the_teams_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_blueprint(".", "extends: builtin:pretraining-gke\norchestrator: vms\n")
    lines = cli("validate", "blueprint.yaml", "--format", "github").stdout.splitlines()
    inherited = [line for line in lines if "%0Abuiltin:pretraining-gke" in line]
    assert inherited
    assert all(" file=blueprint.yaml," in line for line in inherited)


def test_sarif(repository):
    def results():
        log = json.loads(cli("validate", ".", "--format", "sarif").stdout)
        assert log["version"] == "2.1.0"
        return log["runs"][0]["tool"]["driver"]["rules"], log["runs"][0]["results"]

    rules, (result,) = results()
    assert (rules[result["ruleIndex"]]["id"], result["level"]) == (result["ruleId"], "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "ml%20team/a%2C100%25.yaml"},
        "region": {"startLine": 6, "startColumn": 19, "endColumn": 32},
    }
    write_blueprint(repository, f"# moved down\n{WRONG}", "ml team/a,100%.yaml")
    assert results()[1][0]["partialFingerprints"] == result["partialFingerprints"]


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_only_diff_says_that_it_is_a_prediction(output_format):
    example = EXAMPLES / "a4-gke.yaml"
    assert "prediction" in cli("diff", example, example, "--format", output_format).stdout
    assert "prediction" not in review(real_plan(), "--format", output_format).stdout


@pytest.mark.parametrize("orchestrator", ["gke", "slurm", "vms", "cluster-director"])
@pytest.mark.parametrize("edit", ["nodes=0", "capacity.active=false"])
def test_diff_calls_an_emptied_pool_destroyed(orchestrator, edit, tmp_path):
    pool = {"machine": "a4-highgpu-8g", "nodes": 4}
    reserved = {**pool, "capacity": {"type": "reservation", "name": "r"}}
    pools = {"train": reserved, "spare": {**pool, "capacity": "spot"}}
    path = write_blueprint(tmp_path, {"orchestrator": orchestrator, "pools": pools})
    first_line = cli("diff", path, path, "--set", f"pools.train.{edit}").output.splitlines()[0]
    assert re.fullmatch("DESTROY: (empties|deletes) pool train: 4 nodes, 32 GPUs", first_line)
