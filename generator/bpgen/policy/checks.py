"""One deployment against one policy. These are not rules, so `waive` cannot reach them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from bpgen.blueprint import schema as schemas
from bpgen.blueprint.keys import expand, value_at
from bpgen.blueprint.normalize import normalize
from bpgen.blueprint.user_schema import BadSchemaError, in_words, show
from bpgen.deployment import Deployment
from bpgen.deployment.resolved import resolved
from bpgen.diagnostics import BlueprintError, Finding, KeyPath, Location, dotted
from bpgen.policy.reading import LockedKey, Policy, bad_schema
from bpgen.source import Document, Node
from bpgen.source.libraries.limits import Clock
from bpgen.wording import join_or, quoted

# What is wrong, and the policy's line that says so.
Breaches = Iterator[tuple[Finding, Location]]


def judge(
    policy: Policy, deployment: Deployment, document: Document, inherited: Node | None
) -> Breaches:
    """`inherited` is what the libraries say. Raises `BlueprintError` if the policy is at fault."""
    case = _Case(policy, deployment, document, inherited)
    for check in (_allowed, _accelerators, _labels, _locked, _schema):
        yield from check(case)


@dataclass
class _Case:
    policy: Policy
    deployment: Deployment
    document: Document
    inherited: Node | None

    @cached_property
    def final(self) -> dict[str, Any]:
        return resolved(self.deployment)

    @cached_property
    def written(self) -> Any:
        return _in_long_form(self.document.root.plain())

    @cached_property
    def base(self) -> Any:
        node = self.inherited and normalize(self.inherited, schemas.load("blueprint"))
        return _in_long_form(node and node.plain())

    def line(self, key: str) -> Location:
        return self.policy.document.locate((key,), on_key=True)


def _allowed(case: _Case) -> Breaches:
    deployment, spec = case.deployment, case.policy.spec
    pools = deployment.pools
    zones: list[tuple[KeyPath, str]] = [(("zone",), deployment.zone)]
    zones += [(pool.at("zone"), pool.zone) for pool in pools if pool.spec.zone]
    machines = [(pool.at("machine"), pool.machine.name) for pool in pools]
    capacity = [(pool.at("capacity"), pool.capacity.type) for pool in pools]
    subjects: list[tuple[str, str, Sequence[str] | None, Sequence[tuple[KeyPath, str]]]] = [
        ("machine", "allowed_machines", spec.allowed_machines, machines),
        ("zone", "allowed_zones", spec.allowed_zones, zones),
        ("capacity", "allowed_capacity", spec.allowed_capacity, capacity),
    ]
    for noun, key, allowed, values in subjects:
        for path, value in values if allowed is not None else ():
            if not any(fnmatchcase(value, pattern.strip().lower()) for pattern in allowed or ()):
                message = f"policy does not allow the {noun} `{value}`"
                fix = f"set `{dotted(path)}` to {join_or(allowed)}" if allowed else "it allows none"
                yield Finding(f"policy-{noun}", path, message, fix), case.line(key)


def _accelerators(case: _Case) -> Breaches:
    """Counts what the pools can grow to, and the whole of each reservation that is bought."""
    ceiling = case.policy.spec.max_accelerators
    pools = [pool for pool in case.deployment.pools if pool.machine.accelerators]
    used: dict[str, int] = {}
    bought: dict[str, int] = {}
    for pool in pools:
        reservation = pool.capacity.reservation
        key = reservation.id if reservation else pool.name
        used[key] = used.get(key, 0) + pool.max_accelerators
        if reservation and reservation.requested:
            bought[key] = (reservation.total or 0) * pool.machine.accelerators
    total = sum(max(number, bought.get(key, 0)) for key, number in used.items())
    if ceiling is not None and total > ceiling:
        largest = max(pools, key=lambda pool: pool.max_accelerators)
        path, verb = largest.at_size, "can reach"
        if sum(used.values()) <= ceiling:
            buyer = next(p for p in pools if (r := p.capacity.reservation) and r.requested)
            path, verb = buyer.at("capacity", "total"), "reserves"
        message = f"this {verb} {total:,} accelerators, and policy allows {ceiling:,}"
        finding = Finding("policy-accelerators", path, message, f"take out {total - ceiling:,}")
        yield finding, case.line("max_accelerators")


def _labels(case: _Case) -> Breaches:
    for key in case.policy.spec.required_labels:
        if not case.deployment.labels.get(key):
            message, fix = f"policy requires the label `{key}`", f"add `labels: {{{key}: ...}}`"
            yield (
                Finding("policy-label", ("labels", key), message, fix),
                case.line("required_labels"),
            )


def _locked(case: _Case) -> Breaches:
    for lock in case.policy.locked:
        check = _locked_to_value if lock.value else _locked_to_libraries
        for path, message, fix in check(case, lock):
            yield Finding("policy-locked", path, message, fix), lock.at


def _locked_to_value(case: _Case, lock: LockedKey) -> Iterator[tuple[KeyPath, str, str]]:
    wanted = lock.value and lock.value.plain()
    if lock.pattern[-1] == "capacity" and isinstance(wanted, str):
        wanted = {"type": wanted}
    for path in expand(lock.pattern, case.final):
        final, written = value_at(case.final, path), value_at(case.written, path)
        # `48h` comes out as `2d`, so what was written counts as well.
        if not _holds(final, wanted) and (written is None or not _holds(written, wanted)):
            found = "not set" if final is None else quoted(show(final))
            message = f"policy locks `{dotted(path)}` to {quoted(show(wanted))}, but it is {found}"
            yield path, message, "remove it" if wanted is None else "give it that value"


def _holds(found: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict) and wanted:
        return all(_holds(value_at(found, (key,)), entry) for key, entry in wanted.items())
    return bool(found == wanted or (found is None and wanted in ([], {}, "")))


def _locked_to_libraries(case: _Case, lock: LockedKey) -> Iterator[tuple[KeyPath, str, str]]:
    base = case.base
    for path in dict.fromkeys([*expand(lock.pattern, base), *expand(lock.pattern, case.written)]):
        theirs, ours = value_at(base, path), value_at(case.written, path)
        default = lock.schema.get("default")
        if (default if theirs is None else theirs) == (default if ours is None else ours):
            continue
        message = f"policy locks `{dotted(path)}`"
        if theirs is None:
            yield path, f"{message}, so only a library may set it", "remove it"
        else:
            message += f" to the inherited {quoted(show(theirs))}"
            yield path, message, "remove the line that changes it"


def _in_long_form(blueprint: Any) -> Any:
    for path in list(expand(("pools", "*", "capacity"), blueprint)):
        if isinstance(word := value_at(blueprint, path), str):
            value_at(blueprint, path[:-1])["capacity"] = {"type": word}
    return blueprint


def _schema(case: _Case) -> Breaches:
    schema, source = case.policy.schema, case.policy.schema_document
    if schema is None or source is None:
        return
    try:
        errors = schema.errors(case.final, Clock())
    except BadSchemaError as fault:
        raise BlueprintError(bad_schema(source, fault)) from None
    for error in errors:
        path, rule = tuple(error.absolute_path), error.schema
        cause = error.message
        if len(cause) > 200 or not isinstance(rule, dict):
            cause = f"it fails `{error.validator}`" if error.validator else "it is not allowed"
        subject = f"`{dotted(path)}`" if path else "the blueprint"
        advice = rule.get("description") if isinstance(rule, dict) else None
        takes = in_words(rule) if error.validator != "required" else ""
        fix = advice or (f"it takes {takes}" if takes else "make it meet the schema")
        finding = Finding("policy-schema", path, f"policy rejects {subject}: {cause}", fix)
        yield finding, source.locate(tuple(error.absolute_schema_path), on_key=True)
