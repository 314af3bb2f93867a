"""Under OpenTofu, a custom module uses the root's provider version and settings."""

import json
import re
from pathlib import Path

import pytest

import bpgen
from bpgen.terraform import compose
from tests.rig import tools
from tests.rig.terraform import Terraform
from tests.support import render, write_blueprint

OVERRIDE = "bpgen_override.tofu.json"
OURS = "registry.terraform.io/hashicorp/google"
THEIRS = "registry.opentofu.org/hashicorp/google"
BUCKET = 'resource "google_storage_bucket" "b" {\n  name = "%s"\n  location = "US"\n}\n'


def requires(entry):
    return f"terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n"


def blueprint(source="./m"):
    pools = {"p": {"machine": "n2-standard-8", "nodes": 1}}
    modules = {"m": {"source": source}}
    keys = {"orchestrator": "vms", "pools": pools, "terraform": {"modules": modules}}
    return write_blueprint(".", keys)


def overrides(source="./m"):
    files = compose(bpgen.load(blueprint(source))).files
    found = {path: json.loads(data) for path, data in files.items() if path.endswith(OVERRIDE)}
    return {path: config["terraform"]["required_providers"] for path, config in found.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BUCKET, {"google": {"source": OURS}}),
        (requires('google = ">= 6"'), {"google": {"source": OURS, "version": ">= 6"}}),
        (
            requires('g = { source = "hashicorp/google", configuration_aliases = [g.east] }'),
            {"g": {"source": OURS, "configuration_aliases": ["g.east"]}},
        ),
        (requires(f'google = {{ source = "{OURS}" }}'), None),
        (requires('google = { source = "acme/google" }'), None),
        ('variable "x" {}', None),
    ],
)
def test_a_local_module_is_pointed_at_the_roots_provider(files, text, expected):
    files.write("m/main.tf", text)
    assert overrides() == ({f"custom/m/{OVERRIDE}": expected} if expected else {})


def test_a_remote_module_gets_a_pinned_provider(files):
    pinned = {OVERRIDE: {"google-opentofu": {"source": THEIRS, "version": "~> 7.33"}}}
    assert overrides("a/b/google") == pinned
    files.write("m/main.tf", 'module "x" {\n  source = "a/b/aws"\n}')
    assert overrides() == pinned


def plugins_of_both_registries():
    for registry in ("registry.terraform.io", "registry.opentofu.org"):
        version = Path("plugins", registry, "hashicorp/google/7.33.0")
        version.mkdir(parents=True)
        for platform in (tools.kit("terraform") / "plugins" / OURS / "7.33.0").iterdir():
            (version / platform.name).symlink_to(platform)
    return f"-plugin-dir={Path('plugins').resolve()}"


def providers_in_state(folder):
    resources = json.loads((folder / "terraform.tfstate").read_bytes())["resources"]
    return {r["module"]: re.search('"(.*)"', r["provider"])[1] for r in resources}


@pytest.mark.slow
def test_opentofu_needs_one_provider_and_an_upgrade_changes_no_resource(files, google):
    stated = requires('google = { source = "hashicorp/google", version = ">= 6" }')
    bucket = BUCKET.replace("}", '  project = "acme-ml"\n}')
    files.write("m/main.tf", stated + bucket % "outer" + 'module "in" {\n  source = "./in"\n}')
    files.write("m/in/main.tf", bucket % "inner")
    folder, both = render(".", blueprint()), plugins_of_both_registries()
    root = Terraform(folder, "tofu", google.environment).init()  # only Terraform's registry
    assert THEIRS not in (folder / ".terraform.lock.hcl").read_text()

    for file in folder.rglob(OVERRIDE):
        file.unlink()  # as 0.1.0 rendered it
    targets = ["-target=module.services", "-target=module.custom_m"]
    root.init(both).run("apply", "-auto-approve", *targets)
    before = providers_in_state(folder)
    assert (before["module.services"], before["module.custom_m"]) == (OURS, THEIRS)

    render(".", blueprint())
    plan = root.init(both).plan(*targets)
    assert (plan.actions, len(plan.all("google_storage_bucket"))) == ({}, 2)
    root.apply(plan)
    assert set(providers_in_state(folder).values()) == {OURS}


@pytest.mark.slow
def test_a_module_that_keeps_opentofus_provider_gets_the_project(files):
    data = {"data": {"google_client_config": {"this": {}}}}
    project = {"input": "${data.google_client_config.this.project}"}
    files.write(
        "m/main.tf.json", json.dumps(data | {"resource": {"terraform_data": {"p": project}}})
    )
    folder = render(".", blueprint())

    plan = (
        Terraform(folder, "tofu").init(plugins_of_both_registries()).plan("-target=module.custom_m")
    )
    assert plan.one("terraform_data")["input"] == "acme-ml"
    assert (folder / ".terraform.lock.hcl").read_text().count("~> 7.33") == 2
