"""Warnings where a blueprint's own choices do not suit its workload."""

from collections.abc import Callable

from bpgen.blueprint.workload import Workload
from bpgen.deployment import Deployment, Pool
from bpgen.deployment.workload import (
    MAIN_POOL,
    memory_formula,
    memory_needed_gb,
    workload_pool_name,
)
from bpgen.rules.registry import Check, Problem, Problems, rule
from bpgen.units import format_duration
from bpgen.wording import count, join_or


def _workload_pool(function: Callable[[Workload, Pool], Problems]) -> Check:
    def for_deployment(deployment: Deployment) -> Problems:
        workload, name = deployment.blueprint.workload, workload_pool_name(deployment.blueprint)
        for pool in deployment.pools:
            if workload and pool.name == name:
                yield from function(workload, pool)

    for_deployment.__doc__ = function.__doc__
    return for_deployment


@rule("model-too-large", warns=True)
@_workload_pool
def model_too_large(workload: Workload, pool: Pool) -> Problems:
    """The model should fit in the pool's accelerator memory, by the advisor's formula."""
    machine, needed = pool.machine, memory_needed_gb(workload)
    each = machine.node_accelerator_memory_gb
    held = each * pool.max_nodes
    if not pool.max_nodes or held >= needed:
        return
    message = (
        f"the model needs {needed:,} GB of accelerator memory ({memory_formula(workload)}), "
        f"and pool `{pool.name}` has {held:,} GB"
    )
    if not each:
        yield Problem(pool.at("machine"), message, "use a machine with accelerators")
        return
    step = machine.rack_nodes or pool.slice_hosts
    nodes = -(-needed // (each * step)) * step
    accelerators = count(nodes * machine.accelerators, machine.accelerator_noun)
    fix = (
        f"use {count(nodes, 'node')} ({accelerators}) or more; "
        "with quantized weights or adapters such as LoRA, waive `model-too-large`"
    )
    asked = pool.max_accelerators == workload.accelerators
    yield Problem(("workload", "accelerators") if asked else pool.at_size, message, fix)


@rule("spot-not-interruptible", warns=True)
@_workload_pool
def spot_not_interruptible(workload: Workload, pool: Pool) -> Problems:
    """Google takes Spot nodes back at any time, which ends a run that cannot be interrupted."""
    if pool.capacity.type == "spot" and not workload.interruptible:
        message = "spot nodes can be taken back at any time, and the workload is not interruptible"
        fix = "remove `capacity` for bpgen's choice, or set `workload.interruptible: true`"
        yield Problem(pool.at("capacity"), message, fix)


@rule("run-outlasts-capacity", warns=True)
@_workload_pool
def run_outlasts_capacity(workload: Workload, pool: Pool) -> Problems:
    """Flex-start nodes and dated reservations end on time, whatever is running on them."""
    kind, run = pool.capacity.type, workload.duration
    lasts = pool.capacity.ends_within
    if lasts is None or (run <= lasts if run else workload.interruptible):
        return
    message = (
        f"the run {f'lasts {format_duration(run)}' if run else 'is open-ended'}, "
        f"but its {kind} capacity ends after {format_duration(lasts)}"
    )
    fixes = ["use capacity that lasts longer"]
    fixes.append("plan to resume from a checkpoint" if run else "give `workload.duration`")
    yield Problem(pool.at("capacity"), message, join_or(fixes))


@rule("workload-size-differs", warns=True)
@_workload_pool
def workload_size_differs(workload: Workload, pool: Pool) -> Problems:
    """The pool's size was rounded up or overridden, so it differs from the workload's."""
    machine, asked = pool.machine, workload.accelerators
    actual = pool.max_accelerators
    least = pool.min_nodes * machine.accelerators
    if asked is not None and not least <= asked <= actual:
        message = (
            f"the workload asks for {count(asked, 'accelerator')}, but pool `{pool.name}` has "
            f"{actual:,}, on {pool.max_nodes:,} x {machine.name}"
        )
        fix = f"write {actual}, or state a `machine` and size that give {asked}"
        yield Problem(("workload", "accelerators"), message, fix)


@rule("workload-has-no-pool", warns=True)
def workload_has_no_pool(deployment: Deployment) -> Problems:
    """If there are several pools, the workload applies to the one named `main`."""
    blueprint = deployment.blueprint
    if blueprint.workload and workload_pool_name(blueprint) is None:
        message = f"no pool is named `{MAIN_POOL}`, so the workload applies to none of them"
        fix = f"name its pool `{MAIN_POOL}`; on a live cluster, state each pool in full instead"
        yield Problem(("workload",), message, fix)


@rule("workload-has-no-model", warns=True)
def workload_has_no_model(deployment: Deployment) -> Problems:
    """HPC is sized by its accelerators or nodes, never by a model."""
    workload = deployment.blueprint.workload
    if workload and workload.type == "hpc":
        for key in filter(workload.states, ("model_size", "architecture")):
            message = f"`{key}` has no effect on an hpc workload"
            yield Problem(("workload", key), message, "remove it, or change `type`")


@rule("workload-vertex-mode", warns=True, only=["vertex"])
def workload_vertex_mode(deployment: Deployment) -> Problems:
    """Vertex AI serves when `vertex.model` is given and trains otherwise, whatever the workload."""
    workload = deployment.blueprint.workload
    if workload and (workload.type == "inference") != deployment.vertex.serves:
        built = "an endpoint" if deployment.vertex.serves else "a training job"
        message = f"the workload is {workload.type}, but this sets up {built}"
        fix = f"{'remove' if deployment.vertex.serves else 'add'} `vertex.model`, or change `type`"
        yield Problem(("workload", "type"), message, fix)
