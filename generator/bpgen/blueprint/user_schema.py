"""JSON Schemas that users write, for a parameter or a policy. They fetch nothing and must end."""

import json
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from bpgen.blueprint.schema import Schema
from bpgen.diagnostics import KeyPath
from bpgen.source.libraries.limits import Clock, LimitError
from bpgen.wording import closest, join_or, quoted

if TYPE_CHECKING:
    from jsonschema import ValidationError

_MAX_ERRORS = 50
_OTHER_KEYWORDS = {
    *("title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"),
    *("then", "else", "definitions", "minContains", "maxContains"),
}
_LIMITS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "below {}",
    "multipleOf": "a multiple of {}",
    "minLength": "at least {} characters",
    "maxLength": "at most {} characters",
    "minItems": "at least {} items",
    "maxItems": "at most {} items",
    "pattern": "matching {}",
}


class BadSchemaError(Exception):
    """The message completes "the schema ..."."""

    def __init__(self, message: str, fix: str, path: KeyPath = (), is_costly: bool = False) -> None:
        super().__init__(message)
        self.fix, self.path, self.is_costly = fix, path, is_costly


class UserSchema:
    def __init__(self, schema: Schema, clock: Clock) -> None:
        self.schema = schema
        try:
            with clock.running():
                self._validator = _validator(json.dumps(schema))
        except LimitError as error:
            raise _too_costly(error) from None

    def errors(self, value: Any, clock: Clock) -> "list[ValidationError]":
        try:
            with clock.running():
                return list(islice(self._validator.iter_errors(value), _MAX_ERRORS))
        except LimitError as error:
            raise _too_costly(error) from None
        except Exception as error:  # a schema can pass its own check and still be unusable
            cause = "it refers to itself" if isinstance(error, RecursionError) else str(error)[:200]
            fix = "point each `$ref` at another part of the same schema, as `#/$defs/NAME`"
            raise BadSchemaError(f"cannot be used: {cause}", fix) from None

    @property
    def reading(self) -> Schema:
        """The part that tells `normalize` how to read a value."""
        return _reading(self.schema)


@lru_cache(maxsize=1024)
def _validator(text: str) -> Any:
    # Slow to import, and a plain blueprint has no use for them.
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry

    schema = json.loads(text)
    kind: Any = Draft202012Validator
    try:
        kind = validators.validator_for(schema, kind)
        kind.check_schema(schema)
    except SchemaError as error:
        message = f"is not valid JSON Schema: {error.message[:200]}"
        fix = "correct it; the types are string, integer, number, boolean, array and object"
        raise BadSchemaError(message, fix, tuple(error.absolute_path)) from None
    except (TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
        raise BadSchemaError(f"cannot be used: {str(error)[:200]}", "simplify it") from None
    known = {*kind.VALIDATORS, *_OTHER_KEYWORDS}
    for key in schema:  # JSON Schema would ignore a misspelt limit
        if key not in known and not key.startswith(("$", "x-", "content")):
            meant = closest(key, known)
            fix = f"did you mean `{meant}`?" if meant else "remove it, or start it with `x-`"
            raise BadSchemaError(f"has the unknown keyword {quoted(key)}", fix, (key,))
    return kind(schema, registry=Registry())  # without a registry, it would download a `$ref`


def _too_costly(error: LimitError) -> BadSchemaError:
    return BadSchemaError(str(error), "simplify its patterns and references", is_costly=True)


def _reading(schema: Any) -> Schema:
    if not isinstance(schema, dict):
        return {}
    kinds = [kind for kind in types_of(schema) if kind != "null"]
    reading: Schema = {"type": kinds[0]} if len(kinds) == 1 else {}
    words = [word for word in schema.get("enum", ()) if word is not None]
    if words and all(isinstance(word, str) for word in words):
        reading |= {"type": "string", "enum": words}
    reading["properties"] = {k: _reading(v) for k, v in schema.get("properties", {}).items()}
    return reading | {key: _reading(schema.get(key)) for key in ("items", "additionalProperties")}


def types_of(schema: Schema) -> list[str]:
    kinds = schema.get("type", [])
    return [kinds] if isinstance(kinds, str) else list(kinds)


def in_words(schema: Any) -> str:
    """What a schema takes, such as "integer, at least 2". Empty if that is not simply said."""
    if not isinstance(schema, dict):
        return ""
    if "enum" in schema or "const" in schema:
        options = join_or(show(option) for option in schema.get("enum", [schema.get("const")]))
        return options if len(options) < 500 else f"{options[:500]}..."
    limits = [words.format(schema[key]) for key, words in _LIMITS.items() if key in schema]
    return ", ".join(filter(None, [join_or(types_of(schema)), *limits]))


def show(value: Any) -> str:
    """A value as it would be written in YAML, on one line."""
    is_word = isinstance(value, str) and value.isprintable() and value.strip() == value != ""
    return value if is_word else json.dumps(value, ensure_ascii=False)
