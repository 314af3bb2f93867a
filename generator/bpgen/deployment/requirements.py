"""The APIs and roles that a deployment needs in its project."""

from collections.abc import Iterable
from typing import NamedTuple

from bpgen import catalog
from bpgen.catalog.products import Needs
from bpgen.deployment.common import CommonPlan
from bpgen.deployment.names import role_names


class Requirements(NamedTuple):
    apis: tuple[str, ...]
    storage_apis: tuple[str, ...]  # those of `apis` that only the volumes need
    deployer_roles: tuple[str, ...]
    host_roles: tuple[str, ...]  # the deployer's in a Shared VPC's host, if rails are built there
    node_roles: tuple[str, ...]


def plan_requirements(common: CommonPlan) -> Requirements:
    known = catalog.needs()
    cluster = [known.always, common.traits.needs]
    if common.network:
        cluster.append(known.network)
    if common.blueprint.gke.alerts:
        cluster.append(known.alerts)
    everything = [*cluster, *(volume.facts.needs for volume in common.storage)]
    builds_in_host = any(v.project != common.project and not v.existing for v in common.vpcs)
    return Requirements(
        apis=tuple(sorted(_apis(everything))),
        storage_apis=tuple(sorted(_apis(everything) - _apis(cluster))),
        deployer_roles=role_names(role for needs in everything for role in needs.deployer_roles),
        host_roles=role_names(known.network.deployer_roles) if builds_in_host else (),
        node_roles=role_names(common.traits.needs.node_roles),
    )


def _apis(parts: Iterable[Needs]) -> set[str]:
    return {f"{api}.googleapis.com" for needs in parts for api in needs.apis}
