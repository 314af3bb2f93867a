"""The git wrapper's failures, as `diff --base` and a library fetch each report them."""

import shutil

import pytest

from tests.support import cli, write_blueprint

COMMANDS = {"base": ["diff", "--base", "main", "."], "library": ["lib", "lock"]}
SLEEP = shutil.which("sleep")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """An empty folder that is the whole PATH, in a project with one git library."""
    write_blueprint(tmp_path, "pools: {}")
    library = f'{{git: "{(tmp_path / "upstream").as_uri()}", ref: abc123}}'
    (tmp_path / "bpgen.yaml").write_text(f"libraries: {{acme: {library}}}", encoding="utf-8")
    (tmp_path / "bin").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


@pytest.mark.parametrize("command", COMMANDS)
def test_git_is_missing(programs, command):
    result = cli(*COMMANDS[command])
    assert (result.exit_code, "put git on PATH" in result.stderr) == (1, True)


@pytest.mark.parametrize("command", COMMANDS)
def test_git_hangs(programs, command, monkeypatch):
    (programs / "git").write_text(f"#!/bin/sh\nexec {SLEEP} 60\n", encoding="utf-8")
    (programs / "git").chmod(0o755)
    monkeypatch.setattr("bpgen.git.TIMEOUT_SECONDS", 0.1)
    result = cli(*COMMANDS[command])
    assert (result.exit_code, "took more than 0.1 seconds" in result.stderr) == (1, True)
