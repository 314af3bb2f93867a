"""A document to a typed model, carrying on past mistakes so that all are reported at once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from bpgen.blueprint import schema as schemas
from bpgen.blueprint.normalize import normalize
from bpgen.blueprint.root import Blueprint
from bpgen.blueprint.shape import Violation, violations
from bpgen.diagnostics import Finding, KeyPath
from bpgen.source import Document
from bpgen.units import BadValueError
from bpgen.wording import quoted

Model = TypeVar("Model", bound=BaseModel)

# Stand-ins for broken required keys, so that the rest of the file can still be checked.
_STAND_INS = {"version": 1, "name": "unnamed", "project": "unknown-project", "zone": "no-zone1-a"}
_TOOLKIT_KEYS = ("blueprint_name", "deployment_groups", "terraform_backend_defaults")
_MAX_REPAIRS = 12
_MAX_FINDINGS = 500


@dataclass(frozen=True)
class Parsed(Generic[Model]):
    document: Document
    # With findings, this is only the sound part of the file: fit to check, never to render.
    model: Model | None
    findings: tuple[Finding, ...]
    left_out: tuple[KeyPath, ...]

    def follows_from_a_mistake(self, finding: Finding) -> bool:
        """Whether a rule's finding is about something that was left out, or what held it."""
        if ("zone",) in self.left_out and finding.path[-1:] == ("zone",):
            return True
        return any(finding.path[: len(p)] == p[: len(finding.path)] for p in self.left_out)


def parse_blueprint(document: Document) -> Parsed[Blueprint]:
    if key := next(filter(document.root.child, _TOOLKIT_KEYS), None):
        message = "this is a Cluster Toolkit blueprint, which bpgen does not read"
        fix = "state the machine, size and capacity in bpgen's format; `bpgen init` writes one"
        finding = Finding("cluster-toolkit-blueprint", (key,), message, fix, on_key=True)
        return Parsed(document, None, (finding,), ())
    return parse(document, Blueprint, schemas.load("blueprint"), _STAND_INS)


def parse(
    document: Document,
    model: type[Model],
    schema: schemas.Schema,
    stand_ins: Mapping[str, Any] | None = None,
) -> Parsed[Model]:
    document = replace(document, root=normalize(document.root, schema))
    data = document.root.plain()
    findings: dict[Finding, None] = {}
    left_out: list[KeyPath] = []
    for _ in range(_MAX_REPAIRS):
        found = list(islice(violations(data, schema), _MAX_FINDINGS))
        if not found:
            try:
                result = model.model_validate(data)
                return Parsed(document, result, tuple(findings), tuple(left_out))
            except ValidationError as error:
                found = [_type_violation(detail, data) for detail in error.errors()]
        fresh = [v.finding for v in found if v.finding.path not in left_out]
        findings.update(dict.fromkeys(fresh))
        if not isinstance(data, dict) or len(findings) >= _MAX_FINDINGS:
            break
        for violation in sorted(found, key=lambda v: -len(v.finding.path)):
            left_out += _repair(data, violation)
        data = {**(stand_ins or {}), **data}
    return Parsed(document, None, tuple(findings), tuple(left_out))


def _type_violation(detail: Any, data: Any) -> Violation:
    path: list[str | int] = []
    for step in detail["loc"]:  # pydantic puts the names of union members among the keys
        if (isinstance(data, dict) and step in data) or (
            isinstance(data, list) and isinstance(step, int)
        ):
            path.append(step)
            data = data[step]
    cause = detail.get("ctx", {}).get("error")
    if isinstance(cause, BadValueError):
        return Violation(
            Finding("invalid-value", tuple(path), f"{quoted(data)} {cause}", cause.fix)
        )
    return Violation(Finding("invalid-value", tuple(path), detail["msg"], "change the value"))


def _repair(data: Any, violation: Violation) -> list[KeyPath]:
    """Puts in what was meant, or takes the mistake out. Returns the paths taken out."""
    path, meant = violation.finding.path, violation.meant
    if violation.finding.code == "missing-key" and len(path) > 1:
        path = path[:-1]
    if meant is None:  # taking one item out of a list would renumber the others
        path = path[: next((i for i, key in enumerate(path) if isinstance(key, int)), len(path))]
    try:
        parent = data
        for key in path[:-1]:
            parent = parent[key]
        if meant is None:
            del parent[path[-1]]
        elif violation.finding.on_key:
            parent.setdefault(meant, parent.pop(path[-1]))
        else:
            parent[path[-1]] = meant
    except LookupError:
        pass  # an earlier repair took it out, or it was never there
    return [path] if meant is None else []
