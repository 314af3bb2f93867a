"""The tables in reviews/data/ cover every module, resource type and call."""

import json
import re
import subprocess

import pytest

import bpgen
from bpgen.reviews import data
from bpgen.reviews.subjects import subject_of
from bpgen.reviews.tables import module_tables, resource_tables
from bpgen.terraform import compose
from tests.rig import tools
from tests.rig.terraform import Terraform, offline_environment
from tests.support import CASES, EXAMPLES, REPOSITORY, render

MODULES = sorted(path.parent for path in REPOSITORY.glob("modules/*/main.tf"))
BLUEPRINTS = sorted([*CASES.glob("*.yaml"), *EXAMPLES.glob("*.yaml")])


def declared(module, block):
    text = "\n".join(file.read_text(encoding="utf-8") for file in module.glob("*.tf"))
    return set(re.findall(rf'^{block} "(\w+)"', text, re.MULTILINE))


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.name)
def test_module_is_known(module):
    resources, table = resource_tables(), module_tables().get(module.name)
    types = declared(module, "resource")
    assert types - resources.keys() == set(), "add these to reviews/data/resources.toml"
    assert table, "add it to reviews/data/modules.toml"
    listed = {path.partition(".")[0] for path in table.settings}
    assert declared(module, "variable") - listed == set(), "add these to reviews/data/modules.toml"
    assert table.deleted >= max(resources[name].deleted for name in types)


def test_every_call_has_a_subject():
    calls = set()
    for path in BLUEPRINTS:
        folder = compose(bpgen.load(path))
        calls.update(*(root.modules for root in (folder.root, *folder.other_roots.values())))
    assert {"controller", "pool_train", "network"} <= calls
    assert {call for call in calls if not subject_of(call)} == set()


@pytest.mark.slow
def test_every_attribute_is_in_the_provider(tmp_path):
    terraform = Terraform(render(tmp_path, CASES / "a4-gke.yaml")).init()
    providers = json.loads(
        subprocess.check_output(
            [tools.program("terraform"), "providers", "schema", "-json"],
            cwd=terraform.folder,
            env=offline_environment(),
        )
    )["provider_schemas"]
    schemas = {k: v["block"] for p in providers.values() for k, v in p["resource_schemas"].items()}

    def has(block, path):
        key, _, rest = path.partition(".")
        if inner := block.get("block_types", {}).get(key):
            return not rest or has(inner["block"], rest)
        return key in block.get("attributes", {})

    resources = resource_tables()
    everywhere = set.intersection(*(set(table.settings) for table in resources.values()))
    missing = {
        f"{name}.{path}"
        for name, table in resources.items()
        if name in schemas
        for path in {*table.settings, *table.shown} - everywhere
        if not has(schemas[name], path)
    }
    assert len(resources.keys() & schemas.keys()) > 25
    assert missing == {"google_container_node_pool.node_config.node_image_config"}  # from 7.37


def test_the_keys_that_blame_prefers_are_blueprint_keys():
    schema = (REPOSITORY / "schemas" / "blueprint.schema.json").read_text(encoding="utf-8")
    rows = [*data.load("calls").values(), *data.load("topics").values()]
    keys = {key for row in rows for key in row.get("keys", ())}
    assert {"login", "release_channel"} <= keys
    assert {key for key in keys if f'"{key}": {{' not in schema} == set()
