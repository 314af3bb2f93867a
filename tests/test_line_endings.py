"""A checkout with `core.autocrlf=true`, as Git for Windows makes, gives the same bytes."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support import REPOSITORY, cli, write_blueprint

BLUEPRINT = """
extends: [acme:base, local:base]
orchestrator: vms
pools:
  p:
    machine: n2-standard-8
    nodes: 1
    startup_script: |
      echo one
      echo two
terraform:
  modules:
    m: {source: ./module}
"""
BINARY = b"\x89PNG\r\n\x1a\n\0\0"
FOLDER = Path("deployments/demo")


def git(*arguments, folder="."):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.decode()


def commit(folder):
    for command in (["init"], ["add", "--all"], ["commit", "--message=Add"]):
        git(*command, folder=folder)


def contents(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and ".bpgen-work" not in p.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """A rendered project with a pinned library, a local one and a module of its own."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", os.devnull)
    monkeypatch.setenv("BPGEN_CACHE_DIR", str(tmp_path / "cache"))
    files = {
        "library/base.yaml": b"version: 1\nlabels:\n  team: ml\n",
        "origin/bpgen.yaml": b"libraries:\n  acme: {git: ../library}\n  local: {path: lib}\n",
        "origin/lib/base.yaml": b"version: 1\ndescription: |\n  One.\n  Two.\n",
        "origin/module/main.tf": b"locals {\n  text = <<EOT\none\nEOT\n}\n",
        "origin/module/run.sh": b"#!/bin/sh\necho caf\xe9\n",
        "origin/module/logo.png": BINARY,
    }
    for path, data in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(data)
    commit(tmp_path / "library")
    monkeypatch.chdir(tmp_path / "origin")
    write_blueprint(".", BLUEPRINT)
    assert cli("lib", "lock").exit_code == cli("render", "blueprint.yaml").exit_code == 0
    return tmp_path / "origin"


def check_out_on_windows(origin):
    commit(origin)
    git("clone", "--config", "core.autocrlf=true", origin, origin.with_name("windows"))
    os.chdir(origin.with_name("windows"))
    for path in ("blueprint.yaml", "bpgen.lock", "lib/base.yaml", "module/run.sh"):
        assert b"\r\n" in Path(path).read_bytes()


def without_attributes():
    """As 0.1.0 left a folder."""
    manifest = json.loads((FOLDER / ".bpgen-manifest.json").read_bytes())
    del manifest["files"][".gitattributes"]
    (FOLDER / ".bpgen-manifest.json").write_text(json.dumps(manifest))
    (FOLDER / ".gitattributes").unlink()


def test_the_folder_and_a_new_render_have_the_same_bytes(origin):
    check_out_on_windows(origin)
    assert cli("render", "blueprint.yaml", "--check").exit_code == 0
    assert cli("render", "blueprint.yaml", "-o", "again").exit_code == 0
    assert contents(FOLDER) == contents(Path("again/demo")) == contents(origin / FOLDER)
    assert (FOLDER / "custom/m/logo.png").read_bytes() == BINARY


def test_a_converted_folder_is_out_of_date_and_is_repaired_without_force(origin):
    expected = contents(FOLDER)
    without_attributes()
    check_out_on_windows(origin)

    checked = cli("render", "blueprint.yaml", "--check")
    assert (checked.exit_code, "edited" in checked.stdout) == (3, False)
    assert all(f"stale    {path}" in checked.stdout for path in expected if path.suffix == ".sh")
    assert cli("render", "blueprint.yaml").exit_code == 0
    assert contents(FOLDER) == expected


@pytest.mark.parametrize(("own", "warns"), [("* linguist-generated\n", True), ("* -text\n", False)])
def test_the_users_own_attributes_stay(own, warns, origin):
    without_attributes()
    (FOLDER / ".gitattributes").write_text(own)
    for flags in ([], ["--force"], ["--check"]):
        result = cli("render", "blueprint.yaml", *flags)
        assert (result.exit_code, "Add `* -text`" in result.stderr) == (0, warns)
    assert (FOLDER / ".gitattributes").read_text() == own


def test_bpgens_own_scripts_are_not_converted_either(tmp_path):
    (tmp_path / ".gitattributes").write_bytes((REPOSITORY / ".gitattributes").read_bytes())
    (tmp_path / "boot.sh").write_bytes(b"true\n")
    commit(tmp_path)
    git("clone", "--config", "core.autocrlf=true", tmp_path, tmp_path / "windows")
    assert (tmp_path / "windows/boot.sh").read_bytes() == b"true\n"
