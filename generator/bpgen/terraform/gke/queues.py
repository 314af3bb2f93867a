"""Kueue's objects for one pool."""

from collections.abc import Iterator, Sequence

from bpgen.deployment.gke.labels import NAMESPACE
from bpgen.deployment.gke.pools import GkePool
from bpgen.deployment.gke.scheduling import Queue
from bpgen.terraform.gke.objects import Object, resource
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.root import Module

_GROUP = "kueue.x-k8s.io"
_API = f"{_GROUP}/v1beta2"


def add_queue(releases: Releases, plan: GkePool, *, after: Sequence[Module]) -> None:
    if plan.queue:
        releases.objects(f"queue_{plan.pool.name}", _objects(plan, plan.queue), after=after)


def _objects(plan: GkePool, queue: Queue) -> Iterator[Object]:
    if queue.topology:
        yield resource(_API, "Topology", queue.topology.name, spec=queue.topology.spec)
    yield resource(_API, "ResourceFlavor", queue.flavor.name, spec=queue.flavor.spec)

    resources = [{"name": name, "nominalQuota": amount} for name, amount in queue.quota.items()]
    flavors = [{"name": queue.flavor.name, "resources": resources}]
    spec: Object = {
        "namespaceSelector": {},
        "resourceGroups": [{"coveredResources": list(queue.quota), "flavors": flavors}],
    }
    if plan.pool.capacity.queued:
        yield from _admission_check(plan, queue.name)
        spec["admissionChecksStrategy"] = {"admissionChecks": [{"name": queue.name}]}
    yield resource(_API, "ClusterQueue", queue.name, spec=spec)
    yield resource(_API, "LocalQueue", queue.name, NAMESPACE, spec={"clusterQueue": queue.name})


def _admission_check(plan: GkePool, name: str) -> Iterator[Object]:
    """Holds a job until flex-start has all of its nodes."""
    request: Object = {
        "provisioningClassName": "queued-provisioning.gke.io",
        "managedResources": [plan.counted.name],
        "parameters": {"maxRunDurationSeconds": str(plan.pool.capacity.max_run_seconds)},
    }
    if plan.pool.machine.kind == "tpu":
        granted = {
            "key": "autoscaling.gke.io/provisioning-request",
            "valueFromProvisioningClassDetail": "ResizeRequestName",
        }
        request["podSetUpdates"] = {"nodeSelector": [granted]}
    yield resource(_API, "ProvisioningRequestConfig", name, spec=request)
    check = {
        "controllerName": f"{_GROUP}/provisioning-request",
        "parameters": {"apiGroup": _GROUP, "kind": "ProvisioningRequestConfig", "name": name},
    }
    yield resource(_API, "AdmissionCheck", name, spec=check)
