"""Makes a `Size`, with the accelerators that the catalog gives for its machine type."""

from bpgen import catalog
from bpgen.reviews.model import Size


def sized(
    min_nodes: int,
    max_nodes: int,
    machine: str | None,
    billing: str | None,
    *,
    attached_gpus: int = 0,
    attached_ssds: bool = False,
    at_once: int | None = None,
) -> Size:
    """`attached_gpus` is per node, and is used only for a machine that the catalog lacks."""
    per_node, noun = attached_gpus, "GPU"
    if known := catalog.machines().get(machine or ""):
        per_node, noun = known.accelerators, known.accelerator_noun
    ssds = attached_ssds or bool(known.local_ssds if known else (machine or "").endswith("-lssd"))
    return Size(max_nodes, min_nodes, max_nodes * per_node, noun, machine, billing, at_once, ssds)
