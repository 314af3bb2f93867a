"""What is protected from deletion, and the settings whose change would replace it.

Terraform records these settings and refuses a plan that changes one, and `diff` predicts that.
Live deployments hold the records, so a setting's name and the form of its value must stay the same.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bpgen.deployment.cluster_director import DirectorCluster
from bpgen.deployment.common import CommonPlan
from bpgen.deployment.control_planes import Cluster
from bpgen.deployment.gke.cluster import GkeCluster
from bpgen.deployment.names import digest
from bpgen.deployment.slurm import Host, SlurmCluster
from bpgen.deployment.storage import HOME
from bpgen.deployment.vertex import Serving, VertexPlan
from bpgen.diagnostics import KeyPath

Settings = Mapping[str, str]


class Protection(NamedTuple):
    subject: str  # as reviews name it
    key: KeyPath  # the blueprint key that turns it on
    is_on: bool
    settings: Settings

    @property
    def revision(self) -> str:
        return digest(repr(sorted(self.settings.items())), 8)

    def changed_in(self, other: "Protection") -> list[str]:
        return [name for name, old in self.settings.items() if other.settings.get(name, old) != old]


def plan_protections(common: CommonPlan, cluster: Cluster | None) -> tuple[Protection, ...]:
    own = [
        Protection(subject, ("deletion_protection",), common.deletion_protection, settings)
        for subject, settings in _subjects(common, cluster)
    ]
    volumes = [
        Protection(f"storage {v.name}", ("storage", v.name, "keep"), v.keep, v.fixed_settings)
        for v in common.storage
        if not v.existing
    ]
    return (*own, *volumes)


def _subjects(common: CommonPlan, cluster: Cluster | None) -> Iterator[tuple[str, Settings]]:
    place = {"name": common.name, "project": common.project, "region": common.region}
    whole = {**place, "orchestrator": common.orchestrator}
    network = {"network": common.network.summary} if common.network else {}
    match cluster:
        case GkeCluster():
            pods = {"gke.max_pods_per_node": str(cluster.max_pods_per_node)}
            yield "cluster", {**whole, **network, **pods, **_secondary_ranges(common)}
        case DirectorCluster():
            yield "cluster", {**whole, **network, "zone": common.zone, HOME: cluster.home}
        case SlurmCluster():
            yield "cluster", {**whole, "zone": common.zone}  # the disk with its jobs and accounts
            yield "controller", {**network, **_boot_settings(cluster.controller)}
        case VertexPlan(work=Serving() as serving):
            for pool in (pool for pool in common.pools if pool.name in serving.endpoints):
                replicas = cluster.replicas[pool.name]
                endpoint = {
                    "vertex.model": serving.garden_model or serving.model,
                    "machine": " ".join(str(part) for part in replicas.machine if part),
                    "capacity": pool.capacity.billing,
                    "replicas": f"{replicas.minimum} to {replicas.maximum}",
                }
                yield f"pool {pool.name}", {**place, **endpoint}
        case VertexPlan():
            yield "image repository", place
        case _:  # no control plane, but each of these would replace every VM
            yield "cluster", {**whole, **network}


def _secondary_ranges(common: CommonPlan) -> Settings:
    if not (network := common.network):
        return {}
    if network.primary.existing:
        ranges = [network.pods_range, network.services_range]
    else:
        ranges = [str(network.addresses.pods), str(network.addresses.services)]
    return {"Pod and Service ranges": ", ".join(filter(None, ranges))}


def _boot_settings(host: Host) -> Settings:
    image = str(host.image) if host.image_is_stated else f"Google's, for {host.machine.arch}"
    return {"slurm.controller.image": image, "boot disk type": host.machine.balanced_disk}
