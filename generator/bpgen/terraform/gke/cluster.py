"""The control plane, for Standard and Autopilot alike."""

from typing import Any

from bpgen.deployment import Deployment, gke, gke_maintenance
from bpgen.deployment.gke_version import min_version
from bpgen.deployment.requirements import requirements
from bpgen.terraform.context import BuildContext
from bpgen.terraform.root import Module


def add_cluster(context: BuildContext, identity: Module, **own: Any) -> Module:
    """`own` holds the inputs that only one of the two modes takes."""
    deployment, spec = context.deployment, context.deployment.blueprint.gke
    assert deployment.network is not None
    settings = gke.cluster_settings(deployment)
    channel, frozen = settings.release_channel, spec.maintenance.freeze
    cluster = context.root.add(
        "cluster",
        "gke-cluster",
        project=deployment.project,
        region=deployment.region,
        name=deployment.name,
        labels=deployment.labels,
        network={
            "network_id": context.foundation.network_id,
            "subnetwork_id": context.foundation.subnetwork_id,
            "pods_range": deployment.network.pods_range,
            "services_range": deployment.network.services_range,
        },
        multi_networking=settings.multi_networking,
        authorized_networks=[str(cidr) for cidr in sorted(set(spec.authorized_networks))],
        release_channel="UNSPECIFIED" if channel == "none" else channel.upper(),
        min_version=min_version(deployment),
        service_account=identity["email"],
        addons={
            "lustre": any(volume.type == "lustre" for volume in deployment.storage),
            "ray": "ray" in spec.addons,
        },
        maintenance={
            **gke_maintenance.recurring_window(spec.maintenance),
            # Only a cluster in a channel takes an exclusion. Outside one, pools do not upgrade.
            "freeze_from": gke_maintenance.FREEZE_START if frozen and channel != "none" else None,
        },
        deletion_protection=deployment.blueprint.deletion_protection,
        **own,
    )
    connect = _connect_command(deployment)
    context.root.output("cluster_id", cluster["id"], "The GKE cluster.")
    context.root.output("cluster_name", cluster["name"], "The GKE cluster's name.")
    context.root.output("connect", connect, "The command that points kubectl at the cluster.")
    if roles := requirements(deployment).host_roles:
        host = deployment.network.primary.project
        context.folder.add_readme_section(
            "before", "gke/guide/shared_vpc.md.j2", host=host, roles=roles
        )
    label = gke.CLASS_LABEL if gke.is_autopilot(deployment) else gke.POOL_LABEL
    context.folder.add_readme_section(
        "connect", "gke/guide/connect.md.j2", command=connect, label=label
    )
    return cluster


def _connect_command(deployment: Deployment) -> str:
    endpoint = "" if deployment.blueprint.gke.authorized_networks else " --dns-endpoint"
    return (
        f"gcloud container clusters get-credentials {deployment.name} "
        f"--project {deployment.project} --location {deployment.region}{endpoint}"
    )
