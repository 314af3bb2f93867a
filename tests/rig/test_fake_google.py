"""The apply tests prove only as much as the fake refuses."""

import http.client
from urllib.parse import urlsplit

import pytest

from tests.rig.calls import (
    CLUSTERS,
    NETWORKS,
    PROJECT,
    SUBNETS,
    TEMPLATES,
    ZONE,
    accept,
    call,
    group,
    network,
    nic,
    refusal,
    subnet,
    template,
)

ON_ROCE = {"name": "new", "network": f"{NETWORKS}/roce"}
STRANGER = [{"email": "nobody@acme-ml.iam.gserviceaccount.com"}]
OWN_IMAGE = [{"initializeParams": {"sourceImage": f"{PROJECT}/global/images/family/mine"}}]
REFUSED = {
    "unknown field 'mut'": (NETWORKS, {"name": "new", "mut": 8896}),
    "'big' is not an integer": (NETWORKS, {"name": "new", "mtu": "big"}),
    "'yes' is no boolean": (NETWORKS, {"name": "new", "autoCreateSubnetworks": "yes"}),
    "'FAST' is not one of": (SUBNETS, subnet("new", "host", purpose="FAST")),
    "'New_VPC' does not match": (NETWORKS, network("New_VPC")),
    "has no method for POST": (f"{PROJECT}/global/netwerks", network("new")),
    "already exists": (NETWORKS, network("host")),
    "'projects/other' was not found": ("projects/other/global/networks", network("new")),
    "networks/gone', which does not exist": (SUBNETS, subnet("new", "gone")),
    "nobody@": (TEMPLATES, template(nic("host"), serviceAccounts=STRANGER)),
    "family/mine' does not exist": (TEMPLATES, template(nic("host"), disks=OWN_IMAGE)),
    "overlap": (SUBNETS, subnet("new", "host", "10.0.0.128/25")),
    "no network profile": (NETWORKS, network("new", "infiniband")),
    "not support compute.firewalls": (f"{PROJECT}/global/firewalls", ON_ROCE),
    "not support compute.routers": (f"{PROJECT}/regions/us-central1/routers", ON_ROCE),
    "not support compute.routes": (f"{PROJECT}/global/routes", ON_ROCE),
    "Private Google Access": (SUBNETS, subnet("new", "falcon", privateIpGoogleAccess=True)),
    "no subnet can be added": (SUBNETS, subnet("new", "roce-metal")),
    "is in us-central1-b": (f"{PROJECT}/regions/us-east4/subnetworks", subnet("new", "roce")),
    "not support nic0": (TEMPLATES, template(nic("roce", "MRDMA"))),
    "type GVNIC cannot attach": (TEMPLATES, template(nic("host"), nic("roce"))),
    "type MRDMA cannot attach": (TEMPLATES, template(nic("host"), nic("falcon", "MRDMA"))),
    "two NICs on": (TEMPLATES, template(nic("host"), nic("roce", "MRDMA"), nic("roce", "MRDMA"))),
    "external addresses": (
        TEMPLATES,
        template(nic("host"), nic("roce", "MRDMA", accessConfigs=[{"name": "public"}])),
    ),
    "IPV4_ONLY cannot attach": (
        TEMPLATES,
        template(nic("host"), nic("default-subnet-1-roce-metal", "MRDMA")),
    ),
}


@pytest.mark.parametrize("words", REFUSED)
def test_it_refuses(project, words):
    assert words in refusal(project, "POST", "compute", *REFUSED[words])


def test_nothing_is_made_before_its_api_is_enabled(google):
    assert "not enabled" in refusal(google, "POST", "compute", NETWORKS, network("new"))


def test_what_is_in_use_cannot_be_deleted(project):
    assert "is in use" in refusal(project, "DELETE", "compute", f"{NETWORKS}/roce")
    accept(project, "DELETE", "compute", f"{SUBNETS}/roce")
    accept(project, "DELETE", "compute", f"{NETWORKS}/roce")


def test_googles_own_subnet_goes_with_its_network(project):
    assert "default-subnet-1-roce-metal" in project.named("compute.subnetworks")
    accept(project, "DELETE", "compute", f"{NETWORKS}/roce-metal")
    assert "default-subnet-1-roce-metal" not in project.named("compute.subnetworks")


