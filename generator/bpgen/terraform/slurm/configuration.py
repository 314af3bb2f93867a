"""Slurm's own files. They travel in the controller's metadata, which changes without a restart."""

from bpgen.deployment import Deployment, slurm
from bpgen.terraform.compute.boot import Metadata, script
from bpgen.terraform.context import BuildContext
from bpgen.terraform.root import file
from bpgen.terraform.templating import fill

_FILES = ("slurm.conf", "gres.conf", "cgroup.conf", "plugstack.conf", "topology.yaml")
_HOOKS = ("gpu-network.sh", "gpu-health.sh")
_MAX_NODES = 65_536  # Slurm's own limit


def add_configuration(context: BuildContext, controller: str) -> Metadata:
    metadata = {}
    for name, text in _files(context.deployment, controller).items():
        context.folder.write(f"slurm/{name}", text)
        metadata[f"bpgen-slurm-file-{name.replace('.', '_')}"] = file(f"slurm/{name}")
    return metadata


def _files(deployment: Deployment, controller: str) -> dict[str, str]:
    assert deployment.network is not None
    values = {
        "deployment": deployment,
        "slurm": slurm,
        "controller": controller,
        "racks": [pool for pool in deployment.pools if pool.machine.rack_nodes],
        # Twice over, because VMs that have gone stay listed for a while.
        "most_nodes": min(2 * deployment.network.addresses.max_nodes, _MAX_NODES),
    }
    spec = deployment.blueprint.slurm
    own = {"prolog.sh": spec.prolog, "epilog.sh": spec.epilog}
    return {
        **{name: fill(f"slurm/config/{name}.j2", **values) for name in _FILES},
        **{name: script("slurm/scripts/hook.sh", f"slurm/scripts/{name}") for name in _HOOKS},
        **{name: _runnable(text) for name, text in own.items() if text},
    }


def _runnable(text: str) -> str:
    return text if text.startswith("#!") else f"#!/bin/bash\n{text}"
