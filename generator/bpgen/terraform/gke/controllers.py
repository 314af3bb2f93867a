"""The controllers that come as published charts.

Changing a value restarts its controller, so only Kueue's flex-start gate depends on the pools.
"""

from collections.abc import Mapping

from bpgen import catalog
from bpgen.deployment.gke.cluster import GkeCluster
from bpgen.deployment.gke.components import DRA_DRIVER, KUEUE, ChartRelease
from bpgen.deployment.gke.labels import NODE_POOL_LABEL, SYSTEM_POOL
from bpgen.terraform.gke.daemons import HOST_BIN
from bpgen.terraform.gke.objects import Object, node_affinity, resource
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.root import Module


def add_controllers(plan: GkeCluster, releases: Releases) -> list[Module]:
    """Returns the modules that Kueue's own objects must wait for."""
    charts = plan.charts
    system = {NODE_POOL_LABEL: plan.system_pool.name} if plan.system_pool else None
    values: dict[str, Object] = {
        "jobset": {"controller": {"nodeSelector": system}},
        "leader-worker-set": {"nodeSelector": system},
    }
    added = [
        releases.chart(charts[name], values[name], after=[], wait=True)
        for name in values
        if name in charts
    ]
    if DRA_DRIVER in charts:
        added.append(_add_dra_driver(releases, charts[DRA_DRIVER]))
    if KUEUE not in charts:
        return []
    # Kueue goes last: until it is ready, its webhooks refuse every new Deployment.
    kueue_values = _kueue_values(system, plan.kueue_gates)
    return [releases.chart(charts[KUEUE], kueue_values, after=added, wait=True)]


def _kueue_values(node_selector: Mapping[str, str] | None, gates: Mapping[str, bool]) -> Object:
    # The chart's default of 512Mi is too little for a large cluster.
    resources = {"requests": {"cpu": "500m", "memory": "2Gi"}, "limits": {"memory": "16Gi"}}
    return {
        "controllerManager": {
            "nodeSelector": node_selector,
            "featureGates": [{"name": gate, "enabled": on} for gate, on in gates.items()],
            "manager": {"resources": resources},
        }
    }


def _add_dra_driver(releases: Releases, driver: ChartRelease) -> Module:
    # GKE admits system-critical Pods outside kube-system only under a quota. This one fits the
    # largest cluster: two Pods on each node, and the controller.
    max_pods = 2 * catalog.gke().max_nodes.cluster + 1
    critical = {
        "scopeName": "PriorityClass",
        "operator": "In",
        "values": ["system-node-critical", "system-cluster-critical"],
    }
    spec = {"hard": {"pods": str(max_pods)}, "scopeSelector": {"matchExpressions": [critical]}}
    namespace = driver.chart.namespace
    quota = releases.objects(
        "dra-driver-quota",
        [resource("v1", "ResourceQuota", "critical-pods", namespace, spec=spec)],
        namespace=namespace,
    )
    racked = {m.accelerator for m in catalog.machines().values() if m.rack_nodes and m.accelerator}
    values = {
        "nvidiaDriverRoot": f"{HOST_BIN}/nvidia",
        "resources": {"gpus": {"enabled": False}},
        # The chart would look for a control-plane node, and for labels that GKE does not set.
        "controller": {"affinity": node_affinity(NODE_POOL_LABEL, [SYSTEM_POOL])},
        "kubeletPlugin": {
            "affinity": node_affinity("cloud.google.com/gke-accelerator", sorted(racked)),
            "tolerations": [{"operator": "Exists"}],
        },
    }
    # Its plugin is not ready until the GPU nodes are.
    return releases.chart(driver, values, after=[quota], wait=False)
