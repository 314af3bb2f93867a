"""What a Vertex AI endpoint, and a training job, each have no place for."""

import re
from collections.abc import Iterator

from bpgen import catalog
from bpgen.blueprint import Orchestrator
from bpgen.deployment import Deployment, Pool
from bpgen.deployment.compute import boot_disks
from bpgen.deployment.vertex import replica_nodes, serves
from bpgen.diagnostics import KeyPath
from bpgen.rules.registry import Problem, Problems, each_pool, rule
from bpgen.rules.sizes import around
from bpgen.wording import count, join_or, quoted

_ONLY: tuple[Orchestrator, ...] = ("vertex",)
_PART = r"[A-Za-z0-9][-A-Za-z0-9_.]{0,127}"
_MODEL = rf"publishers/{_PART}/models/{_PART}@{_PART}|{_PART}/{_PART}(@{_PART})?"


# Not in the schema, which would drop a mistyped model and have the rest judged as training.
@rule("vertex-model", only=_ONLY)
def vertex_model(deployment: Deployment) -> Problems:
    """A model is named with its publisher, and in Model Garden also with its version."""
    model = deployment.blueprint.vertex.model
    if model is not None and not re.fullmatch(_MODEL, model):
        fix = "write PUBLISHER/MODEL@VERSION for Model Garden, or OWNER/MODEL for Hugging Face"
        yield Problem(("vertex", "model"), f"{quoted(model)} is not a model's name", fix)


@rule("vertex-eula", only=_ONLY)
def vertex_eula(deployment: Deployment) -> Problems:
    """Only you can accept a model's licence."""
    spec, path = deployment.blueprint.vertex, ("vertex", "accept_eula")
    if serves(deployment) and not spec.accept_eula:
        message = f"serving {quoted(spec.model)} needs your acceptance of its licence"
        yield Problem(path, message, "read its model card, then set `accept_eula: true`")
    elif spec.states("accept_eula") and not serves(deployment):
        message = "there is no model whose licence to accept"
        yield Problem(path, message, "add `model` to serve one, or remove this to train")


@rule("vertex-training-setting", only=_ONLY)
def vertex_training_setting(deployment: Deployment) -> Problems:
    """An endpoint runs Google's serving container on disks of Google's choosing."""
    if serves(deployment):
        for path in _training_keys(deployment):
            message = f"`{path[-1]}` would be ignored by an endpoint"
            yield Problem(path, message, "remove it, or remove `vertex.model` to train")


def _training_keys(deployment: Deployment) -> Iterator[KeyPath]:
    if deployment.blueprint.vertex.command:
        yield ("vertex", "command")
    if deployment.blueprint.storage:
        yield ("storage",)
    for pool in deployment.pools:
        if pool.spec.job_image:
            yield pool.at("job_image")
        if pool.spec.boot_disk.model_fields_set:
            yield pool.at("boot_disk")


@rule("vertex-labels", waivable=True, only=_ONLY)
def vertex_labels(deployment: Deployment) -> Problems:
    """The provider's Model Garden resource takes no labels."""
    if serves(deployment) and deployment.blueprint.labels:
        yield Problem(("labels",), "Terraform cannot label an endpoint", "remove `labels`")


@rule("vertex-replicas", only=_ONLY)
@each_pool
def vertex_replicas(deployment: Deployment, pool: Pool) -> Problems:
    """An endpoint always runs a replica. A training job has one size, and at most one TPU slice."""
    if serves(deployment):
        if pool.spec.min_nodes == 0:
            fix = f"use {replica_nodes(deployment, pool)} or more"
            yield Problem(pool.at("min_nodes"), "an endpoint cannot scale to zero", fix)
    elif pool.autoscaled:
        yield Problem(pool.at("max_nodes"), "a training job does not autoscale", "use `nodes`")
    elif pool.topology and pool.max_nodes > pool.slice_hosts:
        slices = count(-(-pool.max_nodes // pool.slice_hosts), "slice")
        fix = "use one slice of a larger `topology`, or `orchestrator: gke` for multislice"
        yield Problem(pool.at_size, f"a training job runs on one TPU slice, not {slices}", fix)


@rule("vertex-replica-nodes", only=_ONLY)
def vertex_replica_nodes(deployment: Deployment) -> Problems:
    """A served model may span GPU nodes, and a pool then holds whole copies of it."""
    pools = [p for p in deployment.pools if p.machine.kind == "gpu" and serves(deployment)]
    if deployment.blueprint.vertex.nodes_per_replica and not pools:
        message = "`nodes_per_replica` would be ignored: no model is served on GPUs"
        yield Problem(("vertex", "nodes_per_replica"), message, "remove it")
    for pool in pools:
        each = replica_nodes(deployment, pool)
        for path, nodes in ((pool.at_size, pool.max_nodes), (pool.at("min_nodes"), pool.min_nodes)):
            if nodes % each:
                message = f"a copy of the model takes {each} nodes, so {nodes} will not do"
                yield Problem(path, message, f"use {join_or(around(nodes, each))} nodes")
                break


@rule("vertex-rack", waivable=True, only=_ONLY)
@each_pool
def vertex_rack(deployment: Deployment, pool: Pool) -> Problems:
    """An endpoint on NVL72 machines keeps at least a rack of replicas."""
    rack = pool.machine.rack_nodes
    if serves(deployment) and rack and pool.max_nodes and pool.min_nodes < rack:
        message = f"an endpoint on {pool.machine.title} runs at least {rack} nodes"
        path = pool.at("min_nodes") if pool.autoscaled else pool.at_size
        yield Problem(path, message, f"ask for {rack} nodes or more")


@rule("vertex-boot-disk", waivable=True, only=_ONLY)
@each_pool
def vertex_boot_disk(deployment: Deployment, pool: Pool) -> Problems:
    """Training jobs boot from 100 to 64,000 GB of pd-ssd, pd-standard or hyperdisk-balanced."""
    if serves(deployment):
        return
    facts, disk = catalog.table("managed")["vertex"], pool.spec.boot_disk
    least, most = facts["boot_disk_gb"]
    if disk.type and disk.type not in facts["boot_disks"]:
        takes = [k for k in facts["boot_disks"] if k in (boot_disks(pool.machine) or [k])]
        message = f"a training job cannot boot from {disk.type}"
        yield Problem(pool.at("boot_disk", "type"), message, f"use {join_or(takes)}")
    if disk.size_gb and not least <= disk.size_gb <= most:
        message = f"a training job's boot disk cannot have {disk.size_gb:,} GB"
        yield Problem(pool.at("boot_disk", "size_gb"), message, f"use {least} to {most:,}")


@rule("vertex-storage", only=_ONLY)
def vertex_storage(deployment: Deployment) -> Problems:
    """Training jobs run outside your VPC, so they reach buckets and no file system."""
    for volume in deployment.storage:
        if volume.type != "bucket" and not serves(deployment):
            message = f"a training job is on no VPC, so it cannot mount {volume.type}"
            fix = "use a bucket, or another orchestrator"
            yield Problem(("storage", volume.name, "type"), message, fix)
