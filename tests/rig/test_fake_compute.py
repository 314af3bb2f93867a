"""What the fake's Compute Engine fills in and refuses."""

import pytest

from tests.rig.calls import (
    NETWORKS,
    PROJECT,
    SUBNETS,
    TEMPLATES,
    ZONE,
    accept,
    call,
    group,
    nic,
    refusal,
    subnet,
    template,
)

GROUPS = f"{ZONE}/instanceGroupManagers"


def instance(name, **more):
    return template(nic("host", **more), machineType="n2-standard-8")["properties"] | {"name": name}


def test_every_address_and_vm_has_an_ip_of_its_own(project):
    def addresses():
        return {n: vm["networkInterfaces"][0]["networkIP"] for n, vm in project.machines().items()}

    accept(project, "POST", "compute", f"{ZONE}/instances", instance("login"))
    reserved = {"name": "fixed", "subnetwork": f"{SUBNETS}/host"}
    accept(project, "POST", "compute", f"{PROJECT}/regions/us-central1/addresses", reserved)
    accept(project, "POST", "compute", TEMPLATES, template(nic("host")))
    accept(project, "POST", "compute", GROUPS, group(1) | {"baseInstanceName": "gpu-##"})
    accept(project, "POST", "compute", f"{GROUPS}/group/resize?size=2")
    fixed = project.named("compute.addresses")["fixed"]["address"]
    accept(project, "POST", "compute", f"{ZONE}/instances", instance("head", networkIP=fixed))

    expected = {"login": 2, "head": 3, "gpu-01": 4, "gpu-02": 5}
    assert addresses() == {name: f"10.0.0.{last}" for name, last in expected.items()}
    for address, words in {fixed: "in use", "10.0.0.1": "not usable", "10.7.0.9": "not us"}.items():
        asking = instance("late", networkIP=address)
        assert words in refusal(project, "POST", "compute", f"{ZONE}/instances", asking)


def test_file_servers_are_in_the_private_services_range(project):
    project.enable("lustre")
    project.seed("compute", f"{PROJECT}/global/addresses/far", address="10.8.0.0", prefixLength=20)
    peering = {"network": f"{NETWORKS}/host", "reservedPeeringRanges": ["far"]}
    accept(project, "POST", "servicenetworking", "services/google/connections", peering)
    create = f"{PROJECT}/locations/us-central1-b/instances?instanceId=data"
    attached = {"network": f"{NETWORKS}/host", "connectMode": "PRIVATE_SERVICE_ACCESS"}

    accept(project, "POST", "file", create, {"networks": [attached]})
    accept(project, "POST", "lustre", create, {"network": f"{NETWORKS}/host", "filesystem": "fs"})

    assert project.named("file.instances")["data"]["networks"][0]["ipAddresses"] == ["10.8.0.2"]
    assert project.named("lustre.instances")["data"]["mountPoint"] == "10.8.0.66@tcp:/fs"


def test_a_subnet_stays_while_a_vm_of_an_older_template_is_on_it(project):
    accept(project, "POST", "compute", SUBNETS, subnet("old", "host"))
    accept(project, "POST", "compute", TEMPLATES, template(nic("old")))
    accept(project, "POST", "compute", GROUPS, group(1))
    accept(project, "POST", "compute", TEMPLATES, template(nic("host")) | {"name": "next"})
    following = {"instanceTemplate": f"{TEMPLATES}/next"}
    accept(project, "POST", "compute", f"{GROUPS}/group/setInstanceTemplate", following)
    accept(project, "DELETE", "compute", f"{TEMPLATES}/new")

    assert "is in use" in refusal(project, "DELETE", "compute", f"{SUBNETS}/old")
    accept(project, "POST", "compute", f"{GROUPS}/group/resize?size=0")
    accept(project, "DELETE", "compute", f"{SUBNETS}/old")


POLICIES = f"{PROJECT}/regions/us-central1/resourcePolicies"
BLOCK = {"workloadPolicy": {"type": "HIGH_THROUGHPUT", "maxTopologyDistance": "BLOCK"}}
SUB_BLOCK = {"workloadPolicy": {"type": "HIGH_THROUGHPUT", "maxTopologyDistance": "SUBBLOCK"}}
COMPACT = {"groupPlacementPolicy": {"collocation": "COLLOCATED"}}


