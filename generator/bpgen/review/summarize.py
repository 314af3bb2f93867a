"""Folds the edits of a change set into one change for each pool, network or volume."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bpgen.review import knowledge
from bpgen.review.advice import advise
from bpgen.review.changeset import BeforeAfter, ChangeSet, Edit, Reason, Subject
from bpgen.review.model import Action, Change, Impact, Size, total, worst_first
from bpgen.wording import count, join_and

# Between equals, what the others stand on comes first.
_KIND_ORDER = {"storage": 0, "reservation": 1, "network": 2, "cluster": 3, "fabric": 4, "pool": 5}
_VERBS = {
    "create": "adds",
    "update": "updates",
    "replace": "replaces",
    "delete": "deletes",
    "forget": "stops managing",
    "unknown": "does something unknown to",
}
_FATES = {"create": "added", "replace": "replaced", "delete": "deleted", "forget": "let go"}
_LOSSES = ("replace", "delete", "unknown")
_UPDATE_VERBS = {Impact.GROW: "grows", Impact.SHRINK: "shrinks", Impact.RESTART: "restarts"}
_WHOLE_CAUSES = {
    "create": "it is new",
    "delete": "it was removed",
    "forget": "it leaves the state, and stays in the cloud",
}


def summarize(change_set: ChangeSet) -> list[Change]:
    resized = (s for s, spans in change_set.sizes.items() if _resizing(spans)[0])
    subjects = sorted(
        {*change_set.edits, *resized}, key=lambda s: (_KIND_ORDER.get(s.kind, len(_KIND_ORDER)), s)
    )
    changes = {subject: _change(change_set, subject) for subject in subjects}
    return worst_first(advise(change_set, changes))


def _change(change_set: ChangeSet, subject: Subject) -> Change:
    edits, spans = change_set.edits.get(subject, []), change_set.sizes.get(subject, {})
    whole = _whole_action(change_set, subject)
    if subject.kind == "pool" and whole is None:
        edits = _without_racks(edits, spans)
    before, after = _sum(spans, 0), _sum(spans, 1)
    reasons = sorted((r for edit in edits for r in edit.reasons), key=lambda r: -r.impact)
    change = Change(
        impact=max((edit.impact for edit in edits), default=Impact.SAFE),
        verb="updates",
        subject=subject.name,
        cause="",
        before=before,
        after=after,
        details=[*_settings(reasons), *_tallies(subject, change_set.edits.get(subject, []))],
        topics=list(dict.fromkeys(reason.topic for reason in reasons)),
        deployment=change_set.deployment,
    )

    resizing, moved = _resizing(spans) if whole != "forget" else (Impact.NONE, Size())
    if whole:
        change = replace(change, impact=max(change.impact, resizing), verb=_VERBS[whole])
        cause = next((edit.cause for edit in edits if edit.cause), _WHOLE_CAUSES[whole])
        lost = _pools_on(change_set, subject) if subject.kind == "cluster" else moved
        return replace(change, cause=cause, touched=lost if whole == "delete" else moved)
    if resizing >= change.impact:
        verb, cause = _UPDATE_VERBS.get(resizing, "updates"), "its size changed"
        topics = ["size", *change.topics]
        return replace(
            change, impact=resizing, verb=verb, cause=cause, touched=moved, topics=topics
        )

    worst = [edit for edit in edits if edit.impact == change.impact]
    worst = [e for e in worst if e.main and (e.reasons or e.action in _LOSSES)] or worst
    touched = _touched(change_set, subject, edits, worst)
    cause = _cause(worst, change.topics)
    return replace(change, verb=_verb(worst[0], touched), cause=cause, touched=touched)


def _whole_action(change_set: ChangeSet, subject: Subject) -> Action | None:
    """Set where all of the subject comes or goes."""
    actions = {edit.action for edit in change_set.edits.get(subject, ())}
    if subject in change_set.standing or len(actions) != 1:
        return None
    return next((action for action in actions if action in _WHOLE_CAUSES), None)


def _without_racks(edits: Sequence[Edit], spans: Mapping[str, BeforeAfter]) -> list[Edit]:
    """A rack or slice that comes or goes resizes its pool, unless none of the old ones is left."""
    passing = {group for group, span in spans.items() if not (span.before and span.after)}
    others = [e for e in edits if e.group not in passing or e.action not in ("create", "delete")]
    gone = [e for e in edits if e.group in passing and e.action == "delete" and e.main]
    if passing != spans.keys() or not gone:
        return others
    old, new = _sum(spans, 0) or Size(), _sum(spans, 1) or Size()
    topic = "machine type" if old.machine != new.machine else "topology"
    reasons = [Reason(topic, Impact.DESTROY, replaces=True)]
    return [*others, *(replace(edit, action="replace", reasons=reasons) for edit in gone)]


def _sum(spans: Mapping[str, BeforeAfter], side: int) -> Size | None:
    sizes = [size for span in spans.values() if (size := span[side])]
    return total(sizes) if sizes else None


def _resizing(spans: Mapping[str, BeforeAfter]) -> tuple[Impact, Size]:
    """The level that the counts alone call for, and the nodes that go or else those that come."""
    pairs = [(span.before or Size(), span.after or Size()) for span in spans.values()]
    if lost := [old.only(old.nodes - new.nodes) for old, new in pairs if old.nodes > new.nodes]:
        return Impact.SHRINK, total(lost)
    gains = [(new, new.nodes - old.nodes or new.floor - old.floor) for old, new in pairs]
    if gained := [new.only(more) for new, more in gains if more > 0]:
        return Impact.GROW, total(gained)
    lowered = any(old.floor != new.floor for old, new in pairs)
    return (Impact.SAFE if lowered else Impact.NONE), Size()


def _touched(
    change_set: ChangeSet, subject: Subject, edits: Sequence[Edit], worst: Sequence[Edit]
) -> Size:
    impact, spans = worst[0].impact, change_set.sizes.get(subject, {})
    if impact == Impact.GROW:
        return _sum({e.group: spans[e.group] for e in worst if e.group in spans}, 1) or Size()
    if impact < Impact.RESTART:
        return Size()
    if spans:
        hit = {edit.group for edit in edits if edit.impact >= Impact.RESTART}
        gone = {group for group, span in spans.items() if not span.after}
        return _sum({group: spans[group] for group in (hit | gone) & spans.keys()}, 0) or Size()
    topics = [r.topic for edit in worst for r in edit.reasons if r.impact == impact]
    spared = bool(topics) and all(knowledge.topic(topic).spares_pools for topic in topics)
    beside = subject.kind == "cluster" and not worst[0].main and impact == Impact.RESTART
    if spared or beside:
        return Size()
    return _pools_on(change_set, subject)


def _pools_on(change_set: ChangeSet, subject: Subject) -> Size:
    """The nodes that stand on a cluster or network today."""
    pools = (
        change_set.sizes if subject.kind in ("cluster", "network") else change_set.wiring[subject]
    )
    spans = (
        span for pool in pools if pool.kind == "pool" for span in change_set.sizes[pool].values()
    )
    return total(span.before for span in spans if span.before)


def _verb(edit: Edit, touched: Size) -> str:
    if edit.impact >= Impact.DESTROY and edit.action == "update":
        return "may replace"
    if edit.main and edit.action in ("replace", "unknown"):
        return _VERBS[edit.action]
    if edit.impact >= Impact.DESTROY:
        return f"{_VERBS[edit.action]} part of"
    if edit.impact != Impact.RESTART:
        idle = edit.impact == Impact.GROW and not touched.nodes
        return "updates" if idle else _UPDATE_VERBS.get(edit.impact, "updates")
    verb = "restart" if edit.main and touched.nodes else "disrupt"
    sure = edit.action != "update" or any(r.known for r in edit.reasons if r.impact == edit.impact)
    return f"{verb}s" if sure else f"may {verb}"


def _cause(worst: Sequence[Edit], other_topics: Sequence[str]) -> str:
    if stated := next((edit.cause for edit in worst if edit.cause), None):
        return stated
    topics = [
        reason.topic if edit.main or edit.advice else f"{edit.noun}'s {reason.topic}"
        for edit in worst
        for reason in edit.reasons
        if (reason.replaces if edit.action == "replace" else reason.impact == edit.impact)
    ]
    edit = worst[0]
    # A trigger has no setting of its own: what pulled it is among the neighbours' changes.
    triggered = other_topics if edit.main and edit.action == "replace" else ()
    roots = {effect: t for t in other_topics for effect in knowledge.topic(t).explains}
    if topics := list(dict.fromkeys(roots.get(topic, topic) for topic in topics or triggered)):
        listed = topics if len(topics) < 5 else [*topics[:3], f"{len(topics) - 3} other settings"]
        return f"its {join_and(listed)} changed"
    if edit.action == "update":
        return "a setting changed"
    if edit.main and edit.action == "replace":
        return "Terraform must replace it"
    alike = sum((other.noun, other.action) == (edit.noun, edit.action) for other in worst)
    fate = _FATES.get(edit.action, "changed")
    return f"{count(alike, edit.noun)} {'is' if alike == 1 else 'are'} {fate}"


def _settings(reasons: Sequence[Reason]) -> list[str]:
    lines: dict[str, str] = {}
    for reason in reasons:
        if reason.values and not lines.get(reason.topic):
            lines[reason.topic] = " -> ".join(reason.values)
        lines.setdefault(reason.topic, "")
    details = [f"{topic}: {values}" for topic, values in lines.items() if values]
    if len(lines) > 1 and (unshown := [topic for topic, values in lines.items() if not values]):
        details.append(f"changed: {', '.join(unshown)}")
    return details


def _tallies(subject: Subject, edits: Sequence[Edit]) -> Iterator[str]:
    """What was folded in. Of a pool, only the racks or slices are worth counting."""
    counted = [edit for edit in edits if edit.main or subject.kind != "pool"]
    for action, fate in _FATES.items():
        nouns = Counter(edit.noun for edit in counted if edit.action == action)
        if nouns.total() > 1:
            yield f"{fate}: {join_and(count(n, noun) for noun, n in nouns.items())}"
