"""Plain GPU, TPU and CPU VMs, with no scheduler."""

from bpgen.deployment import compute
from bpgen.terraform.compute.boot import boot_metadata
from bpgen.terraform.compute.groups import add_groups, describe_groups
from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import add_node_identity
from bpgen.terraform.health import add_health_notes
from bpgen.terraform.storage import grant_buckets


def build(context: BuildContext) -> None:
    deployment = context.deployment
    identity = add_node_identity(context.root, deployment, context.foundation)
    grant_buckets(context.root, context.stores, identity["member"])
    metadata = boot_metadata(context, "boot", "vms/boot.sh")
    for pool in deployment.pools:
        add_groups(context, pool, identity, lambda _: metadata)

    context.folder.add_readme_section(
        "connect", "vms/connect.md.j2", deployment=deployment, compute=compute
    )
    context.folder.add_readme_section("test", "vms/test.md.j2", deployment=deployment)
    add_health_notes(context)
    describe_groups(context)
