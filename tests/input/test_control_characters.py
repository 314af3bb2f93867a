"""No control character in a value, a key or a file name reaches a terminal, a log or a README."""

import unicodedata

import pytest

from tests.support import cli, write_blueprint

# Not a colour code, which click strips from piped output anyway.
ESCAPED, RAW = r"a\e]0;x\a\0\x9b\x7fb", "a\x1b]0;x\a\x9b\x7fb"
VALID = f"""
description: "{ESCAPED}"
orchestrator: vms
waive: {{zone-not-listed: "{ESCAPED}"}}
pools: {{p: {{machine: n2-standard-8, nodes: 1, startup_script: "{ESCAPED}"}}}}
terraform:
  modules: {{m: {{source: a/b/google, inputs: {{value: {{"{ESCAPED}": "{ESCAPED}"}}}}}}}}
"""
INVALID = f"""
"{ESCAPED}": 1
orchestrator: "{ESCAPED}"
labels: {{"{ESCAPED}": "{ESCAPED}"}}
pools: {{p: {{machine: "{ESCAPED}", nodes: 1}}}}
"""
COMMANDS = [
    "validate FILE",
    "validate FILE --format=json",
    "validate FILE --format=github",
    "validate FILE --format=sarif",
    "explain FILE",
    "explain FILE --explicit",
    "explain FILE description",
    "explain FILE terraform",
    "explain FILE TEXT",
    "diagram FILE",
    "diff PLAIN FILE",
    "diff PLAIN FILE --format=markdown",
    "lib show FILE",
    "lib show TEXT",
    "render FILE --check",
    "render FILE",
    "topology TEXT",
    "review FILE",
    "machines TEXT",
]


def controls(text):
    return {c for c in text if unicodedata.category(c) == "Cc" and c != "\n"}


@pytest.mark.parametrize("blueprint", [VALID, INVALID], ids=["valid", "invalid"])
@pytest.mark.parametrize("command", COMMANDS)
def test_commands(command, blueprint, tmp_path):
    plain = "orchestrator: vms\npools: {p: {machine: n2-standard-8, nodes: 1}}"
    words = {
        "FILE": write_blueprint(tmp_path / RAW, blueprint),
        "PLAIN": write_blueprint(tmp_path, plain),
        "TEXT": RAW,
    }
    output = cli(*(words.get(word, word) for word in command.split())).output
    assert not controls(output)
    assert output or (blueprint is VALID and "github" in command)


def test_the_readme(tmp_path):
    assert cli("render", write_blueprint(tmp_path, VALID)).exit_code == 0
    readme = (tmp_path / "deployments/demo/README.md").read_text(encoding="utf-8")
    assert ("\na \\]0;x    b\n" in readme, controls(readme)) == (True, set())
