"""Short ways to write a blueprint and run bpgen on it."""

import io
import os
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

import bpgen
from bpgen.cli import main
from bpgen.terraform import compose
from tests.rig.terraform import Terraform

REPOSITORY = Path(__file__).parents[1]
EXAMPLES = REPOSITORY / "examples"
CASES = REPOSITORY / "tests" / "cases"

HEADER = {"version": 1, "name": "demo", "project": "acme-ml", "zone": "us-central1-b"}


def load_yaml(text):
    return YAML(typ="safe").load(text)


def dump_yaml(data):
    yaml, stream = YAML(), io.StringIO()
    yaml.width = 100
    yaml.dump(data, stream)
    return stream.getvalue()


def write_blueprint(folder, content, name="blueprint.yaml"):
    """Writes YAML text or a dict, adding whichever of version, name, project and zone it lacks."""
    text = textwrap.dedent(content).lstrip("\n") if isinstance(content, str) else dump_yaml(content)
    given = {line.partition(":")[0] for line in text.splitlines()}
    header = "".join(f"{key}: {value}\n" for key, value in HEADER.items() if key not in given)
    path = Path(folder) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(header + text, encoding="utf-8")
    return path


def cli(*arguments, stdin=None):
    """Runs the command in this process. A traceback fails the test."""
    return CliRunner().invoke(main, [str(a) for a in arguments], stdin, catch_exceptions=False)


def render(folder, blueprint, *overrides):
    """Renders a blueprint (a path, text or a dict) below `folder`, and returns its own folder."""
    path = blueprint if isinstance(blueprint, Path) else write_blueprint(folder, blueprint)
    return bpgen.write(bpgen.load(path, overrides=overrides), Path(folder) / "deployments")


def composed(folder, blueprint, *overrides):
    """The deployment's folder as data, with nothing synthesized or written."""
    path = blueprint if isinstance(blueprint, Path) else write_blueprint(folder, blueprint)
    return compose(bpgen.load(path, overrides=overrides))


def plan(folder, blueprint, *overrides, program="terraform"):
    """A real, offline first plan."""
    return Terraform(render(folder, blueprint, *overrides), program).init().plan()


def skip_unless(condition, reason):
    """For what only some machines have. CI sets BPGEN_TEST_NO_SKIPS, so there it must run."""
    if not condition:
        (pytest.fail if os.environ.get("BPGEN_TEST_NO_SKIPS") else pytest.skip)(reason)


def assert_golden(name, text):
    """Compares with tests/golden/NAME. `make generate` refreshes tests marked `golden`."""
    path = REPOSITORY / "tests" / "golden" / name
    if os.environ.get("UPDATE_GOLDEN"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8"), "if this is intended, run `make generate`"


def assert_addresses(name, planned):
    """A line that goes needs a `moved` block. A name that changes would replace the resource."""
    lines = (f"{c['address']} {c['change']['after'].get('name') or ''}" for c in planned.changes)
    assert_golden(f"addresses/{name}.txt", "".join(f"{line.rstrip()}\n" for line in sorted(lines)))
