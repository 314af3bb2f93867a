"""Cluster Director, Google's managed Slurm."""

from typing import Any

from bpgen.deployment import Deployment, Pool, slurm
from bpgen.deployment.cluster_director import cluster_id, default_boot_disk, node_set
from bpgen.terraform.context import BuildContext
from bpgen.terraform.health import add_health_notes
from bpgen.terraform.root import Expr, file
from bpgen.terraform.slurm.jobs import add_test_jobs

_LOGIN_LABELS = {"bpgen-role": "login"}


def build(context: BuildContext) -> None:
    deployment, spec = context.deployment, context.deployment.blueprint.slurm
    own_network = context.foundation.network is not None
    login = slurm.login_machine(deployment)
    prolog, epilog = (
        _script(context, "prolog", spec.prolog),
        _script(context, "epilog", spec.epilog),
    )
    cluster = context.root.add(
        "cluster",
        "cluster-director",
        depends_on=[context.foundation.services],
        project=deployment.project,
        region=deployment.region,
        zone=deployment.zone,
        cluster_id=cluster_id(deployment),
        labels=deployment.labels,
        network={
            "network_id": context.foundation.network_id,
            "subnetwork_id": context.foundation.subnetwork_id,
        },
        health_check_firewall=deployment.cloud_name("net-health-checks") if own_network else None,
        storage={
            store.volume.name: {
                "type": store.volume.type,
                "id": store.id,
                "mount": store.volume.mount,
            }
            for store in context.stores
        },
        login={
            "nodes": spec.login.nodes,
            "machine_type": login.name,
            "boot_disk_type": default_boot_disk(login),
            "labels": {**deployment.labels, **_LOGIN_LABELS},
        },
        partitions={pool.name: _partition(context, pool) for pool in deployment.pools},
        default_partition=slurm.default_partition(deployment),
        prolog_scripts=[prolog] if prolog else None,
        epilog_scripts=[epilog] if epilog else None,
        deletion_protection=deployment.blueprint.deletion_protection,
    )
    ssh = _ssh_command(deployment)
    context.root.output("cluster_id", cluster["id"], "The Cluster Director cluster.")
    context.root.output("connect", ssh, "The command that opens a shell on a login node.")
    context.folder.add_readme_section(
        "before", "cluster_director/before.md.j2", deployment=deployment
    )
    context.folder.add_readme_section(
        "connect", "cluster_director/connect.md.j2", deployment=deployment, ssh=ssh
    )
    add_test_jobs(context, ssh)
    add_health_notes(context)


def _partition(context: BuildContext, pool: Pool) -> dict[str, Any]:
    nodes = node_set(pool)
    # A reserved node set names no machine type, so a review of the plan reads it from the label.
    own_labels = {"bpgen-pool": pool.name, "bpgen-machine": pool.machine.name}
    return {
        "node_set_id": nodes.id,
        "compute_id": nodes.compute_id,
        "machine_type": pool.machine.name,
        "capacity": {
            "type": nodes.consumption,
            "reservation": nodes.reservation,
            "max_run_seconds": nodes.max_run_seconds,
        },
        "static_nodes": nodes.static_nodes,
        "dynamic_nodes": nodes.dynamic_nodes or None,
        "boot_disk_type": pool.boot_disk_type or default_boot_disk(pool.machine),
        "boot_disk_gb": pool.boot_disk_gb,
        "labels": {**context.deployment.labels, **pool.spec.labels, **own_labels},
        "startup_script": _script(context, f"startup-{pool.name}", pool.spec.startup_script),
    }


def _script(context: BuildContext, name: str, text: str | None) -> Expr | None:
    """The service refuses an empty script."""
    if not text or text.isspace():
        return None
    path = f"scripts/{name}.sh"
    context.folder.write(path, text)
    return file(path)


def _ssh_command(deployment: Deployment) -> str:
    where = f"--project {deployment.project}"
    labels = {"bpgen-deployment": deployment.name, **_LOGIN_LABELS}
    wanted = " AND ".join(f"labels.{key}={value}" for key, value in labels.items())
    name = f"gcloud compute instances list {where} --filter='{wanted}' --limit 1 --uri"
    return f'gcloud compute ssh "$({name})" {where} --tunnel-through-iap'
