"""Cloud Storage, Filestore and Managed Lustre."""

import hashlib
import re
from base64 import b64encode

from tests.rig.google import addresses, networks
from tests.rig.google.errors import require
from tests.rig.google.methods import handles
from tests.rig.google.store import ADMISSION, REMOVAL, REVISION, Resource, hook


@handles("storage.buckets.insert")
def _create_bucket(store, request):
    name = request.body["name"]
    require(re.fullmatch(r"[a-z0-9][-a-z0-9_.]{1,61}[a-z0-9]", name), f"bad bucket name {name!r}")
    project = store.get("cloudresourcemanager", f"projects/{request.query['project']}")
    defaults = {"id": name, "projectNumber": project.number, "storageClass": "STANDARD"}
    defaults["selfLink"] = f"https://www.googleapis.com/storage/v1/b/{name}"
    return store.create(Resource("storage", "b", name, defaults | request.body))


@hook(REMOVAL, "storage.b")
def _remove_bucket(store, bucket):
    require(not store.within("storage", f"{bucket.path}/o"), "The bucket is not empty", 409)


@handles("storage.objects.insert")
def _upload(store, request):
    """Tests read an object's bytes, as text, from `content`, which Google does not have."""
    bucket = store.get("storage", request.parent)
    name = request.query.get("name") or request.body["name"]
    body = {
        "name": name,
        "bucket": bucket.name,
        "generation": "1",
        "storageClass": "STANDARD",
        "md5Hash": b64encode(hashlib.md5(request.media).digest()).decode(),
        "crc32c": b64encode(_crc32c(request.media).to_bytes(4)).decode(),
        "content": request.media.decode(errors="replace"),
    }
    given = {key: value for key, value in request.body.items() if value is not None}
    return store.put(Resource("storage", request.path, name, given | body))


def _crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1))
    return crc ^ 0xFFFFFFFF


@hook(ADMISSION, "file.instances")
def _filestore(store, instance):
    instance.body["state"] = "READY"
    instance.body.setdefault("protocol", "NFS_V3")
    for network in instance.body["networks"]:
        if network.get("connectMode") == "PRIVATE_SERVICE_ACCESS":
            networks.require_peering(store, instance, network["network"])
            network["ipAddresses"] = [addresses.give_to_server(store, instance, network["network"])]


@hook(REVISION, "file.instances")
def _edit_filestore(store, old, new):
    """filestore/docs/scale: a zonal instance scales from 1 to 9.75 TiB, or from 10 to 100 TiB."""
    (was,), (wanted,) = old.body["fileShares"], new.body["fileShares"]
    require(wanted["name"] == was["name"], "a file share cannot be renamed")
    bands = {int(share["capacityGb"]) >= 10 * 1024 for share in (was, wanted)}
    crosses = old.body["tier"] == "ZONAL" and len(bands) > 1
    require(not crosses, f"'{old.name}' cannot leave the capacity range that it was made in")


@hook(REMOVAL, "file.instances")
def _remove_filestore(store, instance):
    require(not instance.body.get("deletionProtectionEnabled"), f"'{instance.name}' is protected")


@hook(ADMISSION, "lustre.instances")
def _lustre(store, instance):
    body = instance.body
    networks.require_peering(store, instance, body["network"])
    # The provider's description of `filesystem`.
    named = re.fullmatch(r"[A-Za-z0-9]{1,8}", body["filesystem"])
    require(named, "a file system's name is at most eight letters and digits")
    address = addresses.give_to_server(store, instance, body["network"])
    body.update(state="ACTIVE", mountPoint=f"{address}@tcp:/{body['filesystem']}")


@hook(REVISION, "lustre.instances")
def _edit_lustre(store, old, new):
    """managed-lustre/docs/increase-capacity."""
    shrinks = int(new.body["capacityGib"]) < int(old.body["capacityGib"])
    require(not shrinks, f"the capacity of '{old.name}' cannot be decreased")