def test_machines_must_be_in_the_zone_of_their_rdma_network(project):
    accept(project, "POST", "compute", TEMPLATES, template(nic("host"), nic("roce", "MRDMA")))
    elsewhere = f"{PROJECT}/zones/us-central1-a/instanceGroupManagers"
    assert "not us-central1-a" in refusal(project, "POST", "compute", elsewhere, group())


def test_a_reservation_must_exist_and_have_room(project):
    affinity = {"consumeReservationType": "SPECIFIC_RESERVATION", "values": ["b200"]}
    accept(
        project, "POST", "compute", TEMPLATES, template(nic("host"), reservationAffinity=affinity)
    )
    accept(project, "POST", "compute", f"{ZONE}/instanceGroupManagers", group(size=0))
    resize = f"{ZONE}/instanceGroupManagers/group/resize?size="

    assert "does not exist" in refusal(project, "POST", "compute", f"{resize}2")
    project.seed_reservation("b200", "a4-highgpu-8g", 2)
    accept(project, "POST", "compute", f"{resize}2")
    assert "2 machines free" in refusal(project, "POST", "compute", f"{resize}3")
    assert project.named("compute.instanceGroupManagers")["group"]["targetSize"] == 2


def test_a_node_pool_holds_on_to_the_networks_it_names(project):
    cluster = {"name": "gke", "network": "host", "subnetwork": "host"}
    cluster["networkConfig"] = {"datapathProvider": "ADVANCED_DATAPATH"}
    accept(project, "POST", "container", CLUSTERS, {"cluster": cluster})

    def pool(subnetwork):
        extra = {"additionalNodeNetworkConfigs": [{"network": "roce", "subnetwork": subnetwork}]}
        body = {"name": "a4", "locations": ["us-central1-b"], "config": {}, "networkConfig": extra}
        return "POST", "container", f"{CLUSTERS}/gke/nodePools", {"nodePool": body}

    assert "does not exist" in refusal(project, *pool("gone"))
    assert "is not in" in refusal(project, *pool("falcon"))
    accept(project, *pool("roce"))
    assert "nodePools/a4" in refusal(project, "DELETE", "compute", f"{SUBNETS}/roce")


def test_filestore_needs_a_peering_and_can_be_protected(project):
    instances = f"{PROJECT}/locations/us-central1-b/instances"
    attached = [{"network": f"{NETWORKS}/host", "connectMode": "PRIVATE_SERVICE_ACCESS"}]
    body = {"networks": attached, "deletionProtectionEnabled": True}
    create = "POST", "file", f"{instances}?instanceId=home", body
    assert "no private services access" in refusal(project, *create)

    def peer(name):
        connection = {"network": f"{NETWORKS}/{name}", "reservedPeeringRanges": ["range"]}
        return "POST", "servicenetworking", "services/google/connections", connection

    assert "not support peering" in refusal(project, *peer("roce"))
    assert "'range' does not exist" in refusal(project, *peer("host"))
    project.seed(
        "compute", f"{PROJECT}/global/addresses/range", address="10.8.0.0", prefixLength=20
    )
    accept(project, *peer("host"))
    accept(project, *create)
    assert "protected" in refusal(project, "DELETE", "file", f"{instances}/home")


def test_a_bucket_with_objects_cannot_be_deleted(google):
    google.seed("storage", "b/data")
    google.seed("storage", "b/data/o/checkpoint")
    assert "not empty" in refusal(google, "DELETE", "storage", "b/data")


def test_lists_are_filtered_and_paged(google):
    for name, pool in [("a", "train"), ("b", "serve"), ("c", "train"), ("d", "train")]:
        google.seed("compute", f"{ZONE}/instances/{name}", labels={"pool": pool})
    google.page_size = 2
    path = f"{ZONE}/instances?filter=labels.pool%3Dtrain"

    first = accept(google, "GET", "compute", path)
    last = accept(google, "GET", "compute", f"{path}&pageToken={first['nextPageToken']}")

    assert [item["name"] for item in first["items"] + last["items"]] == ["a", "c", "d"]
    assert "nextPageToken" not in last


def test_an_injected_fault_passes(google):
    google.fail("compute.networks.*", 429, times=2)
    assert [call(google, "GET", "compute", NETWORKS)[0] for _ in range(3)] == [429, 429, 200]


def test_it_is_no_proxy(google):
    connection = http.client.HTTPConnection(urlsplit(google.url).netloc)
    connection.request("CONNECT", urlsplit(google.url).netloc)
    assert connection.getresponse().status == 403
    connection.close()
