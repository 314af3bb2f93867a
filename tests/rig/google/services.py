"""Secret Manager and Cluster Director. Monitoring and Artifact Registry need nothing special."""

import re

from tests.rig.google.errors import require
from tests.rig.google.methods import get, handles
from tests.rig.google.store import ADMISSION, REVISION, Resource, hook


@handles("secretmanager.secrets.addVersion")
def _add_version(store, request):
    versions = f"{get(store, request).path}/versions"
    number = str(len(store.within(request.api, versions)) + 1)
    body = {"name": f"{versions}/{number}", "state": "ENABLED", **request.body}
    return store.put(Resource(request.api, versions, number, body))


@handles("secretmanager.versions.get", "secretmanager.versions.enable")
def _describe_version(store, request):
    return {key: value for key, value in get(store, request).body.items() if key != "payload"}


@handles("secretmanager.versions.access")
def _access_version(store, request):
    return get(store, request)


@handles("secretmanager.versions.destroy")
def _destroy_version(store, request):
    version = get(store, request)
    version.body = {"name": version.path, "state": "DESTROYED"}
    return version


@hook(ADMISSION, "hypercomputecluster.clusters")
def _managed_cluster(store, cluster):
    """The ids inside a cluster must lead somewhere."""
    body = cluster.body
    require(re.fullmatch(r"[a-z][a-z0-9]{0,9}", cluster.name), f"bad cluster id {cluster.name!r}")
    slurm = body["orchestrator"]["slurm"]
    node_sets = slurm["nodeSets"]
    for node_set in node_sets:
        _require_among([node_set["computeId"]], body.get("computeResources", {}))
    for nodes in (slurm["loginNodes"], *node_sets):
        mounted = [config["id"] for config in nodes.get("storageConfigs", [])]
        _require_among(mounted, body.get("storageResources", {}))
    for partition in slurm["partitions"]:
        _require_among(partition["nodeSetIds"], [node_set["id"] for node_set in node_sets])
    for storage in body.get("storageResources", {}).values():
        config = storage["config"]
        for api, key in {"file": "filestore", "lustre": "lustre"}.items():
            if path := config.get(f"existing{key.title()}", {}).get(key):
                require(store.find(api, path), f"'{path}' does not exist")


@hook(REVISION, "hypercomputecluster.clusters")
def _edit_managed_cluster(store, old, new):
    """cluster-director/docs/manage/modify-cluster."""
    was, wanted = old.body, new.body
    same = was.get("networkResources") == wanted.get("networkResources")
    require(same, "a cluster's network cannot be modified")
    require(_home(was) in (None, _home(wanted)), "the storage of /home cannot be modified")
    for name, compute in was.get("computeResources", {}).items():
        same = wanted.get("computeResources", {}).get(name, compute) == compute
        require(same, f"the compute resource {name!r} cannot be modified")
    before, after = _consumption(was), _consumption(wanted)
    for name in before.keys() & after.keys():
        same = before[name] == after[name]
        require(same, f"the node set {name!r} cannot change its consumption option or zone")


def _home(cluster):
    mounts = cluster["orchestrator"]["slurm"]["loginNodes"].get("storageConfigs", [])
    ids = (mount["id"] for mount in mounts if mount["localMount"] == "/home")
    return next(((name, cluster["storageResources"].get(name)) for name in ids), None)


def _consumption(cluster):
    """Each node set's consumption option, such as `newSpotInstances`, and its zone."""
    configs = {name: entry["config"] for name, entry in cluster["computeResources"].items()}
    return {
        nodes["id"]: (option, settings.get("zone"))
        for nodes in cluster["orchestrator"]["slurm"]["nodeSets"]
        for option, settings in configs.get(nodes["computeId"], {}).items()
    }


def _require_among(ids, known):
    for wanted in ids:
        require(wanted in known, f"the id {wanted!r} is not one of {sorted(known)}")
