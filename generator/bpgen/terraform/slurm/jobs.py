"""A test job for each pool, for self-managed Slurm and Cluster Director alike."""

from collections.abc import Mapping

from bpgen.deployment.slurm_common import SampleJob
from bpgen.terraform.context import BuildContext
from bpgen.terraform.templating import fill


def add_test_jobs(context: BuildContext, jobs: Mapping[str, SampleJob], ssh: str) -> None:
    """`ssh` is the `gcloud compute ssh` command that reaches a login node."""
    pools = context.deployment.pools
    for pool in pools:
        text = fill("slurm/test.sbatch.j2", pool=pool, **jobs[pool.name]._asdict())
        context.folder.write(f"jobs/test-{pool.name}.sbatch", text)
    context.folder.add_readme_section("test", "slurm/test.md.j2", pools=pools, ssh=ssh)
