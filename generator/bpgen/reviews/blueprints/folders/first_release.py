"""Inputs that a folder of 0.1.0 lacks, and whose first value replaces nothing.

They act through records in the state, and Terraform fires no trigger for a record that is new.
"""

from typing import Any

from bpgen.reviews.blueprints.calls import ModuleCalls
from bpgen.terraform.protection import GUARD
from bpgen.terraform.root import Expr

_RECORDED = ("generation", "keep_names")


def adopt_records(old: ModuleCalls, new: ModuleCalls) -> None:
    """Gives `old` the values in `new`, if it was rendered before there were records."""
    if GUARD in old.root.modules:
        return
    for name in old.calls.keys() & new.calls.keys():
        before, after = old.calls[name].inputs, new.calls[name].inputs
        adopted = {key: after[key] for key in _RECORDED if key in after}
        if "nics" in before and len(before["nics"]) == len(after.get("nics", ())):
            adopted["nics"] = list(map(_with_reference, before["nics"], after["nics"]))
        old.calls[name] = old.calls[name]._replace(inputs={**before, **adopted})


def _with_reference(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """0.1.0 wrote out a rail's subnet, which is now a module's output."""
    subnet = new["subnetwork"]
    return {**old, "subnetwork": subnet} if isinstance(subnet, Expr) else old
