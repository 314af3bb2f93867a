"""What a module's folder holds, and what of it reaches a deployment."""

import pytest

from bpgen.terraform.modules import module_files
from scripts.generators.module_reference import by_label, read_hcl
from tests.modules.support import MODULES, NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_deployment_gets_only_what_terraform_reads(name):
    chart = {"chart/Chart.yaml", "chart/templates/objects.yaml"} if name == "gke-objects" else set()
    assert module_files(name).keys() == {f.name for f in (MODULES / name).glob("*.tf")} | chart


@pytest.mark.parametrize("name", NAMES)
def test_a_validation_message_starts_with_its_variable(name):
    for variable, body in by_label(read_hcl(MODULES / name / "variables.tf"), "variable").items():
        for rule in body.get("validation", []):
            assert rule["error_message"].startswith((f"`{variable}`", f"`{variable}."))


def test_a_readme_gives_types_and_defaults():
    readme = (MODULES / "gke-node-pool/README.md").read_text("utf-8")
    assert 'source = "./modules/gke-node-pool"' in readme
    assert "| `zone` | `string` |  | yes |" in readme
    assert '| `image_type` | `string` | `"COS_CONTAINERD"` |  |' in readme
    assert "| `taints` | [`list of object`](#taints) | `[]` |  |" in readme
    assert "optional(bool, true)" in readme.partition("### management")[2]
