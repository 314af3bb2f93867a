"""GKE Standard, and the parts that Autopilot shares with it."""

from bpgen.deployment import gke
from bpgen.deployment.gke_system_pool import system_pool
from bpgen.terraform.foundation import add_node_identity
from bpgen.terraform.gke.cluster import add_cluster
from bpgen.terraform.gke.contents import add_contents
from bpgen.terraform.gke.node_pools import add_node_pools
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.site import Site


def build(site: Site) -> None:
    deployment, spec = site.deployment, site.deployment.blueprint.gke
    identity = add_node_identity(site.root, deployment, site.foundation)
    cluster = add_cluster(
        site,
        identity,
        shielded_nodes=gke.cluster_settings(deployment).shielded_nodes,
        max_pods_per_node=spec.max_pods_per_node,
        system_pool=system_pool(deployment)._asdict(),
    )
    for pool in deployment.pools:
        add_node_pools(site, pool, cluster, identity)
    add_contents(site, Releases(site, cluster))
