"""The only module that imports CDKTF. As a program, it synthesizes one stack per line of JSON.

The constructs are created by library/index.js, a jsii library like CDKTF itself. That takes one
call to Node per stack. Creating them from Python takes one per construct, and is much slower.

HashiCorp has archived CDKTF. To move to the community fork, cdktn, change the import in both files.
"""

import gc
import json
import os
import sys
import tarfile
import tempfile
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any, cast

if __name__ == "__main__":
    gc.set_threshold(200_000)  # the import below makes many objects and no garbage

# Silence jsii's warnings about the Node version. bpgen uses too little of Node for it to matter.
os.environ.setdefault("JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION", "20,21,22,23,24,25")
os.environ.setdefault("JSII_SILENCE_WARNING_DEPRECATED_NODE_VERSION", "1")
os.environ.setdefault("JSII_SILENCE_WARNING_UNTESTED_NODE_VERSION", "1")

import jsii
from cdktf import App, TerraformHclModule, TerraformStack
from constructs import Construct

__all__ = ["App", "Construct", "TerraformStack", "populate"]


class _Stacks(metaclass=jsii.JSIIMeta, jsii_type="bpgen.Stacks"):
    """Stands for the class in library/index.js."""


def _load_library() -> None:
    with tempfile.TemporaryDirectory(prefix="bpgen-") as folder:
        tarball = Path(folder) / "library.tar"  # jsii loads only tarballs
        with tarfile.open(tarball, "w", dereference=True) as archive:
            archive.add(Path(__file__).with_name("library"), "package")
        jsii.load("bpgen", "0.0.0", str(tarball))


_load_library()


def populate(
    stack: TerraformStack, description: Mapping[str, Any]
) -> dict[str, TerraformHclModule]:
    """Adds the output of `terraform.synth.describe` to a stack, and returns the module calls."""
    jsii.sinvoke(_Stacks, "populate", [stack, json.dumps(description)])
    return {
        name: cast(TerraformHclModule, stack.node.find_child(name))
        for name in description["modules"]
    }


def _serve() -> None:
    with tempfile.TemporaryDirectory(prefix="bpgen-") as unused:
        app = App(outdir=unused, stack_traces=False)
        for description in takewhile(str.strip, sys.stdin):
            config = jsii.sinvoke(_Stacks, "synthesize", [app, description])
            sys.stdout.buffer.write(config.encode() + b"\n")
            sys.stdout.buffer.flush()
    gc.freeze()  # skips the garbage collection at exit


if __name__ == "__main__":
    _serve()
