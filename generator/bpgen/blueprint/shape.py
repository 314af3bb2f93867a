"""Turns JSON Schema violations into findings that name the cause and a fix."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import combining, normalize

from bpgen.blueprint.conformity import surely_conforms
from bpgen.blueprint.fields import EXPECTED, IF_LIST
from bpgen.blueprint.schema import Schema, branch_for
from bpgen.diagnostics import Finding, KeyPath
from bpgen.wording import closest, join_or, quoted

if TYPE_CHECKING:
    from jsonschema import ValidationError

_KINDS = {
    "object": "a mapping of keys to values",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}
_LIMITS = {
    "minimum": "at least {:,}",
    "maximum": "at most {:,}",
    "maxLength": "at most {:,} characters",
    "maxItems": "at most {:,} entries",
    "maxProperties": "at most {:,} entries",
}


class Violation(NamedTuple):
    finding: Finding
    # The key or value that was probably meant. Checking carries on as if it had been written.
    meant: str | None = None


def violations(data: Any, schema: Schema, path: KeyPath = ()) -> Iterator[Violation]:
    if surely_conforms(data, schema):
        return
    from jsonschema import Draft7Validator

    for error in Draft7Validator(schema).iter_errors(data):
        yield from _explain(error, (*path, *error.absolute_path))


def _explain(error: "ValidationError", path: KeyPath) -> Iterator[Violation]:
    schema: Any = error.schema
    value: Any = error.instance
    subject = "the file" if not path else quoted(path[-1]) if isinstance(path[-1], str) else "this"
    match error.validator:
        case _ if isinstance(value, list) and IF_LIST in schema:
            message = f"{subject} cannot be a list"
            yield Violation(Finding("wrong-type", path, message, schema[IF_LIST]))
        case "anyOf":
            yield from violations(value, branch_for(schema, value), path)
        case "additionalProperties":
            known = list(schema.get("properties", ()))
            yield from (_unknown_key(path, key, known, value) for key in value if key not in known)
        case "required":
            yield from _missing_keys(path, schema, value)
        case "enum" | "const":
            yield _bad_choice(path, subject, value, schema.get("enum") or [schema["const"]])
        case "pattern" if "propertyNames" in error.relative_schema_path:
            yield _bad_text((*path, value), value, schema, on_key=True)
        case "pattern":
            yield _bad_text(path, value, schema, on_key=False)
        case "type" if "enum" in schema or "const" in schema:
            pass
        case "type":
            wanted = _KINDS.get(str(schema["type"]), str(schema["type"]))
            message = f"{subject} must be {wanted}, not {_describe(value)}"
            yield Violation(Finding("wrong-type", path, message, _example(schema, wanted)))
        case str(limit) if limit in _LIMITS:
            allowed = _LIMITS[limit].format(schema[limit])
            found = value if isinstance(value, int | float) else len(value)
            message = f"{subject} takes {allowed}, not {found:,}"
            yield Violation(Finding("out-of-range", path, message, f"give {allowed}"))
        case _:
            yield Violation(Finding("invalid-value", path, error.message[:300], "change the value"))


def _unknown_key(path: KeyPath, key: str, known: list[str], siblings: Any) -> Violation:
    meant = closest(key, (candidate for candidate in known if candidate not in siblings))
    near = meant or closest(key, known)
    fix = f"did you mean `{near}`?" if near else f"the keys here are {', '.join(known)}"
    finding = Finding("unknown-key", (*path, key), f"unknown key {quoted(key)}", fix, on_key=True)
    return Violation(finding, meant)


def _missing_keys(path: KeyPath, schema: Schema, value: Any) -> Iterator[Violation]:
    known = schema.get("properties", {})
    misspelt = {closest(key, known.keys() - value.keys()) for key in value if key not in known}
    for key in schema["required"]:
        if key not in value and key not in misspelt:
            about = known.get(key, {})
            options = about.get("enum") or ([about["const"]] if "const" in about else [])
            hint = join_or(options) or about.get("description", "it is required").rstrip(".")
            fix = f"add `{key}`: {hint[:1].lower()}{hint[1:]}"
            yield Violation(Finding("missing-key", (*path, key), f"`{key}` is missing", fix))


def _bad_choice(path: KeyPath, subject: str, value: object, options: list[Any]) -> Violation:
    meant = closest(str(value), (option for option in options if isinstance(option, str)))
    fix = f"did you mean `{meant}`?" if meant else f"use {join_or(options)}"
    message = f"{subject} cannot be {_describe(value)}"
    return Violation(Finding("unknown-value", path, message, fix), meant)


def _bad_text(path: KeyPath, value: str, schema: Schema, *, on_key: bool) -> Violation:
    unaccented = "".join(c for c in normalize("NFKD", value) if not combining(c))
    slug = re.sub(r"[^a-z0-9]+", "-", unaccented.lower()).strip("-")
    meant = slug if slug and re.search(schema["pattern"], slug) else None
    expected = schema.get(EXPECTED, f"text matching {schema['pattern']}")
    message = f"{quoted(value)} is not valid here: expected {expected}"
    fix = f"did you mean `{meant}`?" if meant else "rewrite it in that form"
    return Violation(Finding("invalid-value", path, message, fix, on_key=on_key), meant)


def _describe(value: object) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return "empty" if value is None else quoted(value)


def _example(schema: Schema, wanted: str) -> str:
    if "properties" in schema:
        return f"write `key: value` pairs under it; the keys are {', '.join(schema['properties'])}"
    if "propertyNames" in schema:
        return "give each entry a name, as `name: {...}`, with no leading `-`"
    return f"write {wanted}"