def placed_group(project, machine, model, policy, size):
    """Makes the policy and the template, and returns the request for the group."""
    accept(project, "POST", "compute", POLICIES, {"name": "near", **policy})
    link, properties = f"{POLICIES}/near", {"scheduling": {"provisioningModel": model}}
    if policy is COMPACT:
        properties["resourcePolicies"] = ["near"]
    accept(
        project,
        "POST",
        "compute",
        TEMPLATES,
        template(nic("host"), machineType=machine, **properties),
    )
    attached = {"resourcePolicies": {"workloadPolicy": link}} if "workloadPolicy" in policy else {}
    return "POST", "compute", GROUPS, group(size) | attached


@pytest.mark.parametrize(
    ("machine", "model", "policy", "size", "words"),
    [
        ("h4d-highmem-192", "STANDARD", BLOCK, 2, "takes no workload policy"),
        ("a3-megagpu-8g", "FLEX_START", BLOCK, 2, "takes no workload policy"),
        ("n2-standard-8", "SPOT", BLOCK, 2, "takes no workload policy"),
        ("a3-megagpu-8g", "SPOT", SUB_BLOCK, 2, "cannot be held to a SUBBLOCK"),
        ("h4d-highmem-192", "SPOT", SUB_BLOCK, 23, "holds 22"),
        ("a4-highgpu-8g", "SPOT", BLOCK, 151, "holds 150"),
        ("a4x-highgpu-4g", "RESERVATION_BOUND", {}, 18, "needs a workload policy"),
        ("n4-standard-8", "STANDARD", COMPACT, 2, "takes no compact"),
        ("g2-standard-8", "FLEX_START", COMPACT, 2, "flex-start VMs take no compact"),
    ],
)
def test_placement_outside_googles_tables_is_refused(project, machine, model, policy, size, words):
    assert words in refusal(project, *placed_group(project, machine, model, policy, size))


def test_a_placed_group_neither_outgrows_its_policy_nor_changes_it(project):
    accept(project, *placed_group(project, "h4d-highmem-192", "SPOT", SUB_BLOCK, 22))
    assert "holds 22" in refusal(project, "POST", "compute", f"{GROUPS}/group/resize?size=23")

    accept(project, "POST", "compute", POLICIES, {"name": "wider", **BLOCK})
    wider = {"resourcePolicies": {"workloadPolicy": f"{POLICIES}/wider"}}
    assert "keeps its workload" in refusal(project, "PATCH", "compute", f"{GROUPS}/group", wider)
    accept(project, "POST", "compute", f"{GROUPS}/group/resize?size=0")
    accept(project, "PATCH", "compute", f"{GROUPS}/group", wider)


def test_a_group_repairs_by_default_and_so_takes_no_resize_request(project):
    accept(project, "POST", "compute", TEMPLATES, template(nic("host")))
    accept(project, "POST", "compute", GROUPS, group())
    more = {"name": "more", "resizeBy": 2}
    assert "repairs" in refusal(project, "POST", "compute", f"{GROUPS}/group/resizeRequests", more)


def test_the_boot_disk_follows_the_machine_series(project):
    def booting(machine, **wanted):
        disks = [{"initializeParams": {"diskSizeGb": 50, **wanted}}]
        body = template(nic("host"), machineType=machine, disks=disks) | {"name": machine}
        return "POST", "compute", TEMPLATES, body

    assert "pd-ssd cannot" in refusal(project, *booting("n4-standard-8", diskType="pd-ssd"))
    expected = {"n2d-standard-8": "pd-standard", "c3-standard-4": "pd-balanced"}
    for machine, kind in (expected | {"n4-standard-8": "hyperdisk-balanced"}).items():
        accept(project, *booting(machine))
        (disk,) = project.named("compute.instanceTemplates")[machine]["properties"]["disks"]
        assert disk["initializeParams"]["diskType"] == kind


def test_a_request_for_tpus_reads_back_with_a_workload_type(project):
    chips = {"vmFamily": "VM_FAMILY_CLOUD_TPU_LITE_POD_SLICE_CT6E"}
    body = {"name": "march", "aggregateReservation": chips}
    accept(project, "POST", "compute", f"{ZONE}/futureReservations", body)
    found = accept(project, "GET", "compute", f"{ZONE}/futureReservations/march")
    assert found["aggregateReservation"] == chips | {"workloadType": "UNSPECIFIED"}


def test_only_compute_engine_says_that_a_project_is_missing(google):
    apis = ("cloudresourcemanager", "compute")
    assert [call(google, "GET", api, "projects/acme-lm")[0] for api in apis] == [403, 404]
