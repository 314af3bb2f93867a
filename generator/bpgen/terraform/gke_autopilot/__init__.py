"""GKE Autopilot: no node pools, but a ComputeClass for each pool and a quota over them."""

from bpgen.terraform.context import BuildContext
from bpgen.terraform.gke.cluster import add_cluster
from bpgen.terraform.gke.contents import add_contents
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.gke_autopilot.compute_classes import add_compute_class, add_quota
from bpgen.terraform.identity import add_node_identity


def build(context: BuildContext) -> None:
    plan, identity = context.deployment.gke, add_node_identity(context)
    cluster = add_cluster(context, identity, autopilot=True, allow_net_admin=plan.allow_net_admin)
    releases = Releases(context, cluster)
    for pool in plan.pools.values():
        add_compute_class(context, releases, pool)
    add_quota(releases, plan.accelerator_quota)
    add_contents(context, releases)
