"""Self-managed Slurm: a controller, login nodes, and instance groups that register themselves."""

from functools import partial

from bpgen.deployment import Group, Pool, slurm
from bpgen.terraform.compute.boot import Metadata, boot_metadata
from bpgen.terraform.compute.groups import add_groups, describe_groups
from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import add_node_identity
from bpgen.terraform.health import add_health_notes
from bpgen.terraform.root import Module
from bpgen.terraform.slurm.configuration import add_configuration
from bpgen.terraform.slurm.hosts import add_host, add_state
from bpgen.terraform.slurm.images import add_image_build
from bpgen.terraform.slurm.jobs import add_test_jobs
from bpgen.terraform.storage import grant_buckets

_ROLE_NEEDS = {"controller": "accounting", "login": "containers", "node": "containers"}


def build(context: BuildContext) -> None:
    deployment = context.deployment
    identity = add_node_identity(context.root, deployment, context.foundation)
    grant_buckets(context.root, context.stores, identity["member"])
    state = add_state(context, identity)

    controller = add_host(
        context,
        "controller",
        slurm.controller(deployment),
        identity,
        {
            **_boot(context, state, "controller"),
            **add_configuration(context, deployment.cloud_name("controller")),
            "bpgen-mounts": None,  # it runs no jobs, and must not hang when a file server does
        },
        address=state["address"],
        state_disk={"source": state["disk"]},
        deletion_protection=deployment.blueprint.deletion_protection,
    )
    names = [f"login-{index}" for index in range(deployment.blueprint.slurm.login.nodes)]
    login = _boot(context, state, "login")
    logins = [add_host(context, name, slurm.login(deployment), identity, login) for name in names]
    node = _boot(context, state, "node")
    for pool in deployment.pools:
        add_groups(context, pool, identity, partial(_node_metadata, node, pool))
    add_image_build(context, identity)

    context.root.output("controller", controller["name"], "The VM that runs slurmctld.")
    context.root.output("login_nodes", [host["name"] for host in logins], "Where people sign in.")
    _describe(context, deployment.cloud_name(names[0]))


def _boot(context: BuildContext, state: Module, role: str) -> Metadata:
    parts = (f"slurm/scripts/{part}.sh" for part in ("daemons", _ROLE_NEEDS[role], role))
    return {
        **boot_metadata(context, role, *parts),
        "bpgen-slurm-controller": context.deployment.cloud_name("controller"),
        "bpgen-slurm-address": state["address"],
        "bpgen-slurm-key": state["key"],
    }


def _node_metadata(shared: Metadata, pool: Pool, group: Group) -> Metadata:
    rack = f"{slurm.RACKS}:{group.name}" if pool.machine.rack_nodes else None
    return {
        **shared,
        "bpgen-slurm-pool": pool.name,
        "bpgen-slurm-rack": rack,
        "bpgen-slurm-whole-nodes": "true" if slurm.whole_nodes(pool) else None,
    }


def _describe(context: BuildContext, login: str) -> None:
    deployment = context.deployment
    where = f"--project {deployment.project} --zone {deployment.zone}"
    ssh = f"gcloud compute ssh {login} {where} --tunnel-through-iap"
    context.folder.add_readme_section("connect", "slurm/connect.md.j2", ssh=ssh)
    add_test_jobs(context, ssh)
    add_health_notes(context)
    context.folder.add_readme_section(
        "health", "slurm/health.md.j2", disk=deployment.cloud_name("slurm")
    )
    describe_groups(context)
