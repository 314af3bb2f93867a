"""The Packer build, for pools that ask for an operating system with no prebuilt Slurm image."""

from bpgen import catalog
from bpgen.deployment.compute import disk_type
from bpgen.deployment.images import installs_host_parts, pool_image
from bpgen.terraform.compute.boot import SHARED, script
from bpgen.terraform.context import BuildContext
from bpgen.terraform.root import Module
from bpgen.terraform.templating import fill


def add_image_build(context: BuildContext, identity: Module) -> None:
    deployment, facts = context.deployment, catalog.table("compute")
    used = [(pool, pool_image(deployment, pool)) for pool in deployment.pools]
    images = sorted({image for _, image in used if image and image.build}, key=str)
    if not images:
        return
    # TCPXO's kernel module is in a repository that wants a service account's token.
    with_tcpxo = {image for pool, image in used if image in images and installs_host_parts(pool)}
    first = [context.foundation.network or context.foundation.services]
    if with_tcpxo:
        first.append(identity)
    values = {
        "deployment": deployment,
        "images": images,
        "recipe": facts["build"],
        "builders": {arch: catalog.find(m) for arch, m in facts["machines"]["builder"].items()},
        "disk_type": disk_type,
        "with_tcpxo": with_tcpxo,
        "account": identity.inputs["account_id"],
        "first": [module.name for module in first],
    }
    context.folder.write("image/slurm.pkr.hcl", fill("slurm/packer/slurm.pkr.hcl.j2", **values))
    context.folder.write("image/install.sh", script(*SHARED, "slurm/packer/install.sh"))
    context.folder.add_readme_section("before", "slurm/packer/steps.md.j2", **values)
