"""The controller, what outlives it, and the login nodes."""

from typing import Any

from bpgen.deployment import compute, slurm
from bpgen.terraform.compute.boot import Metadata
from bpgen.terraform.context import BuildContext
from bpgen.terraform.root import Module, Provider

RANDOM_VERSION = "~> 3.7"  # the first with an ephemeral password


def add_state(context: BuildContext, identity: Module) -> Module:
    deployment = context.deployment
    context.root.providers["random"] = Provider(RANDOM_VERSION)
    return context.root.add(
        "cluster",
        "slurm-state",
        project=deployment.project,
        region=deployment.region,
        zone=deployment.zone,
        name=deployment.cloud_name("slurm"),
        subnetwork=context.foundation.subnetwork_id,
        disk_type=compute.disk_type(slurm.controller(deployment).machine),
        key_reader=identity["member"],
        labels=deployment.labels,
        deletion_protection=deployment.blueprint.deletion_protection,
        depends_on=[context.foundation.services],
    )


def add_host(
    context: BuildContext,
    name: str,
    host: slurm.Host,
    identity: Module,
    metadata: Metadata,
    **more: Any,
) -> Module:
    deployment = context.deployment
    assert host.image is not None
    return context.root.add(
        name.replace("-", "_"),
        "slurm-host",
        project=deployment.project,
        zone=deployment.zone,
        name=deployment.cloud_name(name),
        machine_type=host.machine.name,
        live_migrates=host.machine.live_migrates,
        boot_disk={"image": host.image.id, "type": compute.disk_type(host.machine)},
        revision=host.image.id if host.stated_image else host.machine.arch,
        subnetwork=context.foundation.subnetwork_id,
        service_account=identity["email"],
        labels={**deployment.labels, "bpgen-role": name.partition("-")[0]},
        metadata=metadata,
        **more,
    )
