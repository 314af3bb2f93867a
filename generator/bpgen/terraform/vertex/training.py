"""What a custom job stands on, and the job as a file: the provider has no resource for it."""

from typing import Any

from bpgen.deployment import Deployment, Pool, vertex
from bpgen.deployment.storage import OUTPUTS
from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import add_node_identity
from bpgen.terraform.storage import grant_buckets
from bpgen.terraform.yaml import to_yaml

_STRATEGIES = {"spot": "SPOT", "flex-start": "FLEX_START"}
_HEADER = """\
# For `gcloud ai custom-jobs create --config`. Terraform does not submit this job.
# bpgen rewrites this file: change the blueprint, or edit a copy.
"""


def add_training(context: BuildContext) -> None:
    deployment = context.deployment
    identity = add_node_identity(context.root, deployment, context.foundation)
    grant_buckets(context.root, context.stores, identity["member"])
    repository = context.root.add(
        "images",
        "image-repository",
        depends_on=[context.foundation.services],
        project=deployment.project,
        region=deployment.region,
        name=deployment.cloud_name("images"),
        labels=deployment.labels,
        deletion_protection=deployment.blueprint.deletion_protection,
    )
    context.folder.keep(repository)
    context.root.output("image_repository", repository["uri"], "Where to push the jobs' images.")

    # The files are written before any apply, so these are spelt out. A project may be DOMAIN:ID.
    project = deployment.project.split(":")
    account = f"{identity.inputs['account_id']}@{'.'.join(project[::-1])}.iam.gserviceaccount.com"
    host = f"{deployment.region}-docker.pkg.dev"
    registry = "/".join([host, *project, repository.inputs["name"]])
    pools = [pool for pool in deployment.pools if pool.nodes]
    images = {pool.name: pool.spec.job_image or f"{registry}/{pool.name}:latest" for pool in pools}
    for pool in pools:
        job = _job(deployment, pool, account, images[pool.name])
        context.folder.write(f"jobs/{pool.name}.yaml", _HEADER + to_yaml([job]))

    context.folder.add_readme_section(
        "connect",
        "vertex/submit.md.j2",
        deployment=deployment,
        pools=pools,
        images=images,
        host=host,
        labels=",".join(f"{key}={value}" for key, value in sorted(deployment.labels.items())),
        timeouts={pool.name: vertex.job_timeout(deployment, pool) for pool in pools},
    )
    context.folder.add_readme_section("teardown", "vertex/teardown.md.j2", deployment=deployment)


def _job(deployment: Deployment, pool: Pool, account: str, image: str) -> dict[str, Any]:
    """A CustomJobSpec. Its first worker pool is the one primary replica; the second, the rest."""
    buckets = {volume.name: volume for volume in deployment.storage}
    worker = {
        "machineSpec": _machine(vertex.machine_spec(deployment, pool)),
        "diskSpec": {
            "bootDiskType": vertex.boot_disk_type(pool),
            "bootDiskSizeGb": pool.boot_disk_gb,
        },
        "containerSpec": {
            "imageUri": image,
            "command": deployment.blueprint.vertex.command,
            "env": [
                {"name": f"STORAGE_{name.upper().replace('-', '_')}", "value": bucket.mount}
                for name, bucket in buckets.items()
            ],
        },
    }
    _, replicas = vertex.replicas(deployment, pool)
    wait = vertex.longest_wait(pool)
    outputs = f"gs://{buckets[OUTPUTS].cloud_name}/{pool.name}"
    return {
        "serviceAccount": account,
        "baseOutputDirectory": {"outputUriPrefix": outputs},
        "scheduling": {
            "strategy": _STRATEGIES.get(pool.capacity.type, "STANDARD"),
            "timeout": f"{vertex.job_timeout(deployment, pool)}s",
            "maxWaitDuration": None if wait is None else f"{wait}s",
        },
        "workerPoolSpecs": [{"replicaCount": n, **worker} for n in (1, replicas - 1) if n],
    }


def _machine(spec: vertex.MachineSpec) -> dict[str, Any]:
    affinity = {
        "reservationAffinityType": "SPECIFIC_RESERVATION",
        "key": "compute.googleapis.com/reservation-name",
        "values": [spec.reservation],
    }
    return {
        "machineType": spec.type,
        "acceleratorType": spec.accelerator_type,
        "acceleratorCount": spec.accelerator_count,
        "tpuTopology": spec.tpu_topology,
        "reservationAffinity": affinity if spec.reservation else None,
    }
