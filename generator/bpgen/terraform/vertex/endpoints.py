"""A Model Garden or Hugging Face model, served on each pool."""

from dataclasses import asdict

from bpgen.deployment import Pool, vertex
from bpgen.terraform.context import BuildContext
from bpgen.terraform.root import Module


def add_endpoints(context: BuildContext) -> None:
    """An endpoint cannot be empty, so a pool with no nodes has none."""
    deployment = context.deployment
    ids = {pool.name: _add_endpoint(context, pool)["id"] for pool in deployment.pools if pool.nodes}
    if ids:
        context.root.output("endpoints", ids, "Each pool's endpoint.")
        context.folder.add_readme_section(
            "connect", "vertex/call.md.j2", deployment=deployment, pool=min(ids)
        )


def _add_endpoint(context: BuildContext, pool: Pool) -> Module:
    deployment, spec = context.deployment, context.deployment.blueprint.vertex
    assert spec.model is not None
    garden = vertex.publisher_model(spec.model)
    least, most = vertex.replicas(deployment, pool)
    return context.root.add(
        f"pool_{pool.name}",
        "vertex-endpoint",
        depends_on=[context.foundation.services],
        project=deployment.project,
        region=deployment.region,
        name=deployment.cloud_name(pool.name),
        model={"model_garden": garden} if garden else {"hugging_face": spec.model},
        accept_eula=spec.accept_eula,
        machine=asdict(vertex.machine_spec(deployment, pool)),
        spot=pool.capacity.type == "spot",
        min_replicas=least,
        max_replicas=most,
        deletion_protection=deployment.blueprint.deletion_protection,
    )
