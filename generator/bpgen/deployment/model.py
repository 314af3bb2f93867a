"""The whole deployment, as every later stage reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from bpgen.blueprint import Blueprint, Orchestrator
from bpgen.catalog import Machine
from bpgen.deployment.addresses import plan_addresses
from bpgen.deployment.names import cloud_name
from bpgen.deployment.networks import Network, Nic, Vpc, plan_network
from bpgen.deployment.pools import Pool, plan_pools
from bpgen.deployment.storage import Volume, plan_storage
from bpgen.diagnostics import Diagnostic


@dataclass(frozen=True)
class Deployment:
    blueprint: Blueprint
    pools: tuple[Pool, ...]
    storage: tuple[Volume, ...]
    network: Network | None  # none on Vertex AI
    warnings: tuple[Diagnostic, ...] = ()  # filled in by `bpgen.load`

    @property
    def name(self) -> str:
        return self.blueprint.name

    @property
    def project(self) -> str:
        return self.blueprint.project

    @property
    def region(self) -> str:
        return self.blueprint.region

    @property
    def zone(self) -> str:
        return self.blueprint.zone

    @property
    def orchestrator(self) -> Orchestrator:
        return self.blueprint.orchestrator

    @property
    def labels(self) -> Mapping[str, str]:
        return {**self.blueprint.labels, "bpgen-deployment": self.name}

    @property
    def nodes(self) -> int:
        return sum(pool.nodes for pool in self.pools)

    @property
    def accelerators(self) -> int:
        return sum(pool.accelerators for pool in self.pools)

    @cached_property
    def machines(self) -> tuple[Machine, ...]:
        """Each machine type once for each way that it is wired, however many pools have it."""
        machines = (pool.machine for pool in self.pools)
        return tuple({(m.name, m.fabric is None): m for m in machines}.values())

    @property
    def vpcs(self) -> tuple[Vpc, ...]:
        return (self.network.primary, *self.network.fabric_vpcs) if self.network else ()

    @property
    def state_prefix(self) -> str | None:
        """The folder in the state bucket; none with local state."""
        state = self.blueprint.terraform.state
        return (state.prefix or f"bpgen/{self.project}/{self.name}").rstrip("/") if state else None

    @property
    def state_bucket(self) -> str | None:
        state = self.blueprint.terraform.state
        return state.bucket.removeprefix("gs://").rstrip("/") if state else None

    def nics(self, pool: Pool) -> tuple[Nic, ...]:
        return self.network.nics[pool.name] if self.network else ()

    def cloud_name(self, *parts: str, limit: int = 63) -> str:
        return cloud_name(self.name, *parts, limit=limit)


def plan(blueprint: Blueprint) -> Deployment:
    """Never fails, so that the rules can judge the result. Render it only if they pass."""
    pools = plan_pools(blueprint)
    addresses = plan_addresses(blueprint)
    network = plan_network(blueprint, pools, addresses) if addresses else None
    return Deployment(blueprint, pools, plan_storage(blueprint), network)
