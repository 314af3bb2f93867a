"""What a GKE cluster needs inside it, with the blueprint's changes laid over the catalog's."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from bpgen import catalog
from bpgen.blueprint import gke as section
from bpgen.deployment import gke
from bpgen.deployment.model import Deployment
from bpgen.deployment.pools import Pool

# Who supplies it: bpgen's own objects, a chart, the blueprint's text or GKE itself. It is `missing`
# while only a vendor's manifest would do, and `omitted` where the blueprint leaves it out.
Source = Literal["built", "chart", "manifest", "gke", "missing", "omitted"]

NETWORKS = "networks"
DRA_DRIVER = "dra-driver"


class Component(NamedTuple):
    name: str
    facts: Mapping[str, Any]  # its entry in catalog/gke.toml
    stated: section.Component
    pools: Sequence[Pool]  # that need it; none for an add-on
    source: Source
    vendor: str | None  # where to find the manifest that bpgen cannot write

    @property
    def plugin(self) -> str | None:
        """The NCCL plugin that it puts on each node."""
        return self.facts.get("plugin")

    @property
    def image(self) -> str | None:
        return self.stated.image or self.facts.get("image")

    @property
    def sidecar_image(self) -> str | None:
        return self.stated.sidecar_image or self.facts.get("sidecar_image")

    @property
    def test_image(self) -> str | None:
        """TCPX and TCPXO ship nccl-tests in the installer's image; gIB in one of the same tag."""
        known: str | None = self.facts.get("test_image")
        if not known:
            return self.image if self.plugin else None
        repository, _, tag = (self.stated.image or "").rpartition(":")
        is_googles = repository and repository == self.facts.get("image", "").rpartition(":")[0]
        return f"{known.rpartition(':')[0]}:{tag}" if is_googles else known

    @property
    def known_versions(self) -> list[str]:
        """The chart versions that its pools are known to work with, oldest first."""
        by_family = self.facts.get("versions")
        if not by_family:
            return [self.facts["version"]]
        return sorted({by_family[p.machine.family] for p in self.pools}, key=gke.version_numbers)

    @property
    def version(self) -> str:
        return self.stated.version or self.known_versions[-1]

    def is_at_least(self, release: str) -> bool:
        """A release candidate comes before its release."""
        numbers, _, candidate = self.version.partition("-")
        return (gke.version_numbers(numbers), not candidate) >= (gke.version_numbers(release), True)


def components(deployment: Deployment) -> dict[str, Component]:
    """Every component that a pool or an add-on calls for, by name."""
    return _needed_by(deployment, deployment.pools, deployment.blueprint.gke.addons)


def pool_components(deployment: Deployment, pool: Pool) -> dict[str, Component]:
    return _needed_by(deployment, [pool], ())


def _needed_by(
    deployment: Deployment, pools: Sequence[Pool], addons: Sequence[str]
) -> dict[str, Component]:
    found = {}
    for name, facts in catalog.table("gke")["components"].items():
        users = [pool for pool in pools if _needs(pool, name, facts)]
        if users or name in addons:
            stated = deployment.blueprint.gke.components.get(name, section.Component())
            key = "vendor_autopilot" if gke.is_autopilot(deployment) else "vendor"
            vendor = facts.get(key)
            source = _source(deployment, facts, stated, vendor)
            found[name] = Component(name, facts, stated, users, source, vendor)
    return found


def _needs(pool: Pool, name: str, facts: Mapping[str, Any]) -> bool:
    if name == NETWORKS:
        return bool(pool.machine.fabric)
    if "when" not in facts or (pool.spec.image == "ubuntu" and "plugin" in facts):
        return False
    return all(getattr(pool.machine, fact) in values for fact, values in facts["when"].items())


def _source(
    deployment: Deployment, facts: Mapping[str, Any], stated: section.Component, vendor: str | None
) -> Source:
    if not stated.enabled:
        return "omitted"
    if stated.manifest is not None:
        return "manifest"
    if not vendor:
        return "chart" if "chart" in facts else "built"
    floor, version = facts.get("autopilot_installs_from"), deployment.blueprint.gke.version
    return "gke" if floor and not (version and gke.is_older(version, floor)) else "missing"
