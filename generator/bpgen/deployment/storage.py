"""Volumes with their names, sizes and mount points decided."""

from collections.abc import Iterable
from typing import NamedTuple

from bpgen.blueprint import Blueprint
from bpgen.blueprint.fields import SLURM
from bpgen.blueprint.storage import VolumeSpec, VolumeType
from bpgen.deployment.names import bucket_name, cloud_name

HOME = "/home"
OUTPUTS = "outputs"  # the bucket that Vertex AI training jobs write to
DEFAULT_LUSTRE_THROUGHPUT = 500

# Not named after the volume, as a new name would replace a live file system.
_SHARES = {"filestore": "share", "lustre": "lustre"}


class Volume(NamedTuple):
    name: str
    type: VolumeType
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
    def id(self) -> str:
        """What other services call it."""
        if self.type == "bucket":
            return self.cloud_name
        return f"projects/{self.project}/locations/{self.location}/instances/{self.cloud_name}"


def sizes_sold(kind: VolumeType, throughput: int | None) -> list[range]:
    """In GiB: zonal Filestore's two bands, or the two step sizes of a Lustre tier."""
    if kind == "filestore":
        return [range(1024, 9984 + 1, 256), range(10240, 102400 + 1, 2560)]
    if kind == "lustre":
        step = 9_000_000 // (throughput or DEFAULT_LUSTRE_THROUGHPUT)
        return [range(step, 170 * step + 1, step), range(176 * step, 1112 * step + 1, 8 * step)]
    return []


def lustre_volumes(volumes: Iterable[Volume]) -> list[Volume]:
    return [volume for volume in volumes if volume.type == "lustre"]


def plan_storage(blueprint: Blueprint) -> tuple[Volume, ...]:
    """The blueprint's volumes by name, and those that its orchestrator needs if it gives none."""
    volumes = {name: _volume(blueprint, name, spec) for name, spec in blueprint.storage.items()}
    if blueprint.orchestrator in SLURM and all(v.mount != HOME for v in volumes.values()):
        volumes.setdefault("home", _volume(blueprint, "home", VolumeSpec(type="filestore")))
    if blueprint.orchestrator == "vertex" and not blueprint.vertex.model:
        volumes.setdefault(OUTPUTS, _volume(blueprint, OUTPUTS, VolumeSpec(type="bucket")))
    return tuple(volumes[name] for name in sorted(volumes))


def _volume(blueprint: Blueprint, name: str, spec: VolumeSpec) -> Volume:
    is_bucket = spec.type == "bucket"
    project, location = blueprint.project, blueprint.region if is_bucket else blueprint.zone
    if not spec.existing:
        own = (
            bucket_name(project, blueprint.name, name)
            if is_bucket
            else cloud_name(blueprint.name, name)
        )
    elif spec.existing.count("/") == 5:
        project, location, own = spec.existing.split("/")[1::2]
    else:
        own = spec.existing.removeprefix("gs://").rstrip("/")
    return Volume(
        name=name,
        type=spec.type,
        cloud_name=own,
        project=project,
        location=location,
        mount=spec.mount or (f"/gcs/{own}" if blueprint.orchestrator == "vertex" else f"/{name}"),
        size_gib=None if is_bucket else spec.size or sizes_sold(spec.type, spec.throughput)[0][0],
        throughput=(spec.throughput or DEFAULT_LUSTRE_THROUGHPUT)
        if spec.type == "lustre"
        else None,
        share=spec.share or _SHARES.get(spec.type),
        address=spec.address,
        existing=spec.existing is not None,
        keep=spec.keep,
    )
