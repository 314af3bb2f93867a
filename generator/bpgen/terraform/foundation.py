"""What every orchestrator stands on: APIs, networks, the nodes' identity and policies."""

from dataclasses import dataclass

from bpgen.deployment import Deployment, Pool, Vpc
from bpgen.deployment.placement import WorkloadPolicy
from bpgen.deployment.requirements import requirements
from bpgen.terraform.root import Expr, Module, Provider, Root

GOOGLE_VERSION = "~> 7.33"


@dataclass(frozen=True)
class Foundation:
    services: Module
    network: Module | None  # none on an existing VPC, and on Vertex AI
    network_id: Expr | str | None
    subnetwork_id: Expr | str | None
    fabric: dict[str, Module]  # by VPC key

    def fabric_of(self, deployment: Deployment, pool: Pool) -> list[Module]:
        """The modules that a pool's machines must come after, and go before."""
        keys = dict.fromkeys(nic.vpc.key for nic in deployment.nics(pool)[1:])
        return [self.fabric[key] for key in keys]


def new_root(deployment: Deployment, state_suffix: str = "") -> Root:
    bucket, prefix = deployment.state_bucket, deployment.state_prefix
    return Root(state={"bucket": bucket, "prefix": f"{prefix}{state_suffix}"} if bucket else None)


def google_provider(deployment: Deployment, default_version: str = GOOGLE_VERSION) -> Provider:
    version = deployment.blueprint.terraform.provider_version or default_version
    return Provider(version, [{"project": deployment.project, "region": deployment.region}])


def add_foundation(root: Root, deployment: Deployment) -> Foundation:
    root.providers["google"] = google_provider(deployment)
    needs = requirements(deployment)
    apis = [api for api in needs.apis if api not in needs.storage_apis]
    services = root.add("services", "project-services", project=deployment.project, services=apis)
    if deployment.network is None:
        return Foundation(services, None, None, None, {})

    vpcs = deployment.network.fabric_vpcs
    fabric = {vpc.key: _add_fabric_vpc(root, deployment, vpc, services) for vpc in vpcs}
    primary = deployment.network.primary
    if primary.existing:
        network_id = f"projects/{primary.project}/global/networks/{primary.name}"
        subnet_id = subnetwork_id(deployment, primary, primary.subnets[0].name)
        foundation = Foundation(services, None, network_id, subnet_id, fabric)
    else:
        network = _add_primary_vpc(root, deployment, services)
        foundation = Foundation(
            services, network, network["network_id"], network["subnetwork_id"], fabric
        )
    root.output("network", foundation.network_id, "The primary VPC.")
    root.output("subnetwork", foundation.subnetwork_id, "The subnet of every node's first NIC.")
    return foundation


def subnetwork_id(deployment: Deployment, vpc: Vpc, name: str) -> str:
    return f"projects/{vpc.project}/regions/{deployment.region}/subnetworks/{name}"


def _add_primary_vpc(root: Root, deployment: Deployment, services: Module) -> Module:
    network = deployment.network
    assert network is not None
    subnet, addresses = network.primary.subnets[0], network.addresses
    secondary = {network.pods_range: addresses.pods, network.services_range: addresses.services}
    return root.add(
        "network",
        "primary-network",
        depends_on=[services],
        project=deployment.project,
        region=deployment.region,
        name=network.primary.name,
        mtu=network.primary.mtu,
        ipv6=network.primary.ipv6,
        subnet={
            "name": subnet.name,
            "cidr": str(subnet.cidr),
            "secondary_ranges": {k: str(v) for k, v in secondary.items() if addresses.pods},
        },
        firewall_names={
            **_internal_rules(deployment, "net"),
            "iap_ssh": deployment.cloud_name("net-iap-ssh"),
        },
    )


def _add_fabric_vpc(root: Root, deployment: Deployment, vpc: Vpc, services: Module) -> Module:
    shared_with = {"project": deployment.project, "subnets": [s.name for s in vpc.subnets]}
    return root.add(
        f"fabric_{vpc.key}",
        "fabric-network",
        depends_on=[services],
        project=vpc.project,
        region=deployment.region,
        name=vpc.name,
        mtu=vpc.mtu,
        ipv6=vpc.ipv6,
        network_profile=vpc.profile,
        subnets={subnet.name: str(subnet.cidr) for subnet in vpc.subnets if subnet.cidr},
        firewall_names=None if vpc.profile else _internal_rules(deployment, vpc.key),
        shared_with=shared_with if vpc.project != deployment.project else None,
    )


def _internal_rules(deployment: Deployment, key: str) -> dict[str, str]:
    return {
        "internal": deployment.cloud_name(key, "internal"),
        "internal_ipv6": deployment.cloud_name(key, "internal-v6"),
    }


def add_node_identity(root: Root, deployment: Deployment, foundation: Foundation) -> Module:
    identity = root.add(
        "node_identity",
        "service-account",
        depends_on=[foundation.services],
        project=deployment.project,
        account_id=deployment.cloud_name("nodes", limit=30),
        display_name=f"Nodes of {deployment.name}",
        project_roles=requirements(deployment).node_roles,
    )
    root.output("node_service_account", identity["email"], "The identity that the nodes run as.")
    return identity


def add_workload_policy(
    root: Root, deployment: Deployment, foundation: Foundation, pool: Pool, policy: WorkloadPolicy
) -> Module:
    return root.add(
        f"policy_{pool.name}",
        "workload-policy",
        depends_on=[foundation.services],
        project=deployment.project,
        region=deployment.region,
        name=policy.name,
        accelerator_topology=policy.accelerator_topology,
        max_topology_distance=policy.max_topology_distance,
    )
