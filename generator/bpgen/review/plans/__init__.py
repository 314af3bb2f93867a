"""Reviews the output of `terraform show -json`, from Terraform or OpenTofu."""

import gc
from dataclasses import replace

from bpgen.diagnostics import BpgenError
from bpgen.review.model import Change, Impact, Report, worst_first
from bpgen.review.plans import reading
from bpgen.review.plans.from_plan import change_set
from bpgen.review.plans.notes import plan_notes, resizing
from bpgen.review.plans.resources import resources
from bpgen.review.summarize import summarize

_PARTIAL = Change(
    Impact.DESTROY,
    "shows only part of the",
    "plan",
    "it was made with -target or -exclude, or has deferred changes",
    advice=["What it leaves out could do anything. Review a whole plan."],
)


def review(data: bytes, name: str) -> Report:
    # A big plan is millions of objects and no cycles, so collecting would only take time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _review(data, name)
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        # The message could quote the plan, and a plan holds secrets.
        raise BpgenError(f"{name} is not laid out as a plan; {reading.HOW}") from None
    finally:
        if collecting:
            gc.enable()


def _review(data: bytes, name: str) -> Report:
    plan = reading.parse(data, name)
    planned = list(resources(plan.get("resource_changes")))
    drifted = list(resources(plan.get("resource_drift")))
    found = change_set(planned, {resource.address for resource in drifted if resizing(resource)})
    changes = summarize(found)
    if reading.is_partial(plan):
        changes = worst_first([*changes, replace(_PARTIAL, deployment=found.deployment)])
    return Report(changes, list(plan_notes(planned, drifted)))
