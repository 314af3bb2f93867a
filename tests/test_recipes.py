"""Follows docs/architecture.md's recipes, with its own code blocks, on a copy of the source."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap

import pytest

from tests.support import REPOSITORY, write_blueprint

pytestmark = pytest.mark.slow

TRAITS = "generator/bpgen/catalog/orchestrators.py"
POOL = {"machine": "a9-highgpu-8g", "nodes": 4, "capacity": {"type": "reservation", "name": "r"}}
WRITE_SCHEMAS = """
from pathlib import Path
from scripts.generate import generated_by
for path, text in generated_by("schemas").items():
    Path(path).write_text(text)
"""


def code_blocks():
    """Those whose first line names a file."""
    page = (REPOSITORY / "docs/architecture.md").read_text("utf-8")
    blocks = map(textwrap.dedent, re.findall(r"```\w+\n(.*?) *```", page, re.DOTALL))
    return dict(found.groups() for b in blocks if (found := re.match(r"# (\S+)\n(.*)", b, re.S)))


def python(copy, *arguments, ok=0):
    environment = {**os.environ, "PYTHONPATH": str(copy / "generator")}
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=copy,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == ok, result.stderr
    return result


def bpgen(copy, *arguments, ok=0):
    return python(copy, "-m", "bpgen", *arguments, ok=ok).stdout


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    for part in ("generator", "modules", "schemas", "blueprints", "scripts"):
        shutil.copytree(REPOSITORY / part, folder / part)
    blocks = code_blocks()
    row, table = blocks.pop(TRAITS), folder / TRAITS
    text = re.sub(r"(?<=Orchestrator = Literal\[)", '"batch-vms", ', table.read_text("utf-8"))
    table.write_text(text.replace("Traits] = {\n", f"Traits] = {{\n{row}"), "utf-8")
    for path, block in blocks.items():
        (folder / path).parent.mkdir(exist_ok=True)
        with (folder / path).open("a", encoding="utf-8") as file:
            file.write(f"\n{block}")
    python(folder, "-c", WRITE_SCHEMAS)
    return folder


@pytest.mark.parametrize(
    ("orchestrator", "title"),
    [("batch-vms", "Batch VMs"), ("gke", "GKE"), ("cluster-director", "Cluster Director")],
)
def test_every_command_works_on_what_was_added(orchestrator, title, copy, tmp_path):
    keys = {"orchestrator": orchestrator, "workload": {"type": "pretraining", "model_size": "70B"}}
    old = write_blueprint(tmp_path, keys | {"pools": {"main": POOL}}, "old.yaml")
    new = write_blueprint(tmp_path, keys | {"pools": {"main": POOL | {"nodes": 6}}}, "new.yaml")

    assert json.loads(bpgen(copy, "validate", old, "--format", "json"))["diagnostics"] == []

    explained = json.loads(bpgen(copy, "explain", old, "--format", "json"))
    assert explained["totals"]["gpus"] == 32
    assert explained["choices"][0]["reason"] == f"The blueprint asks for {title}."

    picture = bpgen(copy, "diagram", old)
    assert f"{title} · acme-ml" in picture
    assert "a9-highgpu-8g" in picture

    (change,) = json.loads(bpgen(copy, "diff", old, new, "--format", "json"))["changes"][:1]
    assert (change["subject"], change["impact"]) == ("pool main", "grow")
    assert change["after"]["accelerators"] == 48


def test_the_new_orchestrator_renders_and_gets_the_rules_of_its_traits(copy, tmp_path):
    path = write_blueprint(tmp_path, {"orchestrator": "batch-vms", "pools": {"main": POOL}})
    bpgen(copy, "render", path, "-o", tmp_path)
    pool = json.loads((tmp_path / "demo/main.tf.json").read_bytes())["module"]["pool_main"]
    assert (pool["nodes"], len(pool["nics"])) == (4, 10)

    wrong = ["--set", "pools.main.taints=[{key: k}]", "--set", "pools.main.image=cos"]
    found = json.loads(bpgen(copy, "validate", path, *wrong, "--format", "json", ok=1))
    assert {d["code"] for d in found["diagnostics"]} == {"setting-ignored", "image-not-offered"}


def test_the_frozen_advisor_says_what_to_state(copy, tmp_path):
    keys = {"orchestrator": "batch-vms", "workload": {"type": "pretraining", "model_size": "70B"}}
    found = bpgen(copy, "validate", write_blueprint(tmp_path, keys), "--format", "json", ok=1)
    (diagnostic,) = json.loads(found)["diagnostics"]
    assert diagnostic["fix"] == "state the pool's `machine`, `capacity` and size"
