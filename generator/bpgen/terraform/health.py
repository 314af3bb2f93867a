"""What Google does for each pool's machines and what is left to the user, for the README."""

from collections import defaultdict

from bpgen import catalog
from bpgen.blueprint.fields import KUBERNETES
from bpgen.deployment import Deployment, Pool
from bpgen.terraform.context import BuildContext
from bpgen.terraform.templating import fill


def add_health_notes(context: BuildContext) -> None:
    """Call it before adding the orchestrator's own notes on health."""
    context.folder.defer(
        lambda: context.folder.guide["health"].extend(_sections(context.deployment))
    )


def _sections(deployment: Deployment) -> list[str]:
    pools_by_notes = defaultdict(list)
    for pool in deployment.pools:
        pools_by_notes[_notes(deployment, pool).strip()].append(f"`{pool.name}`")
    return [f"### {', '.join(names)}\n\n{notes}" for notes, names in pools_by_notes.items()]


def _notes(deployment: Deployment, pool: Pool) -> str:
    reservation = pool.capacity.reservation
    facts = catalog.table("health")
    return fill(
        "templates/health.md.j2",
        machine=pool.machine,
        capacity=pool.capacity,
        multi_host=pool.multi_host,
        bound=bool(reservation and reservation.bound),
        has={feature for feature, families in facts.items() if pool.machine.family in families},
        orchestrator=deployment.orchestrator,
        kubernetes=deployment.orchestrator in KUBERNETES,
    )
