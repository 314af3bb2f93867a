"""A Model Garden or Hugging Face model, served on each pool."""

from bpgen.deployment import Pool
from bpgen.deployment.vertex import Serving
from bpgen.terraform.context import BuildContext
from bpgen.terraform.root import Module


def add_endpoints(context: BuildContext, serving: Serving) -> None:
    deployment = context.deployment
    pools = [pool for pool in deployment.pools if pool.name in serving.endpoints]
    if ids := {pool.name: _add_endpoint(context, serving, pool)["id"] for pool in pools}:
        context.root.output("endpoints", ids, "Each pool's endpoint.")
        context.folder.add_readme_section(
            "connect", "vertex/call.md.j2", deployment=deployment, pool=min(ids)
        )


def _add_endpoint(context: BuildContext, serving: Serving, pool: Pool) -> Module:
    deployment, garden = context.deployment, serving.garden_model
    replicas = deployment.vertex.replicas[pool.name]
    return context.root.add(
        f"pool_{pool.name}",
        "vertex-endpoint",
        depends_on=[context.foundation.services],
        project=deployment.project,
        region=deployment.region,
        name=serving.endpoints[pool.name],
        model={"model_garden": garden} if garden else {"hugging_face": serving.model},
        accept_eula=serving.accept_eula,
        machine=replicas.machine._asdict(),
        spot=pool.capacity.type == "spot",
        min_replicas=replicas.minimum,
        max_replicas=replicas.maximum,
        deletion_protection=deployment.deletion_protection,
    )
