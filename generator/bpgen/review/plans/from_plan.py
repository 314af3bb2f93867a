"""Turns a plan's resources into a change set."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bpgen.review import knowledge
from bpgen.review.changeset import BeforeAfter, ChangeSet, Edit, Reason, Subject
from bpgen.review.compare import differences, found
from bpgen.review.model import Impact
from bpgen.review.plans import counting
from bpgen.review.plans.resources import NODE_SET, Resource

_NIC_PATHS = ("network_config.additional_node_network_configs", "network_interface")
_PROTECTIONS = {
    "deletion_protection": True,
    "deletion_protection_enabled": True,
    "deletion_policy": "PREVENT",
}
_CAUSES = {
    "replace_because_tainted": "it is tainted",
    "replace_by_request": "the plan was made with -replace",
}


def change_set(planned: Sequence[Resource], resized: set[str]) -> ChangeSet:
    """`resized` has the addresses whose size has drifted."""
    result = ChangeSet(_deployment(planned))
    groups: dict[str, list[Resource]] = defaultdict(list)
    for resource in planned:
        groups[resource.group].append(resource)
    networks: dict[str, Subject] = {}
    nics: dict[Subject, set[str]] = defaultdict(set)

    for key, group in groups.items():
        subject = _subject(group)
        if subject.kind in ("pool", "reservation"):
            before = counting.size(group, "before")
            changing = any(resource.action for resource in group)
            span = BeforeAfter(before, counting.size(group, "after") if changing else before)
            if any(r.action == "forget" for r in group):
                span = BeforeAfter(before, before)
            if span != (None, None):
                result.sizes[subject][key] = span
            nics[subject].update(_networks_used(group))
        for resource in group:
            if resource.action:
                result.edits[subject].append(_edit(resource, subject))
            if resource.action not in ("create", "delete", "forget") or "deposed" in resource.entry:
                result.standing.add(subject)
            if resource.address in resized:
                result.resized_by_hand.add(subject)
            if subject.kind == "fabric" and (name := resource.value("before", "name")):
                networks[name] = subject
    for pool, names in nics.items():
        for name in names & networks.keys():
            result.wiring[networks[name]].add(pool)
    return result


def _deployment(planned: Sequence[Resource]) -> str | None:
    labelled = (r for r in planned if r.call and r.call.kind in ("cluster", "pool", "storage"))
    names = (
        r.latest(p, "bpgen-deployment") for r in labelled for p in ("labels", "resource_labels")
    )
    return next(filter(None, names), None)


def _subject(group: Sequence[Resource]) -> Subject:
    first = group[0]
    if first.call and first.call.kind != "pool":
        return first.call
    if first.call or first.type == NODE_SET:
        name = counting.pool_name(group)
        return knowledge.pool(name) if name else first.call or Subject("pool", first.address)
    # Not one of bpgen's. A lone VM there may well be running a job.
    kind = {"machine": "pool", "network": "fabric", "subnet": "fabric"}.get(
        first.facts.kind, first.facts.kind
    )
    return Subject(kind, first.address if kind in ("pool", "storage") else first.family)


def _networks_used(group: Sequence[Resource]) -> Iterable[str]:
    return (
        str(link).rpartition("/")[2]
        for resource in group
        for path in _NIC_PATHS
        for end in ("network", "subnetwork")
        for link in found(resource.versions.before, f"{path}.{end}")
    )


def _edit(resource: Resource, subject: Subject) -> Edit:
    facts, action = resource.facts, resource.action
    assert action is not None
    main = not resource.call or subject.is_a(facts.kind)
    reasons = _reasons(resource) if action in ("update", "replace") else []
    impact = {
        "create": facts.created,
        "update": max((reason.impact for reason in reasons), default=Impact.SAFE),
        "replace": facts.replaced,
        "delete": facts.deleted,
        "forget": Impact.SAFE,
        "unknown": max(facts.deleted, Impact.DESTROY),
    }[action]
    if action in ("replace", "delete") and main and subject.kind == "pool":
        impact = max(impact, Impact.DESTROY)
        reasons = [replace(r, impact=impact) if r.replaces else r for r in reasons]
    why = resource.entry.get("action_reason", "")
    cause = "the plan names an action that bpgen does not know" if action == "unknown" else None
    if "deposed" in resource.entry:
        cause = f"a failed replacement left its old {facts.noun} behind"
    return Edit(
        action=action,
        impact=impact,
        noun=facts.noun,
        reasons=reasons,
        main=main,
        group=resource.group,
        cause=cause or _CAUSES.get(why),
        advice=facts.advice,
        protected=any(resource.value("before", k) == on for k, on in _PROTECTIONS.items()),
        tainted=why == "replace_because_tainted",
    )


def _reasons(resource: Resource) -> list[Reason]:
    """The plan, not the table, says what forces a replacement: it varies between providers."""
    facts, differing = resource.facts, list(differences(resource.facts, resource.versions))
    if resource.action == "update":
        # A setting that ought to force a replacement has not. It can hardly be gentle.
        usual = max(facts.otherwise, min(facts.replaced, Impact.RESTART))
        return [replace(r, impact=usual, replaces=False) if r.replaces else r for _, r in differing]

    paths = resource.entry["change"].get("replace_paths") or ()
    forcing = {".".join(step for step in path if isinstance(step, str)) + "." for path in paths}
    if not paths and resource.type == NODE_SET:
        return [Reason("cluster", facts.replaced, replaces=True)]
    reasons = []
    for path, reason in differing:
        if any(f"{path}.".startswith(force) or force.startswith(f"{path}.") for force in forcing):
            reasons.append(replace(reason, impact=facts.replaced, replaces=True))
        elif reason.known and reason.values and not reason.values[1].startswith("(known"):
            reasons.append(replace(reason, impact=Impact.SAFE, replaces=False))
    if not any(reason.replaces for reason in reasons):
        tops = sorted({force.partition(".")[0] for force in forcing})
        topics = (facts.settings.get(top, ("", top))[1] for top in tops)
        reasons += [Reason(topic, facts.replaced, replaces=True) for topic in topics if topic]
    return reasons
