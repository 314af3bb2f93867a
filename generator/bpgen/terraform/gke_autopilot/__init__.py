"""GKE Autopilot: no node pools, but a ComputeClass for each pool and a quota over them."""

from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import add_node_identity
from bpgen.terraform.gke.cluster import add_cluster
from bpgen.terraform.gke.contents import add_contents
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.gke_autopilot.compute_classes import add_compute_class, add_quota


def build(context: BuildContext) -> None:
    deployment = context.deployment
    identity = add_node_identity(context.root, deployment, context.foundation)
    sidecars = any(pool.machine.collective in ("tcpx", "tcpxo") for pool in deployment.pools)
    releases = Releases(
        context, add_cluster(context, identity, autopilot=True, allow_net_admin=sidecars)
    )
    for pool in deployment.pools:
        add_compute_class(context, releases, pool)
    add_quota(deployment, releases)
    add_contents(context, releases)
