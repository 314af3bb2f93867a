"""A test job for each pool, for self-managed Slurm and Cluster Director alike."""

from bpgen import catalog
from bpgen.terraform.context import BuildContext
from bpgen.terraform.templating import fill


def add_test_jobs(context: BuildContext, ssh: str) -> None:
    """`ssh` is the `gcloud compute ssh` command that reaches a login node."""
    plugins = catalog.table("compute")["nccl"]
    for pool in context.deployment.pools:
        job = fill(
            "slurm/test.sbatch.j2",
            pool=pool,
            nodes=min(max(pool.max_nodes, 1), 2),
            image=plugins[pool.machine.collective or "none"]["test_image"],
        )
        context.folder.write(f"jobs/test-{pool.name}.sbatch", job)
    context.folder.add_readme_section(
        "test", "slurm/test.md.j2", pools=context.deployment.pools, ssh=ssh
    )
