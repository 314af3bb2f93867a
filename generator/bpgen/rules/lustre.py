"""Managed Lustre: the names of its file systems, and the nodes that can mount it."""

import re

from bpgen import catalog
from bpgen.blueprint.fields import COMPUTE_ENGINE, KUBERNETES, WITH_NETWORK
from bpgen.blueprint.pools import CustomImage
from bpgen.deployment import Deployment, Pool, Volume, gke, images
from bpgen.deployment.storage import lustre_volumes
from bpgen.rules.registry import Problem, Problems, each_pool, rule
from bpgen.wording import join_and


def _own_name(volume: Volume) -> str:
    return re.sub("[^a-z0-9]", "", volume.name)[:8]


@rule("lustre-name", only=WITH_NETWORK)
def lustre_name(deployment: Deployment) -> Problems:
    """A Lustre file system's name is at most eight letters and digits."""
    form = catalog.table("storage")["lustre"]["name"]
    for volume in lustre_volumes(deployment.storage):
        if not volume.existing and not re.fullmatch(form, volume.share or ""):
            message = f"`{volume.share}` is not eight letters and digits or fewer"
            fix = f"use a name like `{_own_name(volume)}`"
            yield Problem(("storage", volume.name, "share"), message, fix)


# Not an error: the only cure for a live file system is to replace it.
@rule("lustre-same-name", warns=True, only=WITH_NETWORK)
def lustre_same_name(deployment: Deployment) -> Problems:
    """A GKE node cannot mount two Lustre instances whose file systems have one name."""
    can = "cannot" if deployment.orchestrator in KUBERNETES else "may be unable to"
    first: dict[str | None, Volume] = {}
    for volume in sorted(lustre_volumes(deployment.storage), key=lambda v: not v.existing):
        other = first.setdefault(volume.share, volume)
        if other.id == volume.id or not volume.share:
            continue
        message = (
            f"`{other.name}` and `{volume.name}` both have a file system called "
            f"`{volume.share}`, and a node {can} mount the two"
        )
        fix = (
            "copy one to an instance with another name"
            if volume.existing
            else "give one that is not made yet a `share` of its own; "
            "renaming a live one replaces it, and its data is lost"
        )
        yield Problem(("storage", volume.name, "share"), message, fix)


@rule("lustre-driver", warns=True, only=KUBERNETES)
@each_pool
def lustre_driver(deployment: Deployment, pool: Pool) -> Problems:
    """GKE's Lustre driver does not run on custom images, and came later to Arm and Ubuntu."""
    volumes = join_and(f"`{volume.name}`" for volume in lustre_volumes(deployment.storage))
    if not volumes:
        return
    image, version = pool.spec.image or "cos", deployment.blueprint.gke.version
    path = pool.at("image" if pool.spec.image else "machine")
    if isinstance(image, CustomImage) or pool.machine.gke.custom_image:
        message = f"pool `{pool.name}` cannot mount {volumes}: a custom image has no Lustre driver"
        yield Problem(path, message, "use Filestore or a bucket for this pool's data")
        return
    floors = catalog.table("storage")["lustre"]["node_floors"]
    floor = floors.get(image, {}).get(pool.machine.arch)
    # Only Ubuntu's floor is so recent that a channel's own version may be below it.
    if floor and (gke.is_older(version, floor) if version else image == "ubuntu"):
        message = f"pool `{pool.name}` can mount {volumes} only from GKE {floor}"
        fix = f'set `gke.version` to "{gke.minor(floor)}" or later'
        yield Problem(path, message, fix + ", or use `image: cos`" * (image == "ubuntu"))


@rule("lustre-client", warns=True, only=COMPUTE_ENGINE)
@each_pool
def lustre_client(deployment: Deployment, pool: Pool) -> Problems:
    """Google publishes Lustre's client for only some operating systems on each architecture."""
    facts = catalog.table("storage")["lustre"]
    image, system = images.pool_image(deployment, pool), images.pool_system(pool)
    if not (lustre_volumes(deployment.storage) and image and system):
        return
    listed = facts["client_systems"][pool.machine.arch]
    if system not in listed and image.project != facts["client_built_in"]:
        message = (
            f"no Lustre client is known for {system} on {pool.machine.arch}, "
            f"so the VMs of pool `{pool.name}` may not finish booting"
        )
        usable = [word for word in images.systems(pool.machine) if word in listed]
        fix = f"use `image: {usable[0]}`" if usable else "use Filestore or a bucket"
        yield Problem(pool.at("image" if pool.spec.image else "machine"), message, fix)
