from pathlib import Path

import pytest

import bpgen
from bpgen import pipeline
from bpgen.project import workspace
from tests.libraries.conftest import BASE, HEAD, lines


def test_names_clash(files):
    files.team()
    files.write("z/other.yaml", "extends: ../base.yaml\nname: team")
    error = files.error(".")
    assert (error.code, lines(error)) == ("duplicate-name", ["z/other.yaml:2", "team.yaml:3"])


@pytest.mark.parametrize(
    ("prefix", "codes"),
    [
        ("bpgen/acme-ml/a/", ["duplicate-state"]),
        # The backend joins the prefix and the file's name with Go's path.Join, which cleans these.
        ("bpgen//acme-ml/./a/.", ["duplicate-state"]),
        ("bpgen/acme-ml/b/../a", ["duplicate-state"]),
        ("bpgen/acme-ml/A", []),
        ("bpgen/acme-ml/a/b", []),
        ("null", []),
    ],
)
def test_state_clashes(files, prefix, codes):
    files.team("terraform: {state: {bucket: tfstate}}", name="a")
    files.team(f"terraform: {{state: {{bucket: 'gs://tfstate', prefix: {prefix}}}}}", name="b")
    assert [error.code for error in files.errors(".")] == codes


@pytest.mark.parametrize(
    ("other", "codes"),
    [
        ("{nodes: 4}", []),
        ("{nodes: 5}", ["reservation-overbooked"] * 2),
        ("{max_nodes: 5}", ["reservation-overbooked"] * 2),
        ("{nodes: 5, capacity: {name: another}}", []),
        ("{nodes: 5, capacity: {project: other-project}}", []),
        ("{capacity: {name: projects/acme-ml/reservations/block}}", ["reservation-overbooked"] * 2),
        ("{nodes: 2, capacity: {total: 16}}", ["reservation-mismatch"]),
        ("{nodes: 2, machine: a3-ultragpu-8g}", ["reservation-mismatch"]),
    ],
)  # fmt: skip
def test_a_reservation_is_shared(files, other, codes):
    files.team("pools: {train: {capacity: {total: 12}}}", name="a")
    files.team(f"pools: {{train: {other}}}", name="b")
    assert files.errors("b.yaml") == []
    assert [error.code for error in files.errors(".")] == codes


@pytest.mark.parametrize(("buyer", "other"), ["ab", "ba"])
def test_a_prefix_clashes_with_the_state_of_anothers_requests(files, buyer, other):
    pool = "{machine: g2-standard-8, capacity: {name: own, request: true, total: 8}}"
    state = "terraform: {state: {bucket: tfstate, prefix: %s}}\n"
    files.team(state % "ml" + f"pools: {{train: {pool}}}", name=buyer)
    files.team(state % "ml/reservations/", name=other)
    assert "gs://tfstate/ml/reservations," in files.error(".").message


def test_only_one_blueprint_buys_a_reservation(files):
    pool = "{machine: g2-standard-8, capacity: {request: true, total: 16}}"
    for name in "ab":
        files.team(f"pools: {{train: {pool}}}", name=name)
    assert "also creates" in files.error(".").message


OTHER_FILES = {
    "bpgen.yaml": "libraries: {acme: {path: lib}}",
    "lib/plain.yaml": HEAD,
    "lib/named.yaml": BASE + "name: fallback",
    "unused.yaml": BASE + "name: '{{ nodes }}'",
    "labels.yaml": "version: 1\nlabels: {a: b}",
    "policy.yaml": "version: 1\npolicy: {max_accelerators: 8}",
    "bare-policy.yaml": "allowed_zones: [x]\nlocked: [project]",
    "shape.json": '{"$schema": "x", "description": "y"}',
    "plan.json": '{"format_version": "1.2", "values": "' + "x" * 2_000_000 + '"}',
    "list.json": "[1]",
    "package.json": '{"name": "x", "version": "1.0.0", "description": "y"}',
    "module/main.tf.json": '{"terraform": {}, "resource": {}}',
    "ci.yml": "name: ci\non: push\njobs: {a: !reference [b]}",
    "cloudbuild.yaml": "steps: [{name: x}]",
    "compose.yaml": "version: '3'\nservices: {}",
    "chart/templates/pod.yaml": "{{- if .Values.x }}\nkind: Pod\n{{- end }}",
    "job.yaml": "apiVersion: v1\nkind: A\n---\napiVersion: v1\nkind: B",
    "values.yaml": "# nothing yet",
}


def test_other_files_are_not_clusters(files):
    for path, text in OTHER_FILES.items():
        files.write(path, text)
    files.team(extends="[base.yaml, labels.yaml]")
    files.team(extends="./team.yaml", name="staging")
    found = pipeline.check_all([Path()])
    assert [str(checked.path) for checked in found] == ["staging.yaml", "team.yaml"]
    assert {d.location.file: (d.severity, d.code) for d in pipeline.diagnostics_of(found)} == {
        "bare-policy.yaml": ("warning", "unused-policy"),
        "policy.yaml": ("warning", "unused-policy"),
        "lib/named.yaml": ("warning", "skipped-blueprint"),
        "unused.yaml": ("warning", "skipped-blueprint"),
    }


@pytest.mark.parametrize(
    "text",
    [
        "version: 1\nextends: ./base.yaml",
        "extends: ./base.yaml\nnmae: x",
        "version: 1\nname: x",
        "verison: 1\nname: x\nprojct: y\npool: {}",
        "version: 1\nname: x\nproject: y\njobs: 3",
        "version: 1\nname: [x",
        "- version: 1\n  project: x",
        "<<<<<<< HEAD\nname: x\n=======",
        '{"version": 1, "name": "x", "pools": {',
        "",
    ],
)
@pytest.mark.parametrize("name", ["x.yaml", "x.json"])
def test_a_broken_blueprint_is_never_skipped(files, text, name):
    files.team()
    files.write(name, text)
    assert name in {error.location.file for error in files.errors(".")}


def test_a_folder_without_a_cluster_is_an_error(files):
    with pytest.raises(bpgen.BpgenError, match="no blueprint"):
        files.errors(".")


def test_the_project_file_is_read_and_blamed_once(files, monkeypatch):
    files.write("bpgen.yaml", "polcy: {}")
    for name in "abc":
        files.write(f"{name}/team.yaml", f"extends: ../base.yaml\nname: {name}")
    reads, read = [], workspace.read_masked
    monkeypatch.setattr(workspace, "read_masked", lambda file: reads.append(file) or read(file))
    assert files.error(".").code == "unknown-key"
    assert reads == [Path("bpgen.yaml")]
