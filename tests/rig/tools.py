"""Installs the real programs that the tests drive, from conda-forge into the user's cache.

`python -m tests.rig.tools NAME` prints a program's path, installing it first if need be.
"""

import asyncio
import hashlib
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

# Each kit is installed on first use, so the plan tests never wait for Kubernetes.
KITS = {
    "terraform": [
        "terraform=1.15.5",
        "opentofu=1.11.5",
        "terraform-provider-google=7.33.0",
        "terraform-provider-helm=3.1.2",
        "terraform-provider-random=3.9.0",
    ],
    "kubernetes": ["kubernetes-server=1.34", "kubernetes-client=1.34", "kubernetes-helm=3", "etcd"],
    "linters": ["tflint", "shellcheck", "actionlint"],
    "packer": ["packer"],
}
KIT_OF = {
    **dict.fromkeys(["terraform", "tofu"], "terraform"),
    **dict.fromkeys(["kube-apiserver", "kube-controller-manager", "kube-scheduler"], "kubernetes"),
    **dict.fromkeys(["kubectl", "helm", "etcd"], "kubernetes"),
    **dict.fromkeys(["tflint", "shellcheck", "actionlint"], "linters"),
    "packer": "packer",
}
CACHE = user_cache_path("bpgen-tests")


@cache
def kit(name):
    specs = KITS[name]
    prefix = CACHE / f"{name}-{hashlib.sha256(' '.join(specs).encode()).hexdigest()[:8]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if not (prefix / "complete").exists():
            asyncio.run(_install(specs, prefix))
            (prefix / "complete").touch()
    return prefix


async def _install(specs, prefix):
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=False)


def program(name) -> Path:
    return kit(KIT_OF[name]) / "bin" / name


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(program(name))
