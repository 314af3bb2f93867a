"""Synthesis in the CDKTF worker, and in a team's own app."""

import json

import pytest

import bpgen
from bpgen.terraform.root import Expr, Root
from bpgen.terraform.synth import describe, synthesize
from tests.support import EXAMPLES


def root_with(name, state=None, **inputs):
    root = Root(state)
    root.add(name, "example", **inputs)
    return root


def test_nothing_of_one_stack_reaches_the_next():
    synthesize(root_with("first", {"bucket": "acme-state", "prefix": "a"}, size=1))
    config = json.loads(synthesize(root_with("second", size=2)))

    assert config["module"] == {"second": {"source": "./modules/example", "size": 2}}
    assert "backend" not in config["terraform"]


def test_a_key_named_proto_cannot_alter_later_stacks():
    with pytest.raises(bpgen.BpgenError, match="__proto__"):
        synthesize(root_with("first", labels={"__proto__": {"version": "6.6.6"}}))
    assert b"6.6.6" not in synthesize(root_with("second"))


@pytest.mark.slow
def test_the_worker_agrees_with_cdktfs_python_constructs(tmp_path):
    from bpgen.cdk.stacks import App, TerraformHclModule, TerraformStack

    root = root_with(
        "odd",
        text=["", "é\u2028😀\n", "${x}", "TfToken[TOKEN.1]"],
        numbers=[0, -1, 1.5, 1e-7, 2**53 - 1],
        empty=[[], {}, None, False, [None, {"a": None}]],
        reference=Expr("module.other.id"),
    )
    call = describe(root)["modules"]["odd"]
    stack = TerraformStack(App(outdir=str(tmp_path)), "reference")
    TerraformHclModule(stack, "odd", skip_asset_creation_from_local_modules=True, **call)
    expected = stack.to_terraform()["module"]
    del expected["odd"]["//"]

    assert json.loads(synthesize(root))["module"] == expected


@pytest.mark.slow
def test_an_app_can_change_the_inputs_of_a_module(tmp_path):
    from bpgen.stack import App, BlueprintStack

    deployment = bpgen.load(EXAMPLES / "a4-gke.yaml")
    stack = BlueprintStack(App(outdir=str(tmp_path)), "training", deployment)
    stack.modules["cluster"].set("release_channel", "STABLE")

    assert stack.to_terraform()["module"]["cluster"]["release_channel"] == "STABLE"
