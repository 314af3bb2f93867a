"""The `workload` section."""

from typing import Annotated, Literal

from bpgen.blueprint.fields import Parameters, Seconds, Section, about

WorkloadType = Literal["pretraining", "fine-tuning", "inference", "hpc"]


class Workload(Section):
    type: Annotated[WorkloadType, about("What the cluster is for.")]
    model_size: Annotated[Parameters | None, about("The parameter count, such as 70B.")] = None
    architecture: Annotated[
        Literal["dense", "moe"],
        about("`moe` (mixture of experts) prefers machines with a larger NVLink domain."),
    ] = "dense"
    duration: Annotated[Seconds | None, about("How long it runs. Default: open-ended.")] = None
    interruptible: Annotated[bool, about("Whether it survives losing nodes without notice.")] = (
        False
    )
    accelerators: Annotated[
        int | None,
        about(
            "The number of GPUs or TPU chips. Default: the fewest that hold the model.",
            ge=0,
            le=500_000,
        ),
    ] = None
