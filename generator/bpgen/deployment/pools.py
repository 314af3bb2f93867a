"""Pools with every count decided, split into racks or slices.

Nothing here fails: a wrong pool gets the nearest sensible reading, and the rules judge that.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from bpgen import catalog
from bpgen.blueprint import Blueprint
from bpgen.blueprint.pools import NamedPolicy, PlacementWord, PoolSpec
from bpgen.catalog import Machine, tpu
from bpgen.deployment.capacity import PoolCapacity, plan_capacity
from bpgen.diagnostics import KeyPath


class Group(NamedTuple):
    """One node pool or instance group: a whole pool, or one of its racks or slices."""

    name: str
    min_nodes: int
    max_nodes: int
    reservation_target: str | None


@dataclass(frozen=True)
class Pool:
    name: str
    spec: PoolSpec
    machine: Machine  # as this pool has it: `fabric` includes the NICs of `extra_nics`
    zone: str
    capacity: PoolCapacity
    # The size that the blueprint asks for. An inactive reservation empties `groups`, not these.
    min_nodes: int
    max_nodes: int
    autoscaled: bool
    topology: str | None  # of a TPU slice
    slice_hosts: int  # 1 unless TPU slices span hosts
    placement: PlacementWord | NamedPolicy
    boot_disk_type: str | None
    boot_disk_gb: int

    @property
    def active(self) -> bool:
        return self.capacity.reservation is None or self.capacity.reservation.active

    @property
    def nodes(self) -> int:
        """The most nodes that the pool has once applied."""
        return self.max_nodes if self.active else 0

    @cached_property  # so that an absurd size is refused before its groups are made
    def groups(self) -> tuple[Group, ...]:
        reservation = self.capacity.reservation
        unit = self.slice_hosts if self.multi_host else self.machine.rack_nodes
        step = unit or max(self.max_nodes, 1)
        return tuple(
            Group(
                name=f"{self.name}-{index}" if unit else self.name,
                min_nodes=max(0, min(step, self.min_nodes - first)) if self.active else 0,
                max_nodes=min(step, self.max_nodes - first) if self.active else 0,
                reservation_target=reservation.target(index) if reservation else None,
            )
            for index, first in enumerate(range(0, max(self.max_nodes, 1), step))
        )

    @property
    def accelerators(self) -> int:
        return self.nodes * self.machine.accelerators

    @property
    def max_accelerators(self) -> int:
        return self.max_nodes * self.machine.accelerators

    @property
    def multi_host(self) -> bool:
        return self.slice_hosts > 1

    @property
    def accelerator_topology(self) -> str | None:
        """The shape that a workload policy must name: a rack, or a multi-host slice."""
        return self.topology if self.multi_host else self.machine.rack_topology

    def at(self, *keys: str | int) -> KeyPath:
        return ("pools", self.name, *keys)

    @property
    def at_fabric(self) -> KeyPath:
        """The key that gives the pool its NICs after nic0."""
        return self.at("extra_nics" if self.spec.extra_nics else "machine")

    @property
    def at_size(self) -> KeyPath:
        ways = ("nodes", "accelerators", "max_nodes", "slices", "topology")
        return self.at(*[key for key in ways if self.spec.states(key)][:1])


def plan_pools(blueprint: Blueprint) -> tuple[Pool, ...]:
    """The pools whose machine is known, in name order."""
    return tuple(
        _plan_pool(blueprint, name, spec, machine)
        for name, spec in sorted(blueprint.pools.items())
        if (machine := catalog.find(spec.machine or ""))
    )


def _plan_pool(blueprint: Blueprint, name: str, spec: PoolSpec, machine: Machine) -> Pool:
    zone = spec.zone or blueprint.zone
    capacity = plan_capacity(blueprint, name, spec.capacity, machine, zone)
    topology = _topology(spec, machine)
    slice_hosts = tpu.hosts(machine, topology) if topology else 1
    most = _most_nodes(spec, machine, slice_hosts)
    autoscaled = spec.max_nodes is not None
    least = min(spec.min_nodes or 0, most) if autoscaled else most
    return Pool(
        name=name,
        spec=spec,
        machine=_with_extra_nics(spec, machine),
        zone=zone,
        capacity=capacity,
        min_nodes=least,
        max_nodes=most,
        autoscaled=autoscaled,
        topology=topology,
        slice_hosts=slice_hosts,
        placement=spec.placement or default_placement(machine, capacity, slice_hosts),
        boot_disk_type=spec.boot_disk.type or next(iter(machine.boot_disks), None),
        boot_disk_gb=spec.boot_disk.size_gb or machine.boot_disk_gb,
    )


def _with_extra_nics(spec: PoolSpec, machine: Machine) -> Machine:
    fabric = machine.gke.extra_nics
    return (
        replace(machine, fabric=catalog.fabrics()[fabric])
        if spec.extra_nics and fabric
        else machine
    )


def _topology(spec: PoolSpec, machine: Machine) -> str | None:
    if machine.kind != "tpu":
        return None
    offered = spec.topology and spec.topology in tpu.shapes(machine)
    return spec.topology if offered else machine.topologies[0]


def _most_nodes(spec: PoolSpec, machine: Machine, slice_hosts: int) -> int:
    if spec.accelerators:
        return math.ceil(spec.accelerators / (machine.accelerators or 1))
    if spec.nodes is not None:
        return spec.nodes
    return spec.max_nodes or (spec.slices or 1) * slice_hosts


def default_placement(machine: Machine, capacity: PoolCapacity, slice_hosts: int) -> PlacementWord:
    """Never depends on size, because a change of placement replaces the pool."""
    if machine.rack_nodes:
        return "sub-block"
    if slice_hosts > 1:
        return "compact"
    # A reservation brings its own placement, and flex-start is placed densely by Google.
    is_loose = capacity.type in ("on-demand", "spot") and not capacity.any_reservation
    is_coupled = machine.collective or machine.images == "hpc"
    return "compact" if is_loose and is_coupled and "compact" in machine.placements else "none"
