"""What the fake's Compute Engine fills in and refuses."""

from tests.rig.calls import (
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
