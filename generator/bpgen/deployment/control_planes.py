"""The planner of each kind of control plane."""

from collections.abc import Callable, Mapping

from bpgen.catalog.orchestrators import ControlPlane
from bpgen.deployment.cluster_director import DirectorCluster, plan_director
from bpgen.deployment.common import CommonPlan
from bpgen.deployment.gke.cluster import GkeCluster, plan_gke
from bpgen.deployment.slurm import SlurmCluster, plan_slurm
from bpgen.deployment.vertex import VertexPlan, plan_vertex

Cluster = GkeCluster | SlurmCluster | DirectorCluster | VertexPlan

PLANNERS: Mapping[ControlPlane, Callable[[CommonPlan], Cluster]] = {
    "gke": plan_gke,
    "slurm": plan_slurm,
    "cluster-director": plan_director,
    "vertex": plan_vertex,
}
