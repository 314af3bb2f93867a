"""Reviews the output of `terraform show -json` or `tofu show -json`."""

import gc

from bpgen.reviews.causes import SimpleCause
from bpgen.reviews.model import Change, Impact, Report, Verb, worst_first
from bpgen.reviews.plans import parsing
from bpgen.reviews.plans.from_plan import build_change_set
from bpgen.reviews.plans.notes import plan_notes
from bpgen.reviews.plans.resources import read_resources
from bpgen.reviews.summarize import summarize


def review(data: bytes, name: str) -> Report:
    """`name` is what error messages call the plan."""
    # A large plan has millions of objects and no cycles, so garbage collection only wastes time.
    gc_was_enabled = gc.isenabled()
    gc.disable()
    try:
        return _review(data, name)
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        # Hide the original error: it could quote a secret from the plan.
        raise parsing.malformed(name) from None
    finally:
        if gc_was_enabled:
            gc.enable()


def _review(data: bytes, name: str) -> Report:
    plan = parsing.parse(data, name)
    planned = read_resources(plan.get("resource_changes") or ())
    drifted = read_resources(plan.get("resource_drift") or ())
    change_set = build_change_set(planned, drifted)
    changes = list(summarize(change_set).values())
    if parsing.is_partial(plan):
        changes.append(_partial_plan(change_set.deployment))
    return Report(worst_first(changes), list(plan_notes(planned, drifted)))


def _partial_plan(deployment: str | None) -> Change:
    return Change(
        Impact.DESTROY,
        Verb.SHOW_PART,
        "plan",
        SimpleCause.PARTIAL_PLAN,
        advice=["What it leaves out could do anything. Review a whole plan."],
        deployment=deployment,
    )
