"""Kueue's feature gates, which follow its version and the pools' capacity."""

import re

from bpgen.deployment import gke
from bpgen.deployment.gke_components import Component
from bpgen.deployment.model import Deployment
from bpgen.deployment.pools import Pool


def feature_gates(deployment: Deployment, kueue: Component) -> dict[str, bool]:
    dra, timeout = kueue.facts["dra_gates"], kueue.facts["ready_timeout"]
    gates = dict.fromkeys(dra["names"], False) if kueue.is_at_least(dra["since"]) else {}
    if pools_that_time_out(deployment, kueue) and has_timeout_gate(kueue):
        gates[timeout["gate"]] = True
    return gates


def pools_that_time_out(deployment: Deployment, kueue: Component) -> list[Pool]:
    """Those whose jobs Kueue's default timeout would evict while they wait for flex-start nodes.

    Pending Pods are the request for those nodes. A queued pool waits before admission instead.
    """
    since = kueue.facts["ready_timeout"]["since"]
    if not kueue.is_at_least(since) or values_set(kueue, "waitForPodsReady"):
        return []
    return [
        p for p in deployment.pools if p.capacity.type == "flex-start" and not p.capacity.queued
    ]


def has_timeout_gate(kueue: Component) -> bool:
    """It is already gone from the candidates for the release that removes it."""
    until = kueue.facts["ready_timeout"]["until"]
    return gke.version_numbers(kueue.version) < gke.version_numbers(until)


def values_set(kueue: Component, word: str) -> bool:
    """Whether the blueprint's values name it outside a comment. Kueue's are YAML within YAML."""
    return bool(re.search(rf"^[^#\n]*\b{word}\b", kueue.stated.values or "", re.MULTILINE))
