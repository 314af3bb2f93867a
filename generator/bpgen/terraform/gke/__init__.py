"""GKE Standard, and the parts that Autopilot shares with it."""

from bpgen.terraform.context import BuildContext
from bpgen.terraform.gke.cluster import add_cluster
from bpgen.terraform.gke.contents import add_contents
from bpgen.terraform.gke.node_pools import add_node_pools
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.identity import add_node_identity


def build(context: BuildContext) -> None:
    plan = context.deployment.gke
    assert plan.system_pool is not None
    identity = add_node_identity(context)
    cluster = add_cluster(
        context,
        identity,
        shielded_nodes=plan.settings.shielded_nodes,
        max_pods_per_node=plan.max_pods_per_node,
        system_pool=plan.system_pool._asdict(),
    )
    for pool in plan.pools.values():
        add_node_pools(context, pool, cluster, identity)
    add_contents(context, Releases(context, cluster))
