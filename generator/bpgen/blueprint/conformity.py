"""Recognises a sound file without loading jsonschema, which takes a sixth of a `validate`.

It can only say yes. Whatever it is not sure of, an unknown keyword included, goes to jsonschema.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from bpgen.blueprint.fields import EXPECTED, IF_LIST, KEYWORD, ONLY
from bpgen.blueprint.schema import Schema

_TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}
_NOTES = {
    "$schema",
    "title",
    "description",
    "default",
    "examples",
    EXPECTED,
    IF_LIST,
    KEYWORD,
    ONLY,
}


def _entries(value: dict[str, Any], schema: Schema) -> bool:
    known, others = schema.get("properties", {}), schema.get("additionalProperties", True)
    return all(surely_conforms(entry, known.get(key, others)) for key, entry in value.items())


_KEYWORDS: Mapping[str, Callable[[Any, Any], bool]] = {
    "anyOf": lambda value, forms: any(surely_conforms(value, form) for form in forms),
    "const": lambda value, only: type(value) is type(only) and value == only,
    "enum": lambda value, words: type(value) in (str, int) and value in words,
    "items": lambda value, item: all(surely_conforms(each, item) for each in value),
    "maximum": lambda value, most: value <= most,
    "minimum": lambda value, least: value >= least,
    **dict.fromkeys(("maxItems", "maxLength", "maxProperties"), lambda v, most: len(v) <= most),
    "pattern": lambda value, pattern: bool(re.search(pattern, value)),
    "propertyNames": lambda value, name: all(surely_conforms(key, name) for key in value),
    "required": lambda value, keys: all(key in value for key in keys),
}


def surely_conforms(value: Any, schema: Schema | bool) -> bool:
    if isinstance(schema, bool):
        return schema
    keywords = schema.keys() - _NOTES
    if "type" not in schema:
        if not keywords <= {"anyOf", "enum"}:
            return False
    elif type(value) is not _TYPES.get(str(schema["type"])):
        return False
    if isinstance(value, dict) and not _entries(value, schema):
        return False
    rest = keywords - {"type", "properties", "additionalProperties"}
    return all(key in _KEYWORDS and _KEYWORDS[key](value, schema[key]) for key in rest)
