"""Schemas for partial files: those that extend other files, or are written to be extended."""

from typing import Annotated, Any

from pydantic import WithJsonSchema

from bpgen.blueprint.schema import Schema

_TYPES = ["string", "integer", "number", "boolean", "array", "object", "null"]

Parameter = Annotated[
    dict[str, Any],
    WithJsonSchema(
        {
            "type": "object",
            "description": "Any JSON Schema. With no `default`, the parameter is required.",
            "properties": {
                "type": {
                    "description": "The value's type.",
                    "anyOf": [{"enum": _TYPES}, {"type": "array", "items": {"enum": _TYPES}}],
                },
                "description": {
                    "description": "Shown by `bpgen lib show`.",
                    "type": "string",
                },
                "default": {
                    "description": "Used unless `with` sets a value. null makes it optional."
                },
                "enum": {"description": "The allowed values.", "type": "array", "items": {}},
            },
        }
    ),
]

_TEMPLATE = r"\{[{%]"


def partial_schema(complete: Schema) -> Schema:
    """For editors: any key may be left out, be null or be a template."""
    placeholder = {"type": ["null", "string"], "pattern": _TEMPLATE}
    return {**_relaxed(complete), "definitions": {"placeholder": placeholder}}


def complete_or_partial_schema(complete: Schema) -> Schema:
    """A blueprint must also be complete, unless it has `extends` or `parameters`."""
    return {
        **partial_schema(complete),
        "if": {"anyOf": [{"required": ["extends"]}, {"required": ["parameters"]}]},
        "else": {key: value for key, value in complete.items() if key != "$schema"},
    }


def _relaxed(schema: Schema) -> Schema:
    relaxed = {key: value for key, value in schema.items() if key != "required"}
    for key in ("items", "additionalProperties", "propertyNames"):
        if isinstance(schema.get(key), dict):
            relaxed[key] = _or_placeholder(schema[key])
    if "properties" in schema:
        relaxed["properties"] = {
            key: _or_placeholder(each) for key, each in schema["properties"].items()
        }
    return relaxed


def _or_placeholder(schema: Schema) -> Schema:
    if schema.get("type") in ("object", "array"):
        return {
            **_relaxed(schema),
            "type": [schema["type"], "null", "string"],
            "pattern": _TEMPLATE,
        }
    annotations: Schema = {key: schema[key] for key in ("description", "default") if key in schema}
    branches = schema.get("anyOf", [{k: v for k, v in schema.items() if k not in annotations}])
    return {
        **annotations,
        "anyOf": [*map(_relaxed, branches), {"$ref": "#/definitions/placeholder"}],
    }
