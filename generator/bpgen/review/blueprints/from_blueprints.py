"""Turns two versions of a deployment into a change set, as Terraform would plan the difference."""

from collections.abc import Mapping, Sequence, Set

from bpgen.deployment import Deployment
from bpgen.review import knowledge
from bpgen.review.blueprints.calls import Call, ModuleCalls
from bpgen.review.changeset import BeforeAfter, ChangeSet, Edit, Reason, Subject
from bpgen.review.compare import Versions, differences
from bpgen.review.model import Action, Impact


def change_set(old: Deployment | None, new: Deployment | None) -> ChangeSet:
    result = ChangeSet(next(deployment.name for deployment in (new, old) if deployment))
    before, after = (ModuleCalls(deployment) if deployment else None for deployment in (old, new))
    was, now = (layout.calls if layout else {} for layout in (before, after))
    renewed: dict[str, Set[str]] = {}

    for name in {**now, **was}:  # a call comes after those whose outputs it takes
        first, last = was.get(name), now.get(name)
        if before and after and first and last and first.subject == last.subject:
            versions = Versions(before.inputs(name, {}), after.inputs(name, renewed), exact=True)
            reasons = _reasons(first, last, versions, renewed)
            result.standing.add(last.subject)
            _record(result, name, first, last, reasons)
            if topics := [reason.topic for reason in reasons if reason.replaces]:
                kept = (set(last.facts.keeps_outputs.get(topic, ())) for topic in topics)
                renewed[name] = set.intersection(*kept)
        else:
            _record(result, name, first, None)
            _record(result, name, None, last)

    if old:
        _wire(result, old)
    if before and after:
        _compare_roots(result, before, after)
    return result


def _reasons(
    first: Call, last: Call, versions: Versions, renewed: Mapping[str, Set[str]]
) -> list[Reason]:
    if first.facts.noun != last.facts.noun:
        topic = "type" if first.subject.kind == "storage" else "orchestrator"
        return [Reason(topic, max(first.facts.deleted, Impact.SAFE), replaces=True)]
    reasons = [reason for _, reason in differences(last.facts, versions)]
    if last.inside in renewed:
        reasons.append(Reason("cluster", last.facts.replaced, replaces=True))
    return reasons


def _record(
    result: ChangeSet,
    name: str,
    first: Call | None,
    last: Call | None,
    reasons: Sequence[Reason] = (),
) -> None:
    call = first or last
    if call is None:
        return
    if call.size:
        known = result.sizes[call.subject].get(name, BeforeAfter(None, None))
        result.sizes[call.subject][name] = BeforeAfter(
            first.size if first else known.before, last.size if last else known.after
        )
    action: Action
    if not first:
        action, impact = "create", call.facts.created
    elif not last:
        action, impact = "delete", call.facts.deleted
    elif reasons:
        action = "replace" if any(reason.replaces for reason in reasons) else "update"
        impact = max(reason.impact for reason in reasons)
    else:
        return
    protected = any(call.inputs.get(key) is True for key in ("keep", "deletion_protection"))
    result.edits[call.subject].append(
        Edit(
            action,
            impact,
            call.facts.noun,
            reasons,
            main=call.subject.is_a(call.facts.kind),
            group=name,
            advice=call.facts.advice,
            protected=protected,
        )
    )


def _wire(result: ChangeSet, deployment: Deployment) -> None:
    for pool in deployment.pools:
        for nic in deployment.nics(pool)[1:]:
            if fabric := knowledge.subject_of(f"fabric_{nic.vpc.key}"):
                result.wiring[fabric].add(knowledge.pool(pool.name))


def _compare_roots(result: ChangeSet, before: ModuleCalls, after: ModuleCalls) -> None:
    """What is not in any module call."""
    reasons = []
    # Against an empty state, the plan is to create everything.
    if before.name != after.name:
        reasons.append(Reason("folder", Impact.GROW, (before.name, after.name)))
    elif before.root.state != after.root.state:
        reasons.append(Reason("state", Impact.GROW))
    old, new = (layout.root.providers["google"].version for layout in (before, after))
    if old != new:
        reasons.append(Reason("provider version", Impact.SAFE, (old, new)))
    if reasons:
        subject = Subject("", "Terraform settings")
        result.standing.add(subject)
        result.edits[subject].append(Edit("update", reasons[0].impact, "root", reasons))
