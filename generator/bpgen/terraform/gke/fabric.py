"""The fabric inside the cluster, from the same NIC list as the VPCs and node pools."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from string import digits
from typing import NamedTuple

from bpgen.deployment import Deployment, Nic, Pool, gke, manifests
from bpgen.deployment.gke_components import NETWORKS, Component, pool_components
from bpgen.terraform.context import BuildContext
from bpgen.terraform.gke.daemons import daemon_set
from bpgen.terraform.gke.objects import Object, resource
from bpgen.terraform.gke.releases import Releases

_API = "networking.gke.io/v1"
_DEVICE_CLASSES = {"rdma": "mrdma.google.com", "netdev": "netdev.google.com"}


class NicClaim(NamedTuple):
    name: str
    template: str
    device_class: str


def add_fabric(context: BuildContext, releases: Releases, needed: Mapping[str, Component]) -> None:
    deployment = context.deployment
    if NETWORKS in needed and needed[NETWORKS].source == "built":
        _add_networks(context, releases)
    for pool in deployment.pools:
        if own := list(_pool_objects(deployment, pool)):
            releases.objects(f"fabric_{pool.name}", own)
    for component in needed.values():
        if component.source == "manifest" and (text := component.stated.manifest):
            vpcs = list(context.foundation.fabric.values()) if component.name == NETWORKS else []
            namespace = manifests.undeclared_namespace(text)
            releases.verbatim(component.name, text, after=vpcs, namespace=namespace)


def device_networks(deployment: Deployment, pool: Pool) -> dict[str, Nic]:
    """The pool's NICs that Pods get through Network objects, by the object's name.

    The objects cannot be edited. A name holds the VPC's key, so another VPC means another object.
    """
    if gke.cluster_settings(deployment).networking != "multi-network":
        return {}
    return {
        nic.vpc.key + (f"-{nic.vpc.subnets.index(nic.subnet)}" if nic.vpc.profile else ""): nic
        for nic in deployment.nics(pool)[1:]
    }


def nic_claim(deployment: Deployment, pool: Pool) -> NicClaim | None:
    """How Pods get the pool's NICs under DRANET."""
    if gke.cluster_settings(deployment).networking != "dranet" or not gke.claimed_nics(pool):
        return None
    name = "rdma" if gke.rdma_nics(pool) else "netdev"
    return NicClaim(name, f"{pool.name}-{name}", _DEVICE_CLASSES[name])


def _add_networks(context: BuildContext, releases: Releases) -> None:
    """One release for each VPC, or for each set of data VPCs, which come and go together."""
    sets: dict[str, dict[str, Nic]] = defaultdict(dict)
    for pool in context.deployment.pools:
        for name, nic in device_networks(context.deployment, pool).items():
            key = nic.vpc.key
            sets[key.rstrip(digits) if nic.vpc.role == "data" else key][name] = nic
    for key, nics in sorted(sets.items()):
        vpcs = dict.fromkeys(nic.vpc.key for nic in nics.values())
        releases.objects(
            f"networks_{key}",
            [each for name, nic in nics.items() for each in _network(name, nic)],
            after=[context.foundation.fabric[vpc] for vpc in vpcs],
        )


def _network(name: str, nic: Nic) -> Iterator[Object]:
    mode = "RDMA" if nic.vpc.role == "rdma" else "NetDevice"
    parameters = {"vpc": nic.vpc.name, "vpcSubnet": nic.subnet.name, "deviceMode": mode}
    yield resource(_API, "GKENetworkParamSet", name, spec=parameters)
    reference = {"group": "networking.gke.io", "kind": "GKENetworkParamSet", "name": name}
    yield resource(_API, "Network", name, spec={"type": "Device", "parametersRef": reference})


def _pool_objects(deployment: Deployment, pool: Pool) -> Iterator[Object]:
    for component in pool_components(deployment, pool).values():
        if component.source != "built":
            continue
        if component.name != NETWORKS:
            yield daemon_set(pool, component)
        elif claim := nic_claim(deployment, pool):
            every_nic = {"deviceClassName": claim.device_class, "allocationMode": "All"}
            spec = {"spec": {"devices": {"requests": [{"name": claim.name, "exactly": every_nic}]}}}
            yield resource(
                "resource.k8s.io/v1",
                "ResourceClaimTemplate",
                claim.template,
                gke.NAMESPACE,
                spec=spec,
            )
