"""The `vertex` section."""

from typing import Annotated

from bpgen.blueprint.fields import Section, about


class VertexSpec(Section):
    model: Annotated[
        str | None,
        about(
            "A model to serve: PUBLISHER/MODEL@VERSION from Model Garden, or OWNER/MODEL from "
            "Hugging Face. Without one, bpgen sets up training."
        ),
    ] = None
    accept_eula: Annotated[bool, about("You accept the model's licence.")] = False
    nodes_per_replica: Annotated[
        int | None,
        about(
            "The GPU nodes that one copy of the model spans. Default: what `workload` needs, or 1.",
            ge=1,
            le=1000,
        ),
    ] = None
    command: Annotated[
        list[str],
        about("What a training job runs. Default: its image's entry point.", max_length=1000),
    ] = []

    @property
    def serves(self) -> bool:
        return self.model is not None
