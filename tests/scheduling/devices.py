"""Stand-ins for the two DRA drivers: they publish devices, which the real scheduler allocates."""

from tests.scheduling.nodes import GKE, extra_nics

API = "resource.k8s.io/v1"
DRANET_LABEL = f"{GKE}gke-networking-dra-driver"
RDMA, NETDEV = "mrdma.google.com", "netdev.google.com"
CHANNEL = "compute-domain-default-channel.nvidia.com"


def device_class(name):
    """Each class has a driver of its own name here, in place of the real ones' attributes."""
    selectors = [{"cel": {"expression": f"device.driver == '{name}'"}}]
    return _object("DeviceClass", {"name": name}, {"selectors": selectors})


def nic_slices(google, pool, node):
    """DRANET runs on the nodes that have its label, and offers every NIC but the first."""
    if node["metadata"]["labels"].get(DRANET_LABEL) != "true":
        return
    vpcs = google.named("compute.networks")
    classes = [RDMA if vpcs[vpc].get("networkProfile") else NETDEV for vpc, _ in extra_nics(pool)]
    for name in sorted(set(classes)):
        yield device_slice(node["metadata"]["name"], name, classes.count(name))


def device_slice(node, driver, count):
    spec = {
        "driver": driver,
        "nodeName": node,
        "pool": {"name": node, "generation": 1, "resourceSliceCount": 1},
        "devices": [{"name": f"device-{number}"} for number in range(count)],
    }
    return _object("ResourceSlice", {"name": f"{node}-{driver}"}, spec)


def channel_template(domain):
    """What NVIDIA's controller makes for a ComputeDomain."""
    name = domain["spec"]["channel"]["resourceClaimTemplate"]["name"]
    requests = [{"name": "channel", "exactly": {"deviceClassName": CHANNEL}}]
    metadata = {"name": name, "namespace": domain["metadata"]["namespace"]}
    return _object("ResourceClaimTemplate", metadata, {"spec": {"devices": {"requests": requests}}})


def _object(kind, metadata, spec):
    return {"apiVersion": API, "kind": kind, "metadata": metadata, "spec": spec}
