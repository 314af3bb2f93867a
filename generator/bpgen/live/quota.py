"""The quota that each kind of capacity draws on. Reserved machines were counted when reserved."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from bpgen import catalog
from bpgen.catalog import Machine
from bpgen.deployment import Deployment, Pool
from bpgen.deployment.vertex import serves
from bpgen.live.google import Google, Json
from bpgen.live.outcome import Question, Questions, Verdict, Verdicts
from bpgen.wording import join_or

_RAISE = "ask for more in the console, under IAM & Admin, Quotas"


@dataclass(frozen=True)
class Metric:
    name: str
    service: str = "compute"
    family: tuple[str, str] | None = None  # a dimension and its value

    def __str__(self) -> str:
        return f"{self.name} ({self.family[1]})" if self.family else self.name


@dataclass(frozen=True)
class Allowance:
    metric: Metric
    limit: float
    used: float = 0  # where Google says


def questions(google: Google, deployment: Deployment) -> Questions:
    unreserved = [p for p in deployment.pools if p.nodes and not p.capacity.reservation]
    sharing = defaultdict(list)
    for pool in unreserved:
        metrics = tuple(_metrics(deployment, pool))
        sharing[metrics or pool.machine.title].append(pool)
    for key, pools in sharing.items():
        machine = pools[0].machine
        kinds = join_or(sorted({pool.capacity.type for pool in pools}))
        subject = f"{machine.accelerator or f'{machine.title} vCPUs'}, {kinds}"
        ask = partial(_regional, google, deployment, key if isinstance(key, tuple) else (), pools)
        yield Question("quota", subject, pools[0].at_size, ask)

    gpus = [pool for pool in unreserved if pool.machine.kind == "gpu"]
    if gpus and deployment.orchestrator != "vertex":
        ask = partial(_global, google, deployment.project, "GPUS_ALL_REGIONS", *_needs(gpus))
        yield Question("quota", "GPUs in all regions", gpus[0].at_size, ask)
    for project, vpcs in Counter(v.project for v in deployment.vpcs if not v.existing).items():
        ask = partial(_global, google, project, "NETWORKS", vpcs, vpcs)
        if project == deployment.project:
            yield Question("quota", "VPC networks", ("project",), ask)
        else:
            yield Question("quota", f"VPC networks in {project}", ("network", "existing"), ask)


def _metrics(deployment: Deployment, pool: Pool) -> Iterator[Metric]:
    """The quotas that the pool may draw on, in the order in which Google turns to them."""
    names, preemptible = _names(pool.machine), pool.capacity.type != "on-demand"
    if deployment.orchestrator == "vertex":
        if "vertex" in names:
            use = "serving" if serves(deployment) else "training"
            kind = "preemptible_" * preemptible
            yield Metric(f"custom_model_{use}_{kind}{names['vertex']}", "aiplatform")
        return
    if preemptible and "preemptible" in names:
        yield Metric(names["preemptible"])
    if "standard" in names:
        yield Metric(names["standard"])
    if "family" in names:
        shared = catalog.table("quota")["per_family"][pool.machine.kind]
        yield Metric(shared["name"], family=(shared["dimension"], names["family"]))


def _names(machine: Machine) -> Json:
    table = catalog.table("quota")
    if machine.accelerator:
        return dict(table["accelerators"].get(machine.accelerator, {}))
    series = machine.family.upper()
    standard = table["cpus"]["standard"].get(machine.family, f"{series}_CPUS")
    return {"preemptible": table["cpus"]["preemptible"], "standard": standard, "family": series}


def _needs(pools: Sequence[Pool]) -> tuple[int, int]:
    """What the pools take at their smallest and at their largest."""
    each = [(pool, pool.machine.accelerators or pool.machine.vcpus) for pool in pools]
    return sum(p.min_nodes * n for p, n in each), sum(p.max_nodes * n for p, n in each)


def _regional(
    google: Google, deployment: Deployment, metrics: Sequence[Metric], pools: Sequence[Pool]
) -> Verdicts:
    empty = None
    for metric in metrics:
        allowance = _allowance(google, deployment, metric)
        if allowance and allowance.limit:
            yield _judge(allowance, *_needs(pools))
            return
        empty = empty or allowance  # a project with none of this quota uses the next
    if empty:
        yield _judge(empty, *_needs(pools))
    elif metrics:
        yield Verdict("unknown", f"Google lists no {join_or(metrics)} in {deployment.region}")
    else:
        yield Verdict("unknown", "bpgen does not know this quota's name")


def _global(google: Google, project: str, name: str, least: int, most: int) -> Verdicts:
    quotas = google.get("compute", f"projects/{project}").get("quotas", ())
    allowance = _listed(quotas, Metric(name))
    yield _judge(allowance, least, most) if allowance else Verdict("ok", f"has no {name} quota")


def _allowance(google: Google, deployment: Deployment, metric: Metric) -> Allowance | None:
    """Compute Engine lists its older quotas with their use; Cloud Quotas has every limit."""
    project, region = f"projects/{deployment.project}", deployment.region
    if metric.service == "compute":
        quotas = google.get("compute", f"{project}/regions/{region}").get("quotas", ())
        if allowance := _listed(quotas, metric):
            return allowance
    path = f"{project}/locations/global/services/{metric.service}.googleapis.com/quotaInfos"
    wanted = {"region": region, **dict([metric.family] if metric.family else [])}
    for info in google.each("cloudquotas", path, "quotaInfos", pageSize="500"):
        if _describes(info, metric):
            entries = [e for e in info.get("dimensionsInfos", ()) if _applies(e, wanted)]
            if closest := max(entries, key=lambda e: len(e.get("dimensions", {})), default=None):
                return Allowance(metric, _limit(closest.get("details", {}).get("value", 0)))
    return None


def _listed(quotas: Iterable[Json], metric: Metric) -> Allowance | None:
    for quota in quotas:
        if quota["metric"] == metric.name and not metric.family:
            return Allowance(metric, _limit(quota.get("limit", 0)), quota.get("usage", 0))
    return None


def _describes(info: Json, metric: Metric) -> bool:
    by_id = info.get("quotaId") == f"{metric.name.replace('_', '-')}-per-project-region"
    by_metric = info.get("metric", "").rpartition("/")[2] == metric.name.lower()
    return by_id or (by_metric and "region" in info.get("dimensions", ()))


def _applies(entry: Json, wanted: Json) -> bool:
    dimensions, places = entry.get("dimensions", {}), entry.get("applicableLocations")
    agrees = all(wanted.get(key, "").lower() == value.lower() for key, value in dimensions.items())
    return agrees and (not places or wanted["region"] in places)


def _limit(value: str | float) -> float:
    return math.inf if float(value) < 0 else float(value)


def _judge(allowance: Allowance, least: int, most: int) -> Verdict:
    """Only the limit can fail a check: what is in use may be this deployment's own."""
    metric, limit = allowance.metric, allowance.limit
    if limit == math.inf:
        return Verdict("ok", f"needs {most:,}; {metric} has no limit")
    message = f"needs {'up to ' * (least < most)}{most:,}; {metric} allows {limit:,.0f}"
    if limit < most:
        return Verdict("error" if limit < max(least, 1) else "warning", message, _RAISE)
    if limit - allowance.used < most:
        message += f", of which {allowance.used:,.0f} are in use"
        return Verdict("warning", message, f"unless those are this deployment's, {_RAISE}")
    return Verdict("ok", message)
