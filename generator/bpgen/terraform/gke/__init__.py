"""GKE Standard, and the parts that Autopilot shares with it."""

from bpgen.deployment import gke
from bpgen.deployment.gke_system_pool import system_pool
from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import add_node_identity
from bpgen.terraform.gke.cluster import add_cluster
from bpgen.terraform.gke.contents import add_contents
from bpgen.terraform.gke.node_pools import add_node_pools
from bpgen.terraform.gke.releases import Releases


def build(context: BuildContext) -> None:
    deployment, spec = context.deployment, context.deployment.blueprint.gke
    identity = add_node_identity(context.root, deployment, context.foundation)
    cluster = add_cluster(
        context,
        identity,
        shielded_nodes=gke.cluster_settings(deployment).shielded_nodes,
        max_pods_per_node=spec.max_pods_per_node,
        system_pool=system_pool(deployment)._asdict(),
    )
    for pool in deployment.pools:
        add_node_pools(context, pool, cluster, identity)
    add_contents(context, Releases(context, cluster))
