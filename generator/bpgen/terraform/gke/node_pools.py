"""One module call per pool, rack or slice, so that each can change or leave on its own."""

import math
from typing import Any

from bpgen.blueprint.pools import CustomImage
from bpgen.deployment import Group, Pool, gke
from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import add_workload_policy
from bpgen.terraform.gke import module_copies
from bpgen.terraform.root import Module

_MINUTES_PER_NODE = 10  # to drain and recreate one in a rolling update
_MIN_MINUTES = 120


def add_node_pools(
    context: BuildContext, pool: Pool, cluster: Module, identity: Module
) -> list[Module]:
    deployment, machine = context.deployment, pool.machine
    settings = gke.cluster_settings(deployment)
    frozen = deployment.blueprint.gke.maintenance.freeze
    inputs = {
        "project": deployment.project,
        "cluster": cluster["id"],
        "zone": pool.zone,
        "machine": {
            "type": machine.name,
            "local_ssds": machine.local_ssds,
            "gvnic": machine.nic_type == "GVNIC",
            "hugepages_2m": machine.gke.hugepages_2m,
            "secure_boot": machine.kind == "cpu" and not machine.fabric,
            "integrity_monitoring": not machine.bare_metal,
        },
        "gpu": _gpu(pool),
        "placement": _placement(context, pool),
        "boot_disk": {
            "type": pool.boot_disk_type or gke.required_boot_disk(machine),
            "size_gb": pool.boot_disk_gb,
        },
        "image_type": gke.image_type(pool),
        "additional_networks": [
            {"network": nic.vpc.name, "subnetwork": nic.subnet.name}
            for nic in deployment.nics(pool)[1:]
        ],
        "service_account": identity["email"],
        "node_labels": gke.node_labels(pool, settings),
        "taints": [
            {"key": t.key, "value": t.value, "effect": t.effect.upper().replace("-", "_")}
            for t in pool.spec.taints
        ],
        "management": {
            "auto_repair": gke.repairs_itself(pool),
            "auto_upgrade": settings.release_channel != "none" or not frozen,
            "max_unavailable": pool.spec.max_unavailable,
        },
    }
    source = module_copies.ORIGINAL
    if isinstance(image := pool.spec.image, CustomImage):
        source = module_copies.with_custom_image(context)
        inputs["custom_image"] = {"project": image.project, "name": image.name}
    elif pool.capacity.reservation and pool.capacity.reservation.periodic:
        source = module_copies.with_periodic_maintenance(context)
        inputs["maintenance_interval"] = "PERIODIC"
    fabric = context.foundation.fabric_of(deployment, pool)
    return [
        context.root.include(
            Module(f"pool_{group.name}", source, inputs | _own(pool, group), fabric)
        )
        for group in pool.groups
    ]


def _own(pool: Pool, group: Group) -> dict[str, Any]:
    """What differs between the racks or slices of a pool."""
    flex_start = pool.capacity.type == "flex-start"
    limits = {
        "min_nodes": 0 if flex_start else group.min_nodes,
        "max_nodes": group.max_nodes,
        "per_zone": pool.multi_host,
    }
    rounds = math.ceil(group.max_nodes / pool.spec.max_unavailable)
    return {
        "name": group.name,
        "size": {"autoscaling": limits} if gke.scales(pool) else {"nodes": group.max_nodes},
        "capacity": {
            "spot": pool.capacity.type == "spot",
            "flex_start": flex_start,
            "queued": pool.capacity.queued,
            "max_run_seconds": pool.capacity.duration if flex_start else None,
            "reservation": group.reservation_target,
            "any_reservation": pool.capacity.any_reservation or None,
        },
        "timeout_minutes": max(_MIN_MINUTES, rounds * _MINUTES_PER_NODE),
    }


def _gpu(pool: Pool) -> dict[str, Any] | None:
    machine = pool.machine
    if machine.kind != "gpu":
        return None
    driver = gke.driver_version(pool)
    return {"type": machine.accelerator, "count": machine.accelerators, "driver_version": driver}


def _placement(context: BuildContext, pool: Pool) -> dict[str, Any] | None:
    placement = gke.node_placement(context.deployment, pool)
    if placement is None:
        return None
    own = placement.own_policy
    policy = own and add_workload_policy(
        context.root, context.deployment, context.foundation, pool, own
    )
    return {
        "type": placement.type,
        "policy_name": policy["name"] if policy else placement.policy_name,
        "tpu_topology": placement.tpu_topology,
    }
