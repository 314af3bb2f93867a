"""Vertex AI: an endpoint for each pool if there is a model, and otherwise a training job."""

from bpgen.deployment.vertex import Serving
from bpgen.terraform.context import BuildContext
from bpgen.terraform.health import add_health_notes
from bpgen.terraform.vertex.endpoints import add_endpoints
from bpgen.terraform.vertex.training import add_training


def build(context: BuildContext) -> None:
    deployment, work = context.deployment, context.deployment.vertex.work
    reservations = {r.id: r for pool in deployment.pools if (r := pool.capacity.reservation)}
    context.folder.add_readme_section(
        "before", "vertex/before.md.j2", deployment=deployment, reservations=reservations.values()
    )
    if isinstance(work, Serving):
        add_endpoints(context, work)
    else:
        add_training(context, work)
    add_health_notes(context)
