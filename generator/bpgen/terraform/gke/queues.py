"""Kueue's objects: one queue for each pool, with a quota of the pool's size."""

import json
from collections.abc import Iterator, Sequence

from bpgen.deployment import Deployment, Pool, gke
from bpgen.deployment.names import digest
from bpgen.terraform.gke.fabric import device_networks
from bpgen.terraform.gke.objects import Object, resource
from bpgen.terraform.gke.pods import machine_tolerations
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.root import Module

_GROUP = "kueue.x-k8s.io"
_API = f"{_GROUP}/v1beta2"
# Kueue admits no job that asks for a resource its queue leaves out, so these are boundless.
_COUNTLESS = "100M"
_UNLIMITED = {"cpu": _COUNTLESS} | dict.fromkeys(
    ("memory", "ephemeral-storage", "hugepages-2Mi"), "64Pi"
)


def add_queue(
    deployment: Deployment, releases: Releases, pool: Pool, *, after: Sequence[Module]
) -> None:
    releases.objects(f"queue_{pool.name}", _objects(deployment, pool), after=after)


def _objects(deployment: Deployment, pool: Pool) -> Iterator[Object]:
    nodes: Object = {}
    if not gke.is_autopilot(deployment):
        selector = gke.pool_selector(deployment, pool)
        nodes = {"nodeLabels": selector, "tolerations": machine_tolerations(pool)}
    if levels := gke.topology_levels(deployment, pool):
        topology = _immutable("Topology", pool, {"levels": [{"nodeLabel": x} for x in levels]})
        nodes["topologyName"] = topology["metadata"]["name"]
        yield topology
    flavor = _immutable("ResourceFlavor", pool, nodes)
    yield flavor

    counted, per_node = gke.counted_resource(pool)
    quota = {**_UNLIMITED, counted: pool.nodes * per_node, **_network_quota(deployment, pool)}
    resources = [{"name": name, "nominalQuota": amount} for name, amount in quota.items()]
    flavors = [{"name": flavor["metadata"]["name"], "resources": resources}]
    queue: Object = {
        "namespaceSelector": {},
        "resourceGroups": [{"coveredResources": list(quota), "flavors": flavors}],
    }
    if pool.capacity.queued:
        yield from _admission_check(pool)
        queue["admissionChecksStrategy"] = {"admissionChecks": [{"name": pool.name}]}
    yield resource(_API, "ClusterQueue", pool.name, spec=queue)
    yield resource(_API, "LocalQueue", pool.name, gke.NAMESPACE, spec={"clusterQueue": pool.name})


def _network_quota(deployment: Deployment, pool: Pool) -> dict[str, str]:
    """GKE adds these requests to each Pod that joins a Network, and Kueue counts a plain Pod's."""
    return {
        f"networking.gke.io.networks/{name}{suffix}": _COUNTLESS
        for name in device_networks(deployment, pool)
        for suffix in ("", ".IP")
    }


def _immutable(kind: str, pool: Pool, spec: Object) -> Object:
    """An object that cannot be edited, named by what it holds so that a change makes another."""
    return resource(
        _API, kind, f"{pool.name}-{digest(json.dumps(spec, sort_keys=True))}", spec=spec
    )


def _admission_check(pool: Pool) -> Iterator[Object]:
    """Holds a job until flex-start has all of its nodes."""
    request: Object = {
        "provisioningClassName": "queued-provisioning.gke.io",
        "managedResources": [gke.counted_resource(pool)[0]],
        "parameters": {"maxRunDurationSeconds": str(pool.capacity.duration)},
    }
    if pool.machine.kind == "tpu":
        granted = {
            "key": "autoscaling.gke.io/provisioning-request",
            "valueFromProvisioningClassDetail": "ResizeRequestName",
        }
        request["podSetUpdates"] = {"nodeSelector": [granted]}
    yield resource(_API, "ProvisioningRequestConfig", pool.name, spec=request)
    check = {
        "controllerName": f"{_GROUP}/provisioning-request",
        "parameters": {"apiGroup": _GROUP, "kind": "ProvisioningRequestConfig", "name": pool.name},
    }
    yield resource(_API, "AdmissionCheck", pool.name, spec=check)
