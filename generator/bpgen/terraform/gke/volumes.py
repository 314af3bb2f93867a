"""A PersistentVolume and a claim for each volume, and the identity that reaches the buckets."""

from collections.abc import Iterator

from bpgen.deployment import Deployment, Volume, gke
from bpgen.deployment.names import digest
from bpgen.terraform.context import BuildContext
from bpgen.terraform.gke.objects import Object, resource
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.root import Expr
from bpgen.terraform.storage import Store, grant_buckets

HYPERDISK = "hyperdisk-balanced"
BUCKET_DRIVER = "gcsfuse.csi.storage.gke.io"
BUCKET_OPTIONS = ["implicit-dirs"]
# The drivers ignore it, and a bound claim cannot change it, so it does not follow the real size.
_NOMINAL_SIZE = {"storage": "1Ti"}


def job_account(deployment: Deployment) -> str | None:
    """Named after the deployment, because a project's clusters share one identity pool."""
    has_bucket = any(volume.type == "bucket" for volume in deployment.storage)
    return f"{deployment.name}-jobs" if has_bucket else None


def needs_hyperdisk(deployment: Deployment) -> bool:
    """Whether some machine cannot attach the disks of GKE's default storage class."""
    return any(list(pool.machine.boot_disks) == [HYPERDISK] for pool in deployment.pools)


def add_volumes(context: BuildContext, releases: Releases) -> None:
    if account := job_account(context.deployment):
        releases.objects("job-account", [resource("v1", "ServiceAccount", account, gke.NAMESPACE)])
        pool = releases.cluster["workload_pool"].code
        member = Expr(f'"serviceAccount:${{{pool}}}[{gke.NAMESPACE}/{account}]"')
        grant_buckets(context.root, context.stores, member)
    for store in context.stores:
        _add_volume(context, releases, store)
    if needs_hyperdisk(context.deployment):
        storage_class = resource(
            "storage.k8s.io/v1",
            "StorageClass",
            HYPERDISK,
            provisioner="pd.csi.storage.gke.io",
            parameters={"type": HYPERDISK},
            volumeBindingMode="WaitForFirstConsumer",
            allowVolumeExpansion=True,
        )
        releases.objects("storage-class", [storage_class])


def _add_volume(context: BuildContext, releases: Releases, store: Store) -> None:
    volume = store.volume
    # Neither object can be pointed at other storage, so that takes a new release.
    source = digest(f"{volume.type} {volume.id} {volume.share} {volume.address}")
    own = context.root.modules.get(f"storage_{volume.name}")
    releases.objects(
        f"volume_{volume.name}",
        _objects(volume, f"{volume.name}-{source}"),
        after=[own] if own else [],
        release=f"volume-{volume.name}-{source}",
        unknown={"address": store.address} if isinstance(store.address, Expr) else None,
    )


def _objects(volume: Volume, name: str) -> Iterator[Object]:
    shared = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
    backing = {
        **shared,
        "capacity": _NOMINAL_SIZE,
        "persistentVolumeReclaimPolicy": "Retain",
        "claimRef": {"namespace": gke.NAMESPACE, "name": volume.name},
        "mountOptions": BUCKET_OPTIONS if volume.type == "bucket" else None,
        "csi": _driver(volume),
    }
    yield resource("v1", "PersistentVolume", name, spec=backing)
    claim = {**shared, "volumeName": name, "resources": {"requests": _NOMINAL_SIZE}}
    yield resource("v1", "PersistentVolumeClaim", volume.name, gke.NAMESPACE, spec=claim)


def _driver(volume: Volume) -> Object:
    if volume.type == "bucket":
        return {"driver": BUCKET_DRIVER, "volumeHandle": volume.cloud_name}
    instance, address = f"{volume.location}/{volume.cloud_name}", volume.address or "${address}"
    if volume.type == "filestore":
        return {
            "driver": "filestore.csi.storage.gke.io",
            "volumeHandle": f"modeInstance/{instance}/{volume.share}",
            "volumeAttributes": {"ip": address, "volume": volume.share},
        }
    return {
        "driver": "lustre.csi.storage.gke.io",
        "volumeHandle": f"{volume.project}/{instance}",
        "volumeAttributes": {"ip": address, "filesystem": volume.share},
    }
