"""Finding Node.js, and telling when `make` has to bring it."""

import sysconfig

import pytest

from bpgen.cdk import find_node, is_new_enough


def node_in(folder, version):
    folder.mkdir()
    program = folder / "node"
    program.write_text(f"#!/bin/sh\necho {version}\n")
    program.chmod(0o755)
    return str(program)


def test_the_environments_own_node_comes_before_the_one_on_path(tmp_path, monkeypatch):
    monkeypatch.delenv("JSII_NODE", raising=False)
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path / "venv"))
    monkeypatch.setenv("PATH", str(tmp_path / "system"))
    assert find_node() is None

    system = node_in(tmp_path / "system", "v18.19.0")
    assert find_node() == system
    own = node_in(tmp_path / "venv", "v22.1.0")
    assert find_node() == own
    monkeypatch.setenv("JSII_NODE", system)
    assert find_node() == system


@pytest.mark.parametrize(
    ("version", "enough"), [("v18.19.0", False), ("", False), ("v20.0.0", True), ("v100.1.0", True)]
)
def test_an_old_or_broken_node_will_not_do(tmp_path, version, enough):
    assert is_new_enough(node_in(tmp_path / "bin", version)) == enough
