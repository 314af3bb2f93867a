"""A stand-in for Kueue, which no registry here has: the least that it does to admit one workload.

It follows the installed queue objects, and Kueue 0.19's source. It refuses a resource that the
queue does not cover, a job above the quota, a topology that the nodes lack, and a provisioning
request that Google's flex-start page rules out. It keeps no queue: each workload is judged alone.
"""

from collections import Counter
from decimal import Decimal

from tests.scheduling.nodes import NODE_POOL
from tests.scheduling.operators import pod_sets

API = "kueue.x-k8s.io/v1beta2"
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
_REQUIRED = "kueue.x-k8s.io/podset-required-topology"
_PREFERRED = "kueue.x-k8s.io/podset-preferred-topology"
_KINDS = [
    *("localqueues", "clusterqueues", "resourceflavors", "topologies"),
    *("admissionchecks", "provisioningrequestconfigs"),
]
_UNITS = {"m": Decimal("0.001"), "M": 10**6, "Mi": 2**20, "Gi": 2**30, "Pi": 2**50, "": 1}


class NotAdmittedError(Exception):
    pass


class Kueue:
    def __init__(self, kubernetes):
        found = {kind: kubernetes.items(API, kind) for kind in _KINDS}
        self._specs = {k: {n: each.get("spec", {}) for n, each in found[k].items()} for k in found}
        self._nodes = [n["metadata"]["labels"] for n in kubernetes.items("v1", "nodes").values()]

    def admit(self, workload):
        """Writes the flavor, and any chosen rack or slice, into the workload's Pod templates."""
        queue, flavor = self._queue(workload["metadata"]["labels"][QUEUE_LABEL])
        sets = pod_sets(workload)
        self.check_quota(workload["metadata"]["labels"][QUEUE_LABEL], sets)
        for each in sets:
            pod = each.template["spec"]
            pod["nodeSelector"] = pod.get("nodeSelector", {}) | flavor.get("nodeLabels", {})
            pod["tolerations"] = pod.get("tolerations", []) + flavor.get("tolerations", [])
            self._place(each, flavor.get("topologyName"))
        for check in queue.get("admissionChecksStrategy", {}).get("admissionChecks", []):
            self._provision(sets, self._specs["admissionchecks"][check["name"]])

    def check_quota(self, queue_name, sets):
        (group,) = self._queue(queue_name)[0]["resourceGroups"]
        quota = {r["name"]: _amount(r["nominalQuota"]) for r in group["flavors"][0]["resources"]}
        total = Counter()
        for each in sets:
            total.update({name: each.count * n for name, n in _requests(each.template).items()})
        for name, amount in total.items():
            if name not in group["coveredResources"]:
                raise NotAdmittedError(f"resource {name} unavailable in ClusterQueue")
            if amount > quota[name]:
                raise NotAdmittedError(f"insufficient quota for {name}: {amount} > {quota[name]}")

    def _queue(self, name):
        queue = self._specs["clusterqueues"][self._specs["localqueues"][name]["clusterQueue"]]
        (group,) = queue["resourceGroups"]
        (flavor,) = group["flavors"]
        return queue, self._specs["resourceflavors"][flavor["name"]]

    def _place(self, pods, topology):
        asked = pods.template.get("metadata", {}).get("annotations", {})
        level = asked.get(_REQUIRED) or asked.get(_PREFERRED)
        levels = self._specs["topologies"][topology]["levels"] if topology else []
        labels = {each["nodeLabel"] for each in levels}
        if level and level not in labels:
            raise NotAdmittedError(f"the flavor has no topology level {level}")
        if topology and not any(labels <= node.keys() for node in self._matching(pods)):
            raise NotAdmittedError("no node has the topology's labels")
        if _REQUIRED in asked:
            self._confine(pods, level)

    def _provision(self, sets, check):
        config = self._specs["provisioningrequestconfigs"][check["parameters"]["name"]]
        managed = set(config["managedResources"])
        asking = [each for each in sets if managed & _requests(each.template).keys()]
        if len(asking) != 1:
            raise NotAdmittedError(f"a provisioning request has {len(asking)} pod sets")
        self._confine(asking[0], NODE_POOL)

    def _confine(self, pods, label):
        """To the last domain that is large enough, since the samples' own choice is the first."""
        sizes = Counter(node[label] for node in self._matching(pods))
        if not (fitting := [domain for domain, size in sizes.items() if size >= pods.count]):
            raise NotAdmittedError(f"no one {label} holds {pods.count} Pods")
        pods.template["spec"]["nodeSelector"][label] = max(fitting)

    def _matching(self, pods):
        selector = pods.template["spec"]["nodeSelector"]
        return [node for node in self._nodes if selector.items() <= node.items()]


def _requests(pod):
    total = Counter()
    for container in pod["spec"]["containers"]:
        resources = container.get("resources", {})
        asked = resources.get("limits", {}) | resources.get("requests", {})
        total.update({name: _amount(quantity) for name, quantity in asked.items()})
    return total


def _amount(quantity):
    number = str(quantity).rstrip("mMGPi")
    return Decimal(number) * _UNITS[str(quantity).removeprefix(number)]
