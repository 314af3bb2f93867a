"""What Compute Engine's instance groups can run, under `vms` and `slurm`."""

from pathlib import PurePosixPath

from bpgen import catalog
from bpgen.blueprint.fields import COMPUTE_ENGINE
from bpgen.blueprint.pools import CustomImage
from bpgen.deployment import Deployment, Pool, compute
from bpgen.deployment.images import host_parts, installs_host_parts
from bpgen.rules.registry import Problem, Problems, each_pool, rule


@rule("machine-needs-gke", only=COMPUTE_ENGINE)
@each_pool
def machine_needs_gke(deployment: Deployment, pool: Pool) -> Problems:
    """Compute Engine offers only the newer TPUs, and some GPUs have no public image."""
    machine, path = pool.machine, pool.at("machine")
    if machine.kind == "tpu" and not machine.images:
        message = f"Compute Engine does not offer {machine.title}"
        yield Problem(path, message, "use `orchestrator: gke`")
    elif machine.kind == "tpu" and deployment.orchestrator == "slurm":
        message = f"no Slurm image runs on {machine.title}"
        yield Problem(path, message, "use `orchestrator: gke`, or `vms` for one slice")
    elif not machine.images and not isinstance(pool.spec.image, CustomImage):
        message = f"no public image or Compute Engine recipe is known for {machine.title}"
        fix = "use `orchestrator: gke`, or give an `image: {project, name}` made for it"
        yield Problem(path, message, fix)


@rule("multislice-needs-gke", only=["vms"])
@each_pool
def multislice_needs_gke(_: Deployment, pool: Pool) -> Problems:
    """Compute Engine cannot join multi-host TPU slices into one job."""
    if pool.multi_host and len(pool.groups) > 1:
        message = f"{len(pool.groups)} slices of {pool.topology} are multislice, which needs GKE"
        fix = "use `orchestrator: gke`, a larger `topology`, or a pool for each independent slice"
        yield Problem(pool.at_size, message, fix)


@rule("fixed-size-only", only=COMPUTE_ENGINE)
@each_pool
def fixed_size_only(deployment: Deployment, pool: Pool) -> Problems:
    """Nothing under `vms` or `slurm` knows when a node is free to go, so nothing autoscales."""
    if pool.autoscaled:
        message = f"pools do not autoscale under {deployment.orchestrator}"
        fix = f"use `nodes: {pool.max_nodes}`, or `orchestrator` gke or cluster-director"
        yield Problem(pool.at("max_nodes"), message, fix)


@rule("group-too-large", waivable=True, only=COMPUTE_ENGINE)
@each_pool
def group_too_large(_: Deployment, pool: Pool) -> Problems:
    """A zonal instance group holds only so many VMs."""
    most = catalog.table("compute")["most_nodes_in_group"]
    if pool.max_nodes > most and not pool.accelerator_topology:
        message = f"an instance group holds {most:,} VMs, not {pool.max_nodes:,}"
        yield Problem(pool.at_size, message, "split the pool")


@rule("host-parts-missing", warns=True, only=COMPUTE_ENGINE)
@each_pool
def host_parts_missing(deployment: Deployment, pool: Pool) -> Problems:
    """Some GPU networks need software on the host that no public image has."""
    parts = host_parts(pool.machine)
    if parts and not isinstance(pool.spec.image, CustomImage) and not installs_host_parts(pool):
        message = f"{pool.machine.title} needs {parts['needs']}; {parts['without']}"
        fix = "give an `image: {project, family}` that has it, or use `orchestrator: gke`"
        if system := parts.get("installed_on"):
            fix = f"use `image: {system}`, where bpgen installs it"
        yield Problem(pool.at("image" if pool.spec.image else "machine"), message, fix)


@rule("local-ssd-mount", only=COMPUTE_ENGINE)
def local_ssd_mount(deployment: Deployment) -> Problems:
    """Local SSDs are mounted at /mnt/localssd, so no volume may be."""
    scratch = PurePosixPath(compute.LOCAL_SSD)
    for volume in deployment.storage:
        mount = PurePosixPath(volume.mount)
        if mount.is_relative_to(scratch) or scratch.is_relative_to(mount):
            message = f"{mount} overlaps {scratch}, where local SSDs are mounted"
            yield Problem(("storage", volume.name, "mount"), message, "choose another `mount`")
