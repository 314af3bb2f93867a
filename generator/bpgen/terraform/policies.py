"""The resource policy that keeps a pool's nodes together."""

from bpgen.deployment import Pool
from bpgen.deployment.placement import ResourcePolicy
from bpgen.terraform.context import BuildContext
from bpgen.terraform.root import Module

_MODULES = {"workload": "workload-policy", "compact": "placement-policy"}


def add_policy(context: BuildContext, pool: Pool, policy: ResourcePolicy) -> Module:
    return context.root.add(
        f"policy_{pool.name}",
        _MODULES[policy.kind],
        depends_on=[context.foundation.services],
        project=context.deployment.project,
        region=context.deployment.region,
        name=policy.name,
        accelerator_topology=policy.accelerator_topology,
        max_topology_distance=policy.max_topology_distance,
    )
