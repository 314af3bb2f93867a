"""Uses a blueprint's `workload` to choose the settings that the blueprint leaves out."""

from bpgen.advisor.model import Advice, Choice, RunnerUp
from bpgen.blueprint import Blueprint

__all__ = ["Advice", "Choice", "RunnerUp", "advise"]


def advise(blueprint: Blueprint) -> Advice:
    if blueprint.workload is None:
        return Advice(blueprint)
    from bpgen.advisor.choosing import choose  # only imported when there is a workload

    return choose(blueprint, blueprint.workload)
