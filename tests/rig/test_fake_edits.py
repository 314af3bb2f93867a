"""The edits that the fake refuses, each beside one that it takes."""

import pytest

from tests.rig.calls import (
    CLUSTERS,
    NETWORKS,
    PROJECT,
    SUBNETS,
    TEMPLATES,
    ZONE,
    accept,
    group,
    nic,
    refusal,
    subnet,
    template,
)

SERVERS = f"{PROJECT}/locations/us-central1-b/instances"
GROUPS = f"{ZONE}/instanceGroupManagers"
PODS = {"rangeName": "pods", "ipCidrRange": "10.64.0.0/14"}


@pytest.mark.parametrize(("made", "taken", "refused"), [(2, 9, 10), (20, 10, 9)])
def test_zonal_filestore_stays_in_its_band(project, made, taken, refused):
    def sized(tib):
        return {"fileShares": [{"name": "share", "capacityGb": str(tib * 1024)}]}

    project.enable("file")
    project.seed("file", f"{SERVERS}/home", tier="ZONAL", networks=[{}], **sized(made))
    accept(project, "PATCH", "file", f"{SERVERS}/home", sized(taken))
    assert "capacity range" in refusal(project, "PATCH", "file", f"{SERVERS}/home", sized(refused))


def test_lustre_only_grows(project):
    project.enable("lustre")
    network = f"{NETWORKS}/host"
    far = f"{PROJECT}/global/addresses/far"
    project.seed("compute", far, address="10.8.0.0", prefixLength=20)
    peering = {"network": network, "reservedPeeringRanges": ["far"]}
    accept(project, "POST", "servicenetworking", "services/x/connections", peering)
    body = {"network": network, "filesystem": "fs", "capacityGib": "18000"}
    accept(project, "POST", "lustre", f"{SERVERS}?instanceId=fs", body)

    accept(project, "PATCH", "lustre", f"{SERVERS}/fs", {"capacityGib": "36000"})
    assert "decreased" in refusal(project, "PATCH", "lustre", f"{SERVERS}/fs", body)


def test_a_cluster_holds_its_secondary_range_and_its_subnet(project):
    def ranges(*entries):
        return "PATCH", "compute", f"{SUBNETS}/gke", {"secondaryIpRanges": entries}

    accept(project, "POST", "compute", SUBNETS, subnet("gke", "host", secondaryIpRanges=[PODS]))
    cluster = {"name": "c", "network": "host", "subnetwork": "gke"}
    cluster["ipAllocationPolicy"] = {"clusterSecondaryRangeName": "pods"}
    accept(project, "POST", "container", CLUSTERS, {"cluster": cluster})
    moved = PODS | {"ipCidrRange": "10.128.0.0/14"}

    accept(project, *ranges(PODS, {"rangeName": "more", "ipCidrRange": "10.32.0.0/16"}))
    assert "in use" in refusal(project, *ranges(moved))
    assert "in use" in refusal(project, *ranges())
    assert "in use" in refusal(project, "DELETE", "compute", f"{SUBNETS}/gke")
    accept(project, "DELETE", "container", f"{CLUSTERS}/c")
    accept(project, *ranges(moved))


def test_a_node_pool_holds_the_subnets_of_its_nics(project):
    accept(project, "POST", "compute", NETWORKS, {"name": "rail"})
    accept(project, "POST", "compute", SUBNETS, subnet("rail", "rail"))
    cluster = {"name": "c", "network": "host", "subnetwork": "host"}
    cluster["networkConfig"] = {"enableMultiNetworking": True}
    accept(project, "POST", "container", CLUSTERS, {"cluster": cluster})
    nics = {"additionalNodeNetworkConfigs": [{"network": "rail", "subnetwork": "rail"}]}
    pool = {"nodePool": {"name": "p", "networkConfig": nics}}
    accept(project, "POST", "container", f"{CLUSTERS}/c/nodePools", pool)

    assert "nodePools/p" in refusal(project, "DELETE", "compute", f"{SUBNETS}/rail")
    accept(project, "DELETE", "container", f"{CLUSTERS}/c/nodePools/p")
    accept(project, "DELETE", "compute", f"{SUBNETS}/rail")


def test_a_primary_range_only_expands(project):
    expand = "POST", "compute", f"{SUBNETS}/a/expandIpCidrRange"
    accept(project, "POST", "compute", SUBNETS, subnet("a", "host"))
    accept(project, *expand, {"ipCidrRange": "10.9.0.0/20"})
    assert "only be expanded" in refusal(project, *expand, {"ipCidrRange": "10.9.0.0/24"})


def test_a_subnet_keeps_its_internal_ipv6_range(project):
    accept(project, "POST", "compute", NETWORKS, {"name": "six", "enableUlaInternalIpv6": True})
    accept(project, "POST", "compute", SUBNETS, subnet("a", "six"))
    patch = "PATCH", "compute", f"{SUBNETS}/a"
    accept(project, *patch, {"stackType": "IPV4_IPV6", "ipv6AccessType": "INTERNAL"})
    assert "IPv4-only" in refusal(project, *patch, {"stackType": "IPV4_ONLY"})


def test_a_reservation_keeps_its_machine_type_and_the_machines_in_use(project):
    project.seed_reservation("r", "a4-highgpu-8g", 4)
    affinity = {"consumeReservationType": "SPECIFIC_RESERVATION", "values": ["r"]}
    machine = template(nic("host"), reservationAffinity=affinity)
    accept(project, "POST", "compute", TEMPLATES, machine)
    accept(project, "POST", "compute", GROUPS, group(2))
    path = f"{ZONE}/reservations/r"

    accept(project, "POST", "compute", f"{path}/resize", {"specificSkuCount": "2"})
    fewer = {"specificSkuCount": "1"}
    assert "in use" in refusal(project, "POST", "compute", f"{path}/resize", fewer)
    other = {"specificReservation": {"instanceProperties": {"machineType": "g2-standard-8"}}}
    assert "cannot be changed" in refusal(project, "PATCH", "compute", path, other)


def director(subnetwork="host", home="a", compute="c", option="newSpotInstances", machine="n2"):
    network = {"network": f"{NETWORKS}/host", "subnetwork": f"{SUBNETS}/{subnetwork}"}
    slurm = {
        "loginNodes": {"storageConfigs": [{"id": "home", "localMount": "/home"}]},
        "nodeSets": [{"id": "p", "computeId": compute}],
        "partitions": [{"id": "p", "nodeSetIds": ["p"]}],
    }
    return {
        "networkResources": {"primary": {"config": {"existingNetwork": network}}},
        "storageResources": {"home": {"config": {"existingBucket": {"bucket": home}}}},
        "computeResources": {compute: {"config": {option: {"machineType": machine}}}},
        "orchestrator": {"slurm": slurm},
    }


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"subnetwork": "other"}, "network cannot"),
        ({"home": "b"}, "/home cannot"),
        ({"machine": "c2"}, "compute resource 'c' cannot"),
        ({"compute": "d", "option": "newOnDemandInstances"}, "consumption option"),
    ],
)
def test_what_cluster_director_cannot_modify(project, edit, words):
    project.enable("hypercomputecluster")
    accept(project, "POST", "hypercomputecluster", f"{CLUSTERS}?clusterId=c", director())
    patch = "PATCH", "hypercomputecluster", f"{CLUSTERS}/c?updateMask={','.join(director())}"

    assert words in refusal(project, *patch, director(**edit))
    accept(project, *patch, director(compute="d", machine="c2"))
