"""The controllers that come as published charts.

A changed value restarts its controller, so only one follows the pools: Kueue's flex-start gate.
"""

from collections.abc import Mapping

from bpgen import catalog
from bpgen.deployment import Deployment, gke, gke_kueue
from bpgen.deployment.gke_components import DRA_DRIVER, Component
from bpgen.terraform.gke.daemons import HOST_BIN
from bpgen.terraform.gke.objects import Object, node_affinity, resource
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.root import Module


def add_controllers(
    deployment: Deployment, releases: Releases, needed: Mapping[str, Component]
) -> list[Module]:
    """Returns what Kueue's own objects must come after."""
    charts = {name: c for name, c in needed.items() if c.source == "chart"}
    system = None if gke.is_autopilot(deployment) else {gke.NODE_POOL_LABEL: gke.SYSTEM_POOL}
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
    if "kueue" not in charts:
        return []
    # Kueue goes last: until it is ready, its webhooks refuse every new Deployment.
    gates = gke_kueue.feature_gates(deployment, charts["kueue"])
    return [releases.chart(charts["kueue"], _kueue_values(system, gates), after=added, wait=True)]


def _kueue_values(node_selector: Mapping[str, str] | None, gates: Mapping[str, bool]) -> Object:
    # The chart's own 512Mi runs out on a large cluster.
    resources = {"requests": {"cpu": "500m", "memory": "2Gi"}, "limits": {"memory": "16Gi"}}
    return {
        "controllerManager": {
            "nodeSelector": node_selector,
            "featureGates": [{"name": gate, "enabled": on} for gate, on in gates.items()],
            "manager": {"resources": resources},
        }
    }


def _add_dra_driver(releases: Releases, driver: Component) -> Module:
    # GKE admits system-critical Pods outside kube-system only under a quota. This one fits the
    # largest cluster: two Pods on each node, and the controller.
    most_pods = 2 * catalog.table("gke")["most_nodes"]["cluster"] + 1
    critical = {
        "scopeName": "PriorityClass",
        "operator": "In",
        "values": ["system-node-critical", "system-cluster-critical"],
    }
    spec = {"hard": {"pods": str(most_pods)}, "scopeSelector": {"matchExpressions": [critical]}}
    namespace = driver.facts["namespace"]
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
        "controller": {"affinity": node_affinity(gke.NODE_POOL_LABEL, [gke.SYSTEM_POOL])},
        "kubeletPlugin": {
            "affinity": node_affinity("cloud.google.com/gke-accelerator", sorted(racked)),
            "tolerations": [{"operator": "Exists"}],
        },
    }
    # Its plugin is not ready until the GPU nodes are.
    return releases.chart(driver, values, after=[quota], wait=False)
