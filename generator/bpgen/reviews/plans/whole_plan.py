"""The changes that belong to no resource: a failed or partial plan, failed checks, and actions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bpgen.reviews.blockers import FailedPlan
from bpgen.reviews.causes import SimpleCause, Triggered
from bpgen.reviews.model import Change, Impact, Verb

_MAX_CONDITIONS_LISTED = 10


class _Failure(NamedTuple):
    address: str
    messages: Sequence[str]
    is_error: bool  # otherwise Terraform only warns, and the plan can be applied


def plan_changes(plan: Mapping[str, Any]) -> Iterator[Change]:
    failures = list(_failed_conditions(plan))
    if plan.get("errored"):
        yield _failed_plan([failure for failure in failures if failure.is_error])
    elif _is_partial(plan):
        advice = ["What it leaves out could do anything. Review a whole plan."]
        cause = SimpleCause.PARTIAL_PLAN
        yield Change(Impact.DESTROY, Verb.SHOW_PART, "plan", cause, advice=advice)
    for address, messages, is_error in failures:
        if not is_error:
            cause = SimpleCause.FAILED_CONDITION
            yield Change(Impact.SAFE, Verb.WARN, address, cause, details=messages)
    yield from _actions(plan)


def _failed_conditions(plan: Mapping[str, Any]) -> Iterator[_Failure]:
    """The messages are safe to print: Terraform withholds one that uses a sensitive value."""
    for check in plan.get("checks") or ():
        is_error = bool(plan.get("errored")) and check["address"]["kind"] != "check"
        for instance in check.get("instances") or ():
            if instance["status"] == "fail":
                messages = [" ".join(p["message"].split()) for p in instance.get("problems") or ()]
                yield _Failure(str(instance["address"]["to_display"]), messages, is_error)


def _failed_plan(errors: Sequence[_Failure]) -> Change:
    """Planning stopped at the error, so the plan is also partial."""
    found = [(error.address, message) for error in errors for message in error.messages]
    details = [f"failed at {address}" for address, _ in found[:1]]
    details += [f"also at {address}: {text}" for address, text in found[1:_MAX_CONDITIONS_LISTED]]
    blocker = FailedPlan(found[0][1] if found else None)
    cause = SimpleCause.FAILED_PLAN
    return Change(Impact.DESTROY, Verb.SHOW_PART, "plan", cause, details=details, blocked=blocker)


def _is_partial(plan: Mapping[str, Any]) -> bool:
    """Whether the plan was made with -target or -exclude, or has deferred changes."""
    if plan.get("deferred_changes") or plan.get("deferred_action_invocations"):
        return True
    if "complete" in plan:
        return not plan["complete"]
    # OpenTofu has no `complete`. A full plan lists every resource in the state, even as a no-op,
    # and a refresh-only plan lists none.
    listed = {
        address
        for change in plan.get("resource_changes") or ()
        for address in (change["address"], change.get("previous_address"))
    }
    state = plan.get("prior_state", {}).get("values", {}).get("root_module", {})
    return bool(listed) and any(address not in listed for address in _managed_addresses(state))


def _managed_addresses(module: Mapping[str, Any]) -> Iterator[str]:
    yield from (r["address"] for r in module.get("resources", ()) if r["mode"] == "managed")
    for child in module.get("child_modules", ()):
        yield from _managed_addresses(child)


def _actions(plan: Mapping[str, Any]) -> Iterator[Change]:
    """One change for each action, however many resources trigger it."""
    triggers: dict[str, dict[str, None]] = {}
    for invocation in plan.get("action_invocations") or ():
        resources = triggers.setdefault(str(invocation["address"]), {})
        if trigger := invocation.get("lifecycle_action_trigger"):
            resources[str(trigger["triggering_resource_address"])] = None
    for address, resources in triggers.items():
        cause = Triggered(tuple(resources)) if resources else SimpleCause.INVOKED
        advice = ["An action can do anything, and a plan does not show its effects."]
        yield Change(Impact.DESTROY, Verb.RUN, address, cause, advice=advice)
