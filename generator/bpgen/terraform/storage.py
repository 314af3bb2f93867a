"""Buckets and file systems, which any orchestrator can then mount."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bpgen.deployment import Deployment, Volume
from bpgen.deployment.requirements import requirements
from bpgen.terraform.folder import DeploymentFolder
from bpgen.terraform.foundation import Foundation
from bpgen.terraform.root import Expr, Module, Root


@dataclass(frozen=True)
class Store:
    """A volume, with the ways to refer to it that also wait for it."""

    volume: Volume
    id: Expr | str  # a bucket's name, or an instance's path
    address: Expr | str | None


def add_storage(
    folder: DeploymentFolder, deployment: Deployment, foundation: Foundation
) -> list[Store]:
    if not deployment.storage:
        return []
    # Apart from the cluster's APIs: Helm's provider waits on those, so dropping one of them
    # together with a volume's release would be a cycle.
    services = folder.root.add(
        "services_storage",
        "project-services",
        depends_on=[foundation.services],
        project=deployment.project,
        services=requirements(deployment).storage_apis,
    )
    foundation = replace(foundation, services=services)
    stores = [_add_volume(folder, deployment, foundation, volume) for volume in deployment.storage]
    summary = {
        s.volume.name: {"id": s.id, "address": s.address, "mount": s.volume.mount} for s in stores
    }
    folder.root.output("storage", summary, "Each volume, and where it is mounted.")
    return stores


def _add_volume(
    folder: DeploymentFolder, deployment: Deployment, foundation: Foundation, volume: Volume
) -> Store:
    if volume.existing:
        return Store(volume, volume.id, volume.address)
    is_bucket = volume.type == "bucket"
    where = (
        {"location": volume.location}
        if is_bucket
        else {
            "zone": volume.location,
            "network_id": _peered_network(folder.root, deployment, foundation),
            "size_gib": volume.size_gib,
            "throughput": volume.throughput,
            "share": volume.share,
        }
    )
    inputs = {"project": volume.project, "name": volume.cloud_name, "labels": deployment.labels}
    module = folder.root.include(
        Module(
            f"storage_{volume.name}",
            volume.type,
            {**inputs, **where, "keep": volume.keep},
            depends_on=[foundation.services],
        )
    )
    if volume.keep:
        folder.keep(module)
    if is_bucket:
        return Store(volume, module["name"], None)
    return Store(volume, module["id"], module["address"])


def _peered_network(
    root: Root, deployment: Deployment, foundation: Foundation
) -> Expr | str | None:
    # A VPC has one such connection, so writing it on an existing VPC would cut off its other users.
    if foundation.network is None or deployment.network is None:
        return foundation.network_id
    peering = root.modules.get("private_services") or root.add(
        "private_services",
        "private-services",
        depends_on=[foundation.services],
        project=deployment.project,
        name=deployment.cloud_name("private-services"),
        network_id=foundation.network_id,
        cidr=str(deployment.network.addresses.private_services),
    )
    return peering["network_id"]


def grant_buckets(root: Root, stores: Sequence[Store], member: Expr | str) -> list[Module]:
    """Lets the workloads' identity read and write each bucket."""
    return [
        root.add(f"access_{store.volume.name}", "bucket-access", bucket=store.id, member=member)
        for store in stores
        if store.volume.type == "bucket"
    ]
