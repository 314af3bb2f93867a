"""The Helm charts in a GKE cluster: their versions, and what Kueue can do for each pool."""

from bpgen import catalog
from bpgen.blueprint.fields import KUBERNETES
from bpgen.deployment import Deployment, Pool, gke, gke_kueue
from bpgen.deployment.gke_components import DRA_DRIVER, Component, components
from bpgen.rules.registry import Problem, Problems, each_pool, rule
from bpgen.wording import join_and

_AT = ("gke", "components")


def _charts(deployment: Deployment) -> dict[str, Component]:
    return {name: c for name, c in components(deployment).items() if c.source == "chart"}


@rule("gke-chart-version", waivable=True, only=KUBERNETES)
def gke_chart_version(deployment: Deployment) -> Problems:
    """A pinned chart must be new enough for the values, objects and samples that bpgen writes."""
    for name, chart in _charts(deployment).items():
        if not chart.is_at_least(oldest := chart.facts["oldest"]):
            message = f"bpgen cannot configure {chart.facts['chart']} {chart.version}"
            fix = f"use {oldest} or later; without `version` you get {chart.known_versions[-1]}"
            yield Problem((*_AT, name, "version"), message, fix)


@rule("gke-dra-driver-version", warns=True, only=KUBERNETES)
def gke_dra_driver_version(deployment: Deployment) -> Problems:
    """A cluster has one NVIDIA DRA driver, and each NVL72 family is documented with its own."""
    if not (driver := _charts(deployment).get(DRA_DRIVER)):
        return
    versions = driver.known_versions
    if not driver.stated.version and len(versions) > 1:
        message = f"these pools use DRA drivers {join_and(versions)}; all get {driver.version}"
        fix = f"state `gke.components.{DRA_DRIVER}.version`, so that no new pool changes it"
        yield Problem(driver.pools[-1].at("machine"), message, fix)
    elif driver.is_at_least(driver.facts["oldest"]) and not driver.is_at_least(versions[-1]):
        message = f"DRA driver {driver.version} is older than these pools are documented with"
        yield Problem((*_AT, DRA_DRIVER, "version"), message, f"use {versions[-1]} or later")


@rule("gke-dra-api", warns=True, only=KUBERNETES)
def gke_dra_api(deployment: Deployment) -> Problems:
    """NVIDIA's DRA driver needs Kubernetes APIs that older GKE versions leave off."""
    version, floor = deployment.blueprint.gke.version, catalog.table("gke")["floors"]["dra"]
    if version and gke.is_older(version, floor) and DRA_DRIVER in _charts(deployment):
        message = f"a new cluster at {version} has no DRA API, so `{DRA_DRIVER}` cannot install"
        yield Problem(("gke", "version"), message, f'use "{floor}" or later')


@rule("gke-mirror-unused", warns=True, only=KUBERNETES)
def gke_mirror_unused(deployment: Deployment) -> Problems:
    """`chart_repository` matters only where a chart is downloaded."""
    if deployment.blueprint.gke.chart_repository and not _charts(deployment):
        fix = "remove it, or list kueue, jobset or leader-worker-set in `gke.addons`"
        yield Problem(("gke", "chart_repository"), "this cluster downloads no chart", fix)


@rule("gke-queued-needs-kueue", warns=True, only=["gke"])
@each_pool
def gke_queued_needs_kueue(deployment: Deployment, pool: Pool) -> Problems:
    """A queued flex-start pool gets nodes only for a ProvisioningRequest, which Kueue makes."""
    if pool.capacity.queued and "kueue" not in deployment.blueprint.gke.addons:
        message = "nothing in the cluster will ask for this pool's nodes"
        yield Problem(pool.at("capacity", "queued"), message, "add kueue to `gke.addons`")


@rule("gke-queued-slices", warns=True, only=["gke"])
@each_pool
def gke_queued_slices(_: Deployment, pool: Pool) -> Problems:
    """A queued job gets its nodes from one node pool, and each TPU slice is a node pool."""
    if pool.capacity.queued and pool.multi_host and len(pool.groups) > 1:
        message = f"no job can span these {len(pool.groups)} slices: a queued job gets only one"
        fix = "remove `queued` to run multislice jobs"
        yield Problem(pool.at("capacity", "queued"), message, fix)


@rule("gke-kueue-timeout", warns=True, only=KUBERNETES)
def gke_kueue_timeout(deployment: Deployment) -> Problems:
    """Kueue evicts a job whose Pods are not ready in 30 minutes, and flex-start can take days."""
    kueue = _charts(deployment).get("kueue")
    if not kueue or not (pools := gke_kueue.pools_that_time_out(deployment, kueue)):
        return
    gate = kueue.facts["ready_timeout"]["gate"]
    harm = f"jobs that wait 30 minutes for nodes of `{pools[0].name}` are evicted"
    if not gke_kueue.has_timeout_gate(kueue):
        message = f"bpgen cannot turn off the timeout of Kueue {kueue.version}, so {harm}"
        fix = "give Kueue's configuration a long `waitForPodsReady.timeout` in `values`"
        yield Problem((*_AT, "kueue", "version"), message, fix)
    elif gke_kueue.values_set(kueue, "featureGates") and not gke_kueue.values_set(kueue, gate):
        message = f"these feature gates replace bpgen's, so {harm}"
        yield Problem((*_AT, "kueue", "values"), message, f"turn on `{gate}` among them")


@rule("gke-kueue-unmanaged", warns=True, only=KUBERNETES)
def gke_kueue_unmanaged(deployment: Deployment) -> Problems:
    """An older Kueue lets some kinds of job run outside their queue."""
    kueue = _charts(deployment).get("kueue")
    if not kueue or gke_kueue.values_set(kueue, "frameworks"):
        return
    for addon, since in kueue.facts["manages_from"].items():
        if addon in deployment.blueprint.gke.addons and not kueue.is_at_least(since):
            message = f"Kueue {kueue.version} does not queue the jobs of `{addon}`"
            yield Problem((*_AT, "kueue", "version"), message, f"use {since} or later")
