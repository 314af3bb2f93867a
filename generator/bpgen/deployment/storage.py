"""Volumes with their names, sizes and mount points decided."""

from typing import NamedTuple

from bpgen import catalog
from bpgen.blueprint import Blueprint
from bpgen.blueprint.storage import VolumeSpec
from bpgen.catalog.orchestrators import SLURM
from bpgen.catalog.products import StorageType
from bpgen.deployment.names import bucket_name, cloud_name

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

    @property
    def type(self) -> str:
        return self.facts.id

    @property
    def id(self) -> str:
        """What other services call it."""
        if not self.facts.file_system:
            return self.cloud_name
        return f"projects/{self.project}/locations/{self.location}/instances/{self.cloud_name}"


def plan_storage(blueprint: Blueprint) -> tuple[Volume, ...]:
    """The blueprint's volumes, and any more that its orchestrator needs, in name order."""
    volumes = {name: _volume(blueprint, name, spec) for name, spec in blueprint.storage.items()}
    if blueprint.orchestrator in SLURM and all(v.mount != HOME for v in volumes.values()):
        volumes.setdefault("home", _default(blueprint, "home", "filestore"))
    if blueprint.traits.control_plane == "vertex" and not blueprint.vertex.serves:
        volumes.setdefault(OUTPUTS, _default(blueprint, OUTPUTS, "bucket"))
    return tuple(volumes[name] for name in sorted(volumes))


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
