"""Channels and versions that Google is withdrawing. A live cluster may still state them."""

from bpgen import catalog
from bpgen.blueprint.fields import KUBERNETES
from bpgen.deployment import Deployment, gke
from bpgen.diagnostics import KeyPath
from bpgen.rules.registry import Problem, Problems, rule


@rule("gke-no-channel", warns=True, only=("gke",))
def gke_no_channel(deployment: Deployment) -> Problems:
    """Only existing customers may keep a cluster outside the release channels, and not for long."""
    if gke.cluster_settings(deployment).release_channel != "none":
        return
    ends = catalog.table("gke_releases")["no_channel_ends"]
    message = f"GKE refuses `release_channel: none` to new customers, and ends it on {ends}"
    fix = "use regular or stable; `gke.maintenance.freeze` holds upgrades back there"
    path: KeyPath = ("gke", "release_channel")
    if pool := next((p for p in deployment.pools if not p.machine.gke.release_channel), None):
        fix = f"{pool.machine.title} needs it, so confirm it with your Google account team"
        path = path if deployment.blueprint.gke.release_channel else pool.at("machine")
    yield Problem(path, message, fix)


@rule("gke-version-unsupported", warns=True, only=KUBERNETES)
def gke_version_unsupported(deployment: Deployment) -> Problems:
    """A channel stops offering a minor version when its support ends."""
    version, channel = (
        deployment.blueprint.gke.version,
        gke.cluster_settings(deployment).release_channel,
    )
    kind = "extended" if channel == "extended" else "standard"
    support = catalog.table("gke_releases")["support"][kind]
    if version and gke.is_older(gke.minor(version), support["oldest"]):
        message = (
            f"{kind} support for GKE {gke.minor(version)} was over by {support['previous_ended']}, "
            "so a new cluster cannot have it"
        )
        fix = f'use "{support["oldest"]}" or later, or remove `version`'
        yield Problem(("gke", "version"), message, fix)
