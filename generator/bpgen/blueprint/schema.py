"""JSON Schemas: generated from the models, stored in schemas/, and read back to check files."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel

from bpgen.resources import bundled

Schema = dict[str, Any]


def names() -> list[str]:
    files = bundled("schemas").glob("*.schema.json")
    return sorted(file.name.removesuffix(".schema.json") for file in files)


def text(name: str) -> str:
    return (bundled("schemas") / f"{name}.schema.json").read_text(encoding="utf-8")


@cache
def load(name: str) -> Schema:
    """The schema of a complete file. The stored blueprint schema has that under `else`."""
    schema: Schema = json.loads(text(name))
    complete: Schema = schema.get("else", schema)
    return complete


def generate(model: type[BaseModel], title: str) -> Schema:
    schema = model.model_json_schema()
    simplified = _simplify(schema, schema.pop("$defs", {}))
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": title, **simplified}


def _simplify(schema: Schema, definitions: Schema) -> Schema:
    """Inlines references and drops null branches, which editors would offer as completions."""
    schema = dict(schema)
    if "$ref" in schema:
        return _simplify(
            {**definitions[schema.pop("$ref").rpartition("/")[2]], **schema}, definitions
        )
    if "anyOf" in schema:
        simplified = [
            _simplify(b, definitions) for b in schema.pop("anyOf") if b != {"type": "null"}
        ]
        branches = [inner for branch in simplified for inner in branch.get("anyOf", [branch])]
        return {
            **(branches[0] if len(branches) == 1 else {"anyOf": branches}),
            **_without_noise(schema),
        }
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _simplify(schema[key], definitions)
    if "properties" in schema:
        schema["properties"] = {
            k: _simplify(v, definitions) for k, v in schema["properties"].items()
        }
    return _without_noise(schema)


def _without_noise(schema: Schema) -> Schema:
    """Drops the title, and the default unless it is a boolean, an integer or non-empty text."""
    default = schema.get("default")
    keep_default = isinstance(default, bool | int | str) and default != ""
    dropped = ("title",) if keep_default else ("title", "default")
    return {key: value for key, value in schema.items() if key not in dropped}


def branch_for(schema: Schema, value: object) -> Schema:
    """The `anyOf` branch that matches the type of `value`, or else the first."""
    wanted = "object" if isinstance(value, dict) else "array" if isinstance(value, list) else None
    branches: list[Schema] = schema.get("anyOf", [schema])
    for branch in branches:
        kind = branch.get("type")
        if kind == wanted or (wanted is None and kind not in ("object", "array")):
            return branch
    return branches[0]
