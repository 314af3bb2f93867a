"""JSON Schemas that users write for a parameter or a policy. They run offline, with a CPU limit."""

import json
from functools import lru_cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from referencing import Registry

from bpgen.blueprint.schema import Schema
from bpgen.diagnostics import KeyPath
from bpgen.source.libraries.limits import CpuLimit, LimitError
from bpgen.wording import closest, join_or, quoted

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
    """The message has no subject. The caller adds one, such as "the policy's schema"."""

    def __init__(
        self, message: str, fix: str, path: KeyPath = (), is_too_slow: bool = False
    ) -> None:
        super().__init__(message)
        self.fix, self.path, self.is_too_slow = fix, path, is_too_slow


class UserSchema:
    def __init__(self, schema: Schema, cpu_limit: CpuLimit) -> None:
        self.schema = schema
        try:
            with cpu_limit.enforced():
                self._validator = _validator(json.dumps(schema))
        except LimitError as error:
            raise _too_slow(error) from None

    def errors(self, value: Any, cpu_limit: CpuLimit) -> list[ValidationError]:
        try:
            with cpu_limit.enforced():
                return list(islice(self._validator.iter_errors(value), _MAX_ERRORS))
        except LimitError as error:
            raise _too_slow(error) from None
        except Exception as error:  # a valid schema can still have a broken `$ref`
            cause = "it refers to itself" if isinstance(error, RecursionError) else str(error)[:200]
            fix = "point each `$ref` at another part of the same schema, as `#/$defs/NAME`"
            raise BadSchemaError(f"cannot be used: {cause}", fix) from None

    @property
    def for_normalize(self) -> Schema:
        """The schema reduced to the types and enums that `normalize` needs."""
        return _for_normalize(self.schema)


@lru_cache(maxsize=1024)
def _validator(text: str) -> Any:
    schema = json.loads(text)
    dialect: Any = Draft202012Validator
    try:
        dialect = validators.validator_for(schema, dialect)
        dialect.check_schema(schema)
    except SchemaError as error:
        message = f"is not valid JSON Schema: {error.message[:200]}"
        fix = "correct it; the types are string, integer, number, boolean, array and object"
        raise BadSchemaError(message, fix, tuple(error.absolute_path)) from None
    except (TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
        raise BadSchemaError(f"cannot be used: {str(error)[:200]}", "simplify it") from None
    known = {*dialect.VALIDATORS, *_OTHER_KEYWORDS}
    for key in schema:  # JSON Schema would silently ignore a misspelt keyword
        if key not in known and not key.startswith(("$", "x-", "content")):
            suggestion = closest(key, known)
            fix = (
                f"did you mean `{suggestion}`?"
                if suggestion
                else "remove it, or start it with `x-`"
            )
            raise BadSchemaError(f"has the unknown keyword {quoted(key)}", fix, (key,))
    return dialect(schema, registry=Registry())  # without a registry, it would download a `$ref`


def _too_slow(error: LimitError) -> BadSchemaError:
    return BadSchemaError(str(error), "simplify its patterns and references", is_too_slow=True)


def _for_normalize(schema: Any) -> Schema:
    if not isinstance(schema, dict):
        return {}
    kinds = [kind for kind in types_of(schema) if kind != "null"]
    reduced: Schema = {"type": kinds[0]} if len(kinds) == 1 else {}
    words = [word for word in schema.get("enum", ()) if word is not None]
    if words and all(isinstance(word, str) for word in words):
        reduced |= {"type": "string", "enum": words}
    reduced["properties"] = {k: _for_normalize(v) for k, v in schema.get("properties", {}).items()}
    return reduced | {
        key: _for_normalize(schema.get(key)) for key in ("items", "additionalProperties")
    }


def types_of(schema: Schema) -> list[str]:
    kinds = schema.get("type", [])
    return [kinds] if isinstance(kinds, str) else list(kinds)


def describe_schema(schema: Any) -> str:
    """What a schema accepts, such as "integer, at least 2". Empty if it has no short summary."""
    if not isinstance(schema, dict):
        return ""
    if "enum" in schema or "const" in schema:
        options = join_or(show(option) for option in schema.get("enum", [schema.get("const")]))
        return options if len(options) < 500 else f"{options[:500]}..."
    limits = [words.format(schema[key]) for key, words in _LIMITS.items() if key in schema]
    return ", ".join(filter(None, [join_or(types_of(schema)), *limits]))


def show(value: Any) -> str:
    """A value as it would be written in YAML, on one line."""
    is_plain = isinstance(value, str) and value.isprintable() and value.strip() == value != ""
    return value if is_plain else json.dumps(value, ensure_ascii=False)
