"""The control-plane version that a cluster asks for."""

from bpgen.deployment import gke
from bpgen.deployment.gke_components import components
from bpgen.deployment.model import Deployment


def min_version(deployment: Deployment) -> str | None:
    """The stated one, or the minor from which GKE installs what bpgen leaves to it.

    A channel's default can be older than that. A bare minor never goes stale as a patch does.
    """
    floors = [
        gke.minor(component.facts["autopilot_installs_from"])
        for component in components(deployment).values()
        if component.source == "gke"
    ]
    return deployment.blueprint.gke.version or max(floors, key=gke.version_numbers, default=None)
