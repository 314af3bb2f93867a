"""A blueprint that is applied on the rig, given its Nodes, and then used with kubectl."""

import time
from collections import defaultdict
from typing import NamedTuple

from tests.apply.project import Project
from tests.gke.support import documents
from tests.rig.kubernetes import collection
from tests.scheduling import devices, nodes, operators, webhooks
from tests.scheduling.kueue import QUEUE_LABEL, Kueue, NotAdmittedError

DRA_RELEASE = "nvidia-dra-driver-gpu"
# A Pod can be refused for a moment, while its claim or volume is still being made.
REFUSED_SECONDS = 45
_IDLE = [{"name": "idle", "image": "pause"}]


class Outcome(NamedTuple):
    """What became of one file."""

    pods: list
    refusal: str = ""  # from kubectl or Kueue

    @property
    def problems(self):
        unbound = [_unschedulable(pod) or "no verdict" for pod in self.pods if not node_of(pod)]
        return [self.refusal, *unbound] if self.refusal else unbound


def node_of(pod):
    return pod["spec"].get("nodeName")


def _unschedulable(pod):
    conditions = pod["status"].get("conditions", [])
    return next((c["message"] for c in conditions if c.get("reason") == "Unschedulable"), None)


class Cluster(Project):
    def start(self, blueprint):
        self.start_kubernetes(for_pods=True)
        self.render(blueprint)
        self.root.apply()
        kubernetes = self.kubernetes
        self.releases = kubernetes.releases()
        (cluster,) = self.google.named("container.clusters").values()
        if cluster["addonsConfig"].get("rayOperatorConfig", {}).get("enabled"):
            kubernetes.ready(["kuberay"])
        self._add_nodes()
        kubernetes.start_controllers()
        self.kueue = Kueue(kubernetes) if "kueue" in self.releases else None
        if DRA_RELEASE in self.releases:
            self._start_dra_driver()
        self.daemons = kubernetes.wait_for(self._daemons, "the DaemonSets' Pods")
        for pod in self.daemons.get(DRA_RELEASE, []):
            kubernetes.create(devices.device_slice(node_of(pod), devices.CHANNEL, 1))
        kubernetes.wait_for(self._has_accounts_and_volumes, "the claims to be bound")
        self.enter_context(webhooks.serving(kubernetes, self.kueue))

    def node_pool_of(self, pod):
        return self.nodes[node_of(pod)]["metadata"]["labels"][nodes.NODE_POOL]

    def claimed(self, pod):
        """How many devices of each class were allocated to a Pod of the last `run`."""
        counts = defaultdict(int)
        for each in pod["status"].get("resourceClaimStatuses", []):
            claim = self._claims[each["resourceClaimName"]]
            for device in claim["status"]["allocation"]["devices"]["results"]:
                counts[device["driver"]] += 1
        return dict(counts)

    def run(self, files, patience=REFUSED_SECONDS):
        """Applies the files together, notes where each one's Pods went, and deletes them."""
        arguments = [f"--filename={path}" for path in files]
        errors = self.kubernetes.kubectl("apply", *arguments, check=False).stderr.splitlines()
        names, refusals, wanted = {}, {}, 0
        for path in files:
            *others, workload = documents(path.read_text(encoding="utf-8"))
            names[path] = workload["metadata"]["name"]
            for each in others:
                if each["kind"] == "ComputeDomain":
                    self.kubernetes.create(devices.channel_template(each))
            refusals[path] = "".join(e for e in errors if str(path) in e) or self._operate(workload)
            if not refusals[path]:
                wanted += sum(each.count for each in operators.pod_sets(workload))
        pods = self._await_verdicts(wanted, patience)
        self._claims |= self.kubernetes.items(devices.API, "resourceclaims")
        self.kubernetes.kubectl("delete", *arguments, "--ignore-not-found", "--wait=false")
        self.kubernetes.wait_for(self._clear, "the Pods to go")
        return {
            path: Outcome([pods[p] for p in pods if p.startswith(f"{name}-")], refusals[path])
            for path, name in names.items()
        }

    def _operate(self, workload):
        """Returns Kueue's refusal, if any. A Job needs only the webhook and the real controller."""
        if workload["kind"] != "Job":
            try:
                if QUEUE_LABEL in workload["metadata"].get("labels", {}):
                    self.kueue.admit(workload)
            except NotAdmittedError as error:
                return str(error)
            for child in operators.children(workload):
                self.kubernetes.create(child)
        return ""

    def _await_verdicts(self, count, patience):
        """Until every Pod is bound, or the rest have stayed refused for `patience` seconds."""
        refused_since = None

        def decided():
            nonlocal refused_since
            pods = self.kubernetes.items("v1", "pods", "default")
            waiting = [pod for pod in pods.values() if not node_of(pod)]
            if len(pods) < count or not all(map(_unschedulable, waiting)):
                refused_since = None
                return None
            refused_since = refused_since or time.monotonic()
            return (not waiting or time.monotonic() - refused_since >= patience) and [pods]

        return self.kubernetes.wait_for(decided, f"the scheduler to judge {count} Pods")[0]

    def _clear(self):
        """No kubelet ends a Pod, and no garbage collector runs."""
        request, at_once = self.kubernetes.request, "?gracePeriodSeconds=0"
        jobs = collection("batch/v1", "jobs", "default")
        request("DELETE", f"{jobs}?propagationPolicy=Background")
        request("DELETE", collection("v1", "pods", "default") + at_once)
        if self.kubernetes.items("v1", "pods", "default"):
            return False
        request("DELETE", collection(devices.API, "resourceclaims", "default"))
        return not self.kubernetes.items(devices.API, "resourceclaims")

    def _add_nodes(self):
        kubernetes, self.nodes, self._claims = self.kubernetes, {}, {}
        sets = kubernetes.items("networking.gke.io/v1", "gkenetworkparamsets")
        networks = {}
        for name, network in kubernetes.items("networking.gke.io/v1", "networks").items():
            spec = sets[network["spec"]["parametersRef"]["name"]]["spec"]
            networks[nodes.bare(spec["vpc"]), nodes.bare(spec["vpcSubnet"])] = name
        for name in (devices.RDMA, devices.NETDEV, devices.CHANNEL):
            kubernetes.create(devices.device_class(name))
        for pool in self.google.named("container.nodePools").values():
            for node in nodes.nodes_of(self.google, pool, networks):
                self.nodes[node["metadata"]["name"]] = kubernetes.create(node)
                for nics in devices.nic_slices(self.google, pool, node):
                    kubernetes.create(nics)

    def _start_dra_driver(self):
        """The stand-in chart has no Pods, so this makes its DaemonSet from the release's values."""
        release, labels = self.releases[DRA_RELEASE], {"app": DRA_RELEASE}
        pod = {
            **release["config"]["kubeletPlugin"],
            "priorityClassName": "system-node-critical",
            "containers": _IDLE,
        }
        self.kubernetes.create(
            {
                "apiVersion": "apps/v1",
                "kind": "DaemonSet",
                "metadata": {"name": DRA_RELEASE, "namespace": release["namespace"]},
                "spec": {
                    "selector": {"matchLabels": labels},
                    "template": {"metadata": {"labels": labels}, "spec": pod},
                },
            }
        )

    def _daemons(self):
        """Each DaemonSet's Pods, once all that its controller wants are bound."""
        sets = self.kubernetes.items("apps/v1", "daemonsets")
        found = {name: [] for name in sets}
        for pod in self.kubernetes.items("v1", "pods").values():
            if node_of(pod):
                found[pod["metadata"]["ownerReferences"][0]["name"]].append(pod)
        done = all(
            each["status"].get("observedGeneration")
            and each["status"]["desiredNumberScheduled"] == len(found[name])
            for name, each in sets.items()
        )
        return done and found

    def _has_accounts_and_volumes(self):
        claims = self.kubernetes.items("v1", "persistentvolumeclaims").values()
        accounts = self.kubernetes.items("v1", "serviceaccounts", "default")
        return "default" in accounts and all(c["status"]["phase"] == "Bound" for c in claims)
