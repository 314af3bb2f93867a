"""The modules, as their tests need them."""

import shutil

from scripts.generators.module_reference import by_label, read_hcl
from tests.support import REPOSITORY

MODULES = REPOSITORY / "modules"
NAMES = sorted(path.parent.name for path in MODULES.glob("*/main.tf"))


def example_inputs(name):
    """What a module's example passes to it."""
    calls = by_label(read_hcl(MODULES / name / "example/main.tf"), "module")
    (call,) = (call for call in calls.values() if call["source"] == f"../../{name}")
    return {key: value for key, value in call.items() if key not in ("source", "depends_on")}


def copy_variables(name, folder):
    """A module without its resources checks its inputs, and needs no provider."""
    (folder / name).mkdir(parents=True)
    shutil.copy(MODULES / name / "variables.tf", folder / name)
