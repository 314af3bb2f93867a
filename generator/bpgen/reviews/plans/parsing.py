"""Parses a plan, and rejects state files, failed plans and anything else that is not one."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from bpgen.diagnostics import BpgenError

_FIX = "make a plan with `terraform plan -out=tfplan && terraform show -json tfplan > plan.json`"
_ZIP_SIGNATURE = b"PK"


def parse(data: bytes, name: str) -> Mapping[str, Any]:
    if data.startswith(_ZIP_SIGNATURE):
        raise BpgenError(f"{name} is a binary plan; convert it with `terraform show -json`")
    try:
        plan = json.loads(data)
    except (ValueError, RecursionError) as error:
        line = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise BpgenError(f"{name} is not a single JSON document{line}; {_FIX}") from None
    if not isinstance(plan, dict):
        raise BpgenError(f"{name} is not a plan; {_FIX}")
    if plan.get("errored"):
        raise BpgenError(f"{name} is a plan that failed; fix Terraform's errors and plan again")
    if not plan.keys() & {"planned_values", "resource_changes"}:
        if plan.keys() & {"values", "lineage"}:
            raise BpgenError(f"{name} is a state file, not a plan; {_FIX}")
        raise BpgenError(f"{name} is not a plan; {_FIX}")
    if not isinstance(plan.get("resource_changes"), list | None):
        raise malformed(name)
    if str(plan.get("format_version")).partition(".")[0] != "1":
        raise BpgenError(f"{name} is not in plan format 1.x, the only one that bpgen reads")
    return plan


def malformed(name: str) -> BpgenError:
    return BpgenError(f"{name} does not have the structure of a plan; {_FIX}")


def is_partial(plan: Mapping[str, Any]) -> bool:
    """Whether the plan was made with -target or -exclude, or has deferred changes."""
    if plan.get("deferred_changes"):
        return True
    if "complete" in plan:
        return not plan["complete"]
    # OpenTofu has no `complete`. A full plan lists every resource in the state, even as a no-op.
    listed = {
        address
        for change in plan.get("resource_changes") or ()
        for address in (change["address"], change.get("previous_address"))
    }
    state = plan.get("prior_state", {}).get("values", {}).get("root_module", {})
    return any(address not in listed for address in _managed_addresses(state))


def _managed_addresses(module: Mapping[str, Any]) -> Iterator[str]:
    yield from (r["address"] for r in module.get("resources", ()) if r["mode"] == "managed")
    for child in module.get("child_modules", ()):
        yield from _managed_addresses(child)
