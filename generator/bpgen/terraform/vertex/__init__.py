"""Vertex AI: an endpoint for each pool where there is a model, and otherwise a training job."""

from bpgen.deployment.vertex import serves
from bpgen.terraform.context import BuildContext
from bpgen.terraform.health import add_health_notes
from bpgen.terraform.vertex.endpoints import add_endpoints
from bpgen.terraform.vertex.training import add_training


def build(context: BuildContext) -> None:
    deployment = context.deployment
    reservations = {r.id: r for pool in deployment.pools if (r := pool.capacity.reservation)}
    context.folder.add_readme_section(
        "before",
        "vertex/before.md.j2",
        deployment=deployment,
        serves=serves(deployment),
        reservations=list(reservations.values()),
    )
    if serves(deployment):
        add_endpoints(context)
    else:
        add_training(context)
    add_health_notes(context)
