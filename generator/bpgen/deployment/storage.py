"""Volumes with their names, sizes and mount points decided."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from bpgen import catalog
from bpgen.blueprint import Blueprint
from bpgen.blueprint.storage import VolumeSpec
from bpgen.catalog.orchestrators import SLURM
from bpgen.catalog.products import StorageType
from bpgen.deployment.names import bucket_name, cloud_name
from bpgen.deployment.networks import Network

HOME = "/home"
OUTPUTS = "outputs"  # the bucket that Vertex AI training jobs write to


class Volume(NamedTuple):
    name: str
    facts: StorageType
    cloud_name: str
    project: str
    location: str
    mount: str
    size_gib: int | None
    throughput: int | None
    share: str | None  # Filestore's share or Lustre's file system
    address: str | None  # known only for an existing one
    existing: bool
    keep: bool
    fixed_settings: Mapping[str, str] = MappingProxyType({})  # changing one replaces it
    generation: str | None = None  # set if a replacement needs a new name

    @property
    def type(self) -> str:
        return self.facts.id

    @property
    def summary(self) -> str:
        """Changes exactly when this becomes another volume."""
        return " ".join(self.fixed_settings.values()) or self.id

    @property
    def id(self) -> str:
        """What other services call it."""
        if not self.facts.file_system:
            return self.cloud_name
        return f"projects/{self.project}/locations/{self.location}/instances/{self.cloud_name}"


def plan_storage(blueprint: Blueprint, network: Network | None) -> tuple[Volume, ...]:
    """The blueprint's volumes, and any more that its orchestrator needs, in name order."""
    volumes = {name: _volume(blueprint, name, spec) for name, spec in blueprint.storage.items()}
    if blueprint.orchestrator in SLURM and all(v.mount != HOME for v in volumes.values()):
        volumes.setdefault("home", _default(blueprint, "home", "filestore"))
    if blueprint.traits.control_plane == "vertex" and not blueprint.vertex.serves:
        volumes.setdefault(OUTPUTS, _default(blueprint, OUTPUTS, "bucket"))
    return tuple(_with_fixed_settings(blueprint, network, volumes[n]) for n in sorted(volumes))


def _with_fixed_settings(blueprint: Blueprint, network: Network | None, volume: Volume) -> Volume:
    if volume.existing:
        return volume
    vpc = network.primary if network and volume.facts.file_system else None
    settings = {
        "type": volume.type,
        "name": volume.cloud_name,
        "project": volume.project,
        "location": volume.location,
        "network": vpc and (vpc.generation or vpc.id),
        "share": volume.share,
        "throughput": volume.throughput,
    }
    fixed = {name: str(value) for name, value in settings.items() if value}
    volume = volume._replace(fixed_settings=fixed)
    # Instance templates refer to the volume, so Terraform creates its replacement first.
    in_templates = blueprint.traits.nodes == "instance-groups"
    return volume._replace(generation=volume.summary) if in_templates else volume


def _default(blueprint: Blueprint, name: str, kind: str) -> Volume:
    return _volume(blueprint, name, VolumeSpec.model_construct(type=kind))


def _volume(blueprint: Blueprint, name: str, spec: VolumeSpec) -> Volume:
    facts, project = catalog.storage_types()[spec.type], blueprint.project
    location = blueprint.zone if facts.file_system else blueprint.region
    if spec.existing and spec.existing.count("/") == 5:
        project, location, own = spec.existing.split("/")[1::2]
    elif spec.existing:
        own = spec.existing.removeprefix("gs://").rstrip("/")
    elif facts.file_system:
        own = cloud_name(blueprint.name, name)
    else:
        own = bucket_name(project, blueprint.name, name)
    on_vertex = blueprint.traits.control_plane == "vertex"
    bands = facts.size_bands(spec.throughput)
    return Volume(
        name=name,
        facts=facts,
        cloud_name=own,
        project=project,
        location=location,
        mount=spec.mount or (f"/gcs/{own}" if on_vertex else f"/{name}"),
        size_gib=(spec.size or bands[0].start) if bands else None,
        throughput=(spec.throughput or facts.throughput) if facts.throughput else None,
        share=spec.share or facts.share,
        address=spec.address,
        existing=spec.existing is not None,
        keep=spec.keep,
    )
