"""The image that a machine boots from on Compute Engine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from bpgen import catalog
from bpgen.blueprint.fields import COMPUTE_ENGINE
from bpgen.blueprint.pools import CustomImage, ImageWord
from bpgen.catalog import Machine
from bpgen.catalog.model import Arch
from bpgen.deployment.model import Deployment
from bpgen.deployment.pools import Pool


@dataclass(frozen=True)
class Image:
    project: str
    family: str | None = None
    name: str | None = None
    build: "Build | None" = None  # set where the image exists only once Packer has run

    @property
    def id(self) -> str:
        last = self.name or f"family/{self.family}"
        return f"projects/{self.project}/global/images/{last}"

    def __str__(self) -> str:
        return f"{self.project}/{self.name or self.family}"


class Build(NamedTuple):
    """Slurm, added to a public image."""

    base: Image
    arch: Arch
    gpu: bool


def pool_image(deployment: Deployment, pool: Pool) -> Image | None:
    """None where the orchestrator picks the image, or where the rules refuse the pool."""
    if deployment.orchestrator not in COMPUTE_ENGINE:
        return None
    return image_for(deployment, pool.machine, pool.spec.image)


def image_for(
    deployment: Deployment, machine: Machine, wanted: ImageWord | CustomImage | None
) -> Image | None:
    if isinstance(wanted, CustomImage):
        return Image(wanted.project, wanted.family, wanted.name)
    facts = _set_of(machine)
    system = _system(machine, wanted) if wanted else facts.get("default")
    if system is None:
        return None
    base = _public(facts["systems"][system])
    if deployment.orchestrator != "slurm":
        return base
    if "slurm" not in facts:
        return None
    if wanted is None or system == facts.get("slurm_system"):
        return _public(facts["slurm"])
    parts = (str(machine.images).partition("-")[0], system.replace(".", ""), machine.arch)
    family = deployment.cloud_name(*parts, limit=48).replace("_", "-")  # Packer appends a date
    return Image(deployment.project, family, build=Build(base, machine.arch, machine.kind == "gpu"))


def host_parts(machine: Machine) -> Mapping[str, str]:
    """What its fabric needs on the host that no public image has. Most need nothing."""
    parts: Mapping[str, str] = catalog.table("compute")["host_parts"].get(
        machine.fabric and machine.fabric.id, {}
    )
    return parts


def installs_host_parts(pool: Pool) -> bool:
    """Whether bpgen can add those parts to the public image that the pool starts from."""
    system, supported = pool_system(pool), host_parts(pool.machine).get("installed_on")
    return bool(system and supported and system.startswith(supported))


def pool_system(pool: Pool) -> str | None:
    """The operating system that the pool asks for, or its machine's default. None if custom."""
    wanted = pool.spec.image
    if isinstance(wanted, CustomImage):
        return None
    return _system(pool.machine, wanted) if wanted else _set_of(pool.machine).get("default")


def systems(machine: Machine) -> list[ImageWord]:
    """The words that `image` takes on this machine, newest first."""
    return list(_set_of(machine).get("systems", ()))


def _system(machine: Machine, word: ImageWord) -> str | None:
    return next((system for system in systems(machine) if system.startswith(word)), None)


def _set_of(machine: Machine) -> Mapping[str, Any]:
    sets = catalog.table("images")
    facts: Mapping[str, Any] = sets.get(f"{machine.images}-{machine.arch}", {})
    return facts or sets.get(str(machine.images), {})


def _public(path: str) -> Image:
    project, _, family = path.partition("/")
    return Image(project, family)
