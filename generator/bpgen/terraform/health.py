"""The README's notes on what Google does for each pool's machines, and what the user must do."""

from collections import defaultdict

from bpgen.deployment import Deployment
from bpgen.terraform.context import BuildContext
from bpgen.terraform.templating import fill


def add_health_notes(context: BuildContext) -> None:
    """Call it before adding the orchestrator's own notes on health."""
    folder = context.folder
    folder.defer(lambda: folder.readme_sections["health"].extend(_sections(context.deployment)))


def _sections(deployment: Deployment) -> list[str]:
    pools_by_notes = defaultdict(list)
    control_plane = deployment.traits.control_plane
    for pool in deployment.pools:
        notes = fill("templates/health.md.j2", pool=pool, control_plane=control_plane)
        pools_by_notes[notes.strip()].append(f"`{pool.name}`")
    return [f"### {', '.join(names)}\n\n{notes}" for notes, names in pools_by_notes.items()]
