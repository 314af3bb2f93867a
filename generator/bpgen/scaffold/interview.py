"""The questions that `bpgen init` asks, and their order."""

from collections.abc import Iterator
from typing import NamedTuple

from bpgen import catalog
from bpgen.scaffold.starter import Answers


class Prompt(NamedTuple):
    text: str
    default: str | None = None  # None if an answer is required; "" if it is optional


PROMPTS = {
    "name": Prompt("Name of the deployment"),
    "project": Prompt("Google Cloud project ID"),
    "workload": Prompt("Workload (pretraining, fine-tuning, inference or hpc)"),
    "model_size": Prompt("Model size in parameters, such as 70B"),
    "accelerators": Prompt("Accelerators (Enter for the fewest that hold the model)", ""),
    "duration": Prompt("How long it runs, such as 3d (Enter for open-ended)", ""),
    "interruptible": Prompt("Can it be interrupted without notice (yes or no)", "no"),
    "topology": Prompt("Shape of the TPU slice, such as 4x4"),
    "nodes": Prompt("Nodes"),
    "capacity": Prompt("Capacity, such as spot, flex-start or reservation"),
    "zone": Prompt("Zone, such as us-central1-b"),
}


def open_questions(answers: Answers) -> Iterator[str]:
    """The unanswered keys. Lazy, because each new answer changes which questions come next."""
    return (key for key in _needed(answers) if key not in answers)


def _needed(answers: Answers) -> Iterator[str]:
    yield from ("name", "project")
    if "machine" in answers and "workload" not in answers:
        if machine := catalog.find(answers["machine"].lower()):
            yield "topology" if len(machine.topologies) > 1 else "nodes"
            if "on-demand" not in machine.sold_as:
                yield "capacity"
    else:
        ask_optional = "workload" not in answers
        yield "workload"
        if answers["workload"].lower() != "hpc" and "accelerators" not in answers:
            yield "model_size"
        if ask_optional:
            yield from ("accelerators", "duration", "interruptible")
    yield "zone"
