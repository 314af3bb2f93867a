"""Checks the arguments of the API's functions, and converts them to what the pipeline takes."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from bpgen.deployment import Deployment
from bpgen.diagnostics import BpgenError
from bpgen.pipeline import Options
from bpgen.source.memory import InMemory
from bpgen.source.overrides import Override
from bpgen.source.text import MAX_BYTES

StrPath = str | os.PathLike[str]
Input = StrPath | IO[str] | IO[bytes] | Mapping[str, Any]
Overrides = Sequence[str] | Mapping[str, Any]

_ANY_INPUT = "a path, a mapping or a file object such as io.StringIO(text)"


def as_path(value: object, argument: str, expected: str = "a path") -> Path:
    if not isinstance(value, str | os.PathLike):
        raise _wrong_type(argument, expected, value)
    if "\0" in os.fspath(value):
        raise BpgenError(f"{argument} contains a null character")
    return Path(value)


def as_deployment(value: object) -> Deployment:
    if not isinstance(value, Deployment):
        raise _wrong_type("deployment", "the result of bpgen.load()", value)
    return value


def as_options(overrides: Overrides, policies: Sequence[StrPath]) -> Options:
    files = [as_path(file, "each policy") for file in _as_list(policies, "policies", "a list")]
    return Options(_as_overrides(overrides), files)


def as_blueprints(values: Sequence[Input], relative_to: StrPath | None) -> list[Path | InMemory]:
    folder = None if relative_to is None else as_path(relative_to, "relative_to")
    if folder and not folder.is_dir():
        raise BpgenError(f"relative_to must be a folder, and {folder} is not one")
    blueprints = [_as_blueprint(value, folder) for value in values]
    if folder and all(isinstance(blueprint, Path) for blueprint in blueprints):
        raise TypeError("relative_to is only for a blueprint given as text or as a mapping")
    return blueprints


def read_plan(plan: Input) -> tuple[bytes, str]:
    """The plan's JSON, and what to call it in errors."""
    if isinstance(plan, Mapping):
        return json.dumps(dict(plan)).encode(), "<mapping>"
    if hasattr(plan, "read"):
        return _read(plan), str(_file_of(plan) or "<text>")
    path = _as_input_path(plan, "the plan")
    return path.read_bytes(), str(path)


def _as_blueprint(value: Input, folder: Path | None) -> Path | InMemory:
    if isinstance(value, Mapping):
        return InMemory((folder or Path()) / "<mapping>", value)
    if hasattr(value, "read"):
        path = folder / "<text>" if folder else _file_of(value) or Path("<text>")
        return InMemory(path, _read(value, MAX_BYTES + 1))
    return _as_input_path(value, "a blueprint")


def _as_input_path(value: object, argument: str) -> Path:
    looks_like_text = isinstance(value, str) and ("\n" in value or value.startswith("{"))
    path = as_path(value, argument, _ANY_INPUT)
    if looks_like_text and not os.path.exists(path):  # noqa: PTH110  # Path's raises on long names
        raise BpgenError("a str is read as a path; to pass text, wrap it in io.StringIO")
    return path


def _file_of(stream: object) -> Path | None:
    """The file that a stream was opened from, if any."""
    name = getattr(stream, "name", None)
    return Path(name) if isinstance(name, str) and Path(name).is_file() else None


def _read(stream: Any, limit: int = -1) -> bytes:
    try:
        content: str | bytes = stream.read(limit)
    except ValueError as error:  # it is closed, write-only or in another encoding
        raise BpgenError(f"cannot read {_file_of(stream) or 'the text'}: {error}") from None
    # The parser reports a stray surrogate, with its line.
    return content.encode(errors="surrogatepass") if isinstance(content, str) else content


def _as_overrides(overrides: Overrides) -> list[Override]:
    if isinstance(overrides, Mapping):
        _require_strings(overrides, "each key of overrides", 'a str such as "pools.main.nodes"')
        return list(overrides.items())
    settings = _as_list(overrides, "overrides", "a mapping or a list")
    _require_strings(settings, "each override in a list", 'a str such as "pools.main.nodes=16"')
    return settings


def _as_list(values: object, argument: str, expected: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise _wrong_type(argument, expected, values)
    return list(values)


def _require_strings(values: Iterable[object], argument: str, expected: str) -> None:
    for value in values:
        if not isinstance(value, str):
            raise _wrong_type(argument, expected, value)


def _wrong_type(argument: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{argument} must be {expected}, not {type(value).__name__}")
