"""The workload policy that keeps a pool's nodes together."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from bpgen import catalog
from bpgen.deployment.model import Deployment
from bpgen.deployment.pools import Pool

_DISTANCES = {"block": "BLOCK", "sub-block": "SUBBLOCK"}


class WorkloadPolicy(NamedTuple):
    name: str
    accelerator_topology: str | None
    max_topology_distance: str | None


def workload_policy(deployment: Deployment, pool: Pool) -> WorkloadPolicy:
    """A policy cannot be edited, so its name says what it holds and a change makes a new one."""
    topology = pool.accelerator_topology
    distance = None if topology else _DISTANCES.get(str(pool.placement))
    name = deployment.cloud_name(pool.name, (topology or distance or "dense").lower())
    return WorkloadPolicy(name, topology, distance)


def placed_by(pool: Pool) -> Literal["flex-start", "reservation", "block"] | None:
    """What has already placed the pool's nodes, so that `placement` cannot."""
    capacity = pool.capacity
    if capacity.type == "flex-start" and (capacity.queued or not pool.machine.flex_start_placement):
        return "flex-start"
    if capacity.any_reservation or (capacity.reservation and not capacity.reservation.bound):
        return "reservation"
    return "block" if capacity.reservation and capacity.reservation.block else None


def needs_other_capacity(pool: Pool, placement: str) -> bool:
    """Only a workload policy names a block or sub-block, and on-demand machines take none."""
    offered = placement in _DISTANCES and placement in pool.machine.placements
    return offered and pool.capacity.type == "on-demand"


def compact_is_unlisted(deployment: Deployment, pool: Pool) -> bool:
    unlisted = catalog.table("series")["compact_placement_unlisted"]
    where = "gke" if deployment.orchestrator == "gke" else "compute-engine"
    return pool.machine.family in unlisted[where]


def placement_choices(deployment: Deployment, pool: Pool) -> Mapping[str, int]:
    """The placements that this pool could have, and the most nodes under each."""
    if placed_by(pool) or compact_is_unlisted(deployment, pool):
        return {}
    limits = pool.machine.placements
    return {word: most for word, most in limits.items() if not needs_other_capacity(pool, word)}
