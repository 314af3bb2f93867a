"""One module call per pool, rack or slice, so that each can change or leave on its own."""

from collections.abc import Callable
from dataclasses import asdict

from bpgen import catalog
from bpgen.blueprint.pools import NamedPolicy
from bpgen.deployment import Group, Nic, Pool, compute
from bpgen.deployment.images import pool_image
from bpgen.deployment.placement import workload_policy
from bpgen.terraform.compute.boot import Metadata
from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import add_workload_policy, subnetwork_id
from bpgen.terraform.root import Expr, Module, file
from bpgen.terraform.templating import fill

_COMPUTE_API = "https://www.googleapis.com/compute/v1"
_FABRICS_WITH_SETTINGS = ("tcpx", "tcpxo", "falcon")  # gIB brings a script of its own


def add_groups(
    context: BuildContext, pool: Pool, identity: Module, metadata: Callable[[Group], Metadata]
) -> None:
    deployment, machine = context.deployment, pool.machine
    image = pool_image(deployment, pool)
    assert image is not None
    inputs = {
        "project": deployment.project,
        "region": deployment.region,
        "zone": pool.zone,
        "machine": {"type": machine.name, "threads_per_core": machine.threads_per_core},
        "boot_disk": {
            "image": image.id,
            "type": pool.boot_disk_type or compute.disk_type(machine),
            "size_gb": pool.boot_disk_gb,
        },
        "nics": [_nic(context, nic) for nic in deployment.nics(pool)],
        "scheduling": asdict(compute.scheduling(pool)),
        "placement": _placement(context, pool),
        "creation": {"mode": compute.creation(pool), "run": pool.capacity.run},
        "repair": compute.repairs(pool),
        "service_account": identity["email"],
        "labels": {**deployment.labels, **pool.spec.labels, "bpgen-pool": pool.name},
    }
    plugin = catalog.table("compute")["nccl"].get(machine.collective, {})
    hardware = {
        "bpgen-gpus": str(machine.accelerators) if machine.kind == "gpu" else None,
        "bpgen-nccl-plugin": machine.collective,
        "bpgen-nccl-plugin-image": plugin.get("plugin"),
        "bpgen-nccl-daemon-image": plugin.get("daemon"),
        "bpgen-fabric-settings": _fabric_settings(context, pool),
        "bpgen-user-script": _user_script(context, pool),
    }
    for group in pool.groups:
        context.root.add(
            f"pool_{group.name}",
            "instance-group",
            depends_on=context.foundation.fabric_of(deployment, pool),
            name=compute.group_name(deployment, group),
            nodes=group.max_nodes,
            reservation=group.reservation_target,
            any_reservation=pool.capacity.any_reservation or None,
            metadata={**metadata(group), **hardware},
            **inputs,
        )


def describe_groups(context: BuildContext) -> None:
    deployment = context.deployment
    names = {
        pool.name: [compute.group_name(deployment, group) for group in pool.groups]
        for pool in deployment.pools
    }
    context.root.output("instance_groups", names, "The instance groups of each pool.")
    context.folder.add_readme_section(
        "health", "compute/groups.md.j2", deployment=deployment, names=names, compute=compute
    )


def _nic(context: BuildContext, nic: Nic) -> dict[str, Expr | str | None]:
    own = subnetwork_id(context.deployment, nic.vpc, nic.subnet.name)
    subnetwork = own if nic.position else context.foundation.subnetwork_id
    return {"subnetwork": subnetwork, "type": nic.type, "stack_type": nic.stack_type}


def _placement(context: BuildContext, pool: Pool) -> dict[str, Expr | str]:
    deployment, placement = context.deployment, pool.placement
    if placement == "none":
        return {}
    is_workload = compute.takes_workload_policy(pool)
    kind = "workload" if is_workload else "compact"
    if isinstance(placement, NamedPolicy):
        region = f"projects/{deployment.project}/regions/{deployment.region}"
        return {
            "kind": kind,
            "policy": f"{_COMPUTE_API}/{region}/resourcePolicies/{placement.policy}",
        }
    if is_workload:
        policy = workload_policy(deployment, pool)
        module = add_workload_policy(context.root, deployment, context.foundation, pool, policy)
    else:
        module = context.root.add(
            f"policy_{pool.name}",
            "placement-policy",
            depends_on=[context.foundation.services],
            project=deployment.project,
            region=deployment.region,
            name=deployment.cloud_name(pool.name, "compact"),
        )
    return {"kind": kind, "policy": module["self_link"]}


def _fabric_settings(context: BuildContext, pool: Pool) -> Expr | None:
    fabric = pool.machine.fabric
    if not fabric or fabric.id not in _FABRICS_WITH_SETTINGS:
        return None
    path = f"scripts/fabrics/{fabric.id}.sh"
    context.folder.write(path, fill("compute/fabrics/settings.sh.j2", fabric=fabric.id))
    return file(path)


def _user_script(context: BuildContext, pool: Pool) -> Expr | None:
    if not pool.spec.startup_script:
        return None
    path = f"scripts/pools/{pool.name}.startup"
    context.folder.write(path, pool.spec.startup_script)
    return file(path)
