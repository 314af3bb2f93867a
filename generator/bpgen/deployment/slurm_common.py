"""What self-managed Slurm and Cluster Director decide in the same way."""

from typing import NamedTuple

from bpgen import catalog
from bpgen.catalog import Machine
from bpgen.deployment.common import CommonPlan
from bpgen.deployment.instance_groups import nccl_images
from bpgen.deployment.pools import Pool


class SampleJob(NamedTuple):
    nodes: int
    image: str


def default_partition(common: CommonPlan) -> str:
    """The pool that takes jobs which name no partition."""
    return common.blueprint.slurm.default_partition or min(common.blueprint.pools, default="")


def main_pool(common: CommonPlan) -> Pool | None:
    """The first accelerator pool, or else the first pool."""
    return min(common.pools, key=lambda pool: not pool.machine.accelerators, default=None)


def login_machine(common: CommonPlan) -> Machine:
    """By default it has the main pool's architecture, so that code compiled on it runs there."""
    pool = main_pool(common)
    default = catalog.compute_engine().slurm.login[pool.machine.arch if pool else "x86_64"]
    return machine_or_default(common.blueprint.slurm.login.machine, default)


def machine_or_default(stated: str | None, default: str) -> Machine:
    machine = catalog.find(stated or default) or catalog.find(default)
    assert machine is not None
    return machine


def sample_jobs(common: CommonPlan) -> dict[str, SampleJob]:
    return {pool.name: _sample_job(pool) for pool in common.pools}


def _sample_job(pool: Pool) -> SampleJob:
    nccl = nccl_images(pool)
    image = nccl.test_image if nccl else catalog.compute_engine().slurm.test_image
    return SampleJob(nodes=2 if pool.max_nodes > 1 else 1, image=image)
