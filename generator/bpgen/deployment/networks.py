"""The VPCs, and which subnet each NIC of each pool attaches to."""

from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Network
from typing import NamedTuple

from bpgen.blueprint import Blueprint
from bpgen.blueprint.fields import COMPUTE_ENGINE, KUBERNETES, WITH_NETWORK, WITH_OWN_NODES
from bpgen.catalog.model import JUMBO_MTU, Fabric, FabricVpc
from bpgen.deployment.addresses import AddressPlan
from bpgen.deployment.names import cloud_name, digest
from bpgen.deployment.pools import Pool

PODS_RANGE = "pods"
SERVICES_RANGE = "services"


class Subnet(NamedTuple):
    name: str
    cidr: IPv4Network | None  # none where Google or the user made the subnet


class Vpc(NamedTuple):
    key: str  # unique in the deployment, and stable
    name: str
    project: str
    role: str  # primary, host, data or rdma
    subnets: tuple[Subnet, ...]
    mtu: int = JUMBO_MTU
    profile: str | None = None
    ipv6: bool = False
    existing: bool = False


class Nic(NamedTuple):
    position: int
    type: str
    vpc: Vpc
    subnet: Subnet
    stack_type: str = "IPV4_ONLY"


class Network(NamedTuple):
    addresses: AddressPlan
    primary: Vpc
    pods_range: str | None
    services_range: str | None
    nics: Mapping[str, tuple[Nic, ...]]  # by pool, nic0 first

    @property
    def fabric_vpcs(self) -> tuple[Vpc, ...]:
        by_key = {nic.vpc.key: nic.vpc for nics in self.nics.values() for nic in nics[1:]}
        return tuple(by_key[key] for key in sorted(by_key))


def plan_network(
    blueprint: Blueprint, pools: Sequence[Pool], addresses: AddressPlan
) -> Network | None:
    if blueprint.orchestrator not in WITH_NETWORK:
        return None
    primary = _primary(blueprint, addresses, any(_dual_stack(blueprint, pool) for pool in pools))
    existing = blueprint.network.existing
    return Network(
        addresses=addresses,
        primary=primary,
        pods_range=existing.pods_range if existing else PODS_RANGE,
        services_range=existing.services_range if existing else SERVICES_RANGE,
        nics={pool.name: tuple(_nics(blueprint, pool, primary, addresses)) for pool in pools},
    )


def own_fabric(blueprint: Blueprint, pool: Pool) -> Fabric | None:
    """The pool's fabric, where bpgen is the one to build it."""
    fabric = pool.machine.fabric
    if fabric and blueprint.orchestrator == "gke-autopilot":
        # GKE builds Autopilot's RDMA and TPU networks, as Cluster Director builds all of its own.
        automated = pool.machine.kind == "tpu" or any(vpc.profile for vpc in fabric.vpcs)
        return None if automated else fabric
    return fabric if blueprint.orchestrator in WITH_OWN_NODES else None


def fabric_project(blueprint: Blueprint) -> str:
    """GKE wants every NIC of a Shared VPC's node in the host project. Compute Engine does not."""
    existing = blueprint.network.existing
    on_gke = blueprint.orchestrator in KUBERNETES
    return existing.project if on_gke and existing and existing.project else blueprint.project


def _dual_stack(blueprint: Blueprint, pool: Pool) -> bool:
    fabric = pool.machine.fabric
    return bool(fabric and fabric.host_ipv6 and blueprint.orchestrator in COMPUTE_ENGINE)


def _primary(blueprint: Blueprint, addresses: AddressPlan, ipv6: bool) -> Vpc:
    if existing := blueprint.network.existing:
        project = existing.project or blueprint.project
        subnet = Subnet(existing.subnetwork, None)
        return Vpc("primary", existing.network, project, "primary", (subnet,), existing=True)
    subnet = Subnet(cloud_name(blueprint.name, "nodes"), addresses.nics[0])
    name = cloud_name(blueprint.name, "net")
    return Vpc("primary", name, blueprint.project, "primary", (subnet,), ipv6=ipv6)


def _nics(blueprint: Blueprint, pool: Pool, primary: Vpc, addresses: AddressPlan) -> Iterator[Nic]:
    host_stack = "IPV4_IPV6" if _dual_stack(blueprint, pool) else "IPV4_ONLY"
    yield Nic(0, pool.machine.nic_type, primary, primary.subnets[0], host_stack)
    fabric = own_fabric(blueprint, pool)
    if fabric is None:
        return
    position = 1
    for facts in fabric.vpcs:
        for copy in range(facts.copies):
            key = _vpc_key(blueprint, pool, fabric, facts, copy)
            vpc = _fabric_vpc(blueprint, pool, key, facts, addresses.nics[position:])
            stack = "IPV6_ONLY" if facts.google_subnet_prefix else host_stack
            for index in range(facts.nics):
                yield Nic(
                    position, facts.nic_type, vpc, vpc.subnets[index % len(vpc.subnets)], stack
                )
                position += 1


def _vpc_key(blueprint: Blueprint, pool: Pool, fabric: Fabric, facts: FabricVpc, copy: int) -> str:
    role = f"{facts.role}{copy}" if facts.copies > 1 else facts.role
    if fabric_project(blueprint) != blueprint.project:
        # Another service project of that host may have a deployment of the same name.
        role = f"{digest(blueprint.project)}-{role}"
    key = f"{fabric.id}-{pool.zone.rpartition('-')[2]}-{role}"
    reservation = pool.capacity.reservation
    if facts.profile and reservation and pool.capacity.type == "calendar":
        return f"{key}-{digest(reservation.id)}"  # each calendar reservation needs its own RDMA VPC
    return key


def _fabric_vpc(
    blueprint: Blueprint, pool: Pool, key: str, facts: FabricVpc, ranges: Sequence[IPv4Network]
) -> Vpc:
    prefix = facts.google_subnet_prefix
    name = cloud_name(blueprint.name, key, limit=63 - len(prefix or ""))
    subnets = [
        Subnet(cloud_name(blueprint.name, key, str(index)), ranges[index])
        for index in range(facts.nics)
    ]
    return Vpc(
        key=key,
        name=name,
        project=fabric_project(blueprint),
        role=facts.role,
        subnets=(Subnet(prefix + name, None),) if prefix else tuple(subnets),
        mtu=facts.mtu,
        profile=f"{pool.zone}-{facts.profile}" if facts.profile else None,
        ipv6=not facts.profile and _dual_stack(blueprint, pool),
    )
