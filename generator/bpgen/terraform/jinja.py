"""The Jinja environment of bpgen's own templates, and its filters for users' text."""

import json
import re
import shlex
from contextlib import suppress
from functools import cache
from pathlib import Path

import jinja2
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache, FileSystemBytecodeCache

from bpgen import units, wording


def markdown(text: str) -> str:
    """Escapes a user's text, so that none of it is read as Markdown or HTML."""
    text = re.sub(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]", " ", text)  # control characters
    escaped = re.sub(r"([\\`*_{}\[\]<>#|&~!$+=@:-])|(?<=\d)([.)])", r"\\\1\2", text)
    return "\n".join(line.strip() for line in escaped.strip().splitlines())


def _bytecode_cache() -> BytecodeCache | None:
    """Compiling a template is far slower than rendering it. A cache that fails is ignored."""

    class OptionalCache(FileSystemBytecodeCache):
        def dump_bytecode(self, bucket: Bucket) -> None:
            with suppress(OSError):
                super().dump_bytecode(bucket)

    try:  # Jinja keeps it in a private temporary folder
        return OptionalCache(pattern=f"bpgen-{jinja2.__version__}-%s")
    except (OSError, RuntimeError):
        return None


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_bytecode_cache(),
    )
    jinja.filters.update(
        markdown=markdown,
        code=lambda name: f"`{name}`",
        shell=lambda value: shlex.quote(str(value)),
        json=lambda value: json.dumps(value, sort_keys=True),
        duration=units.format_duration,
        size=units.format_size,
        moment=units.format_moment,
        join_and=wording.join_and,
        counted=wording.count,
    )
    return jinja
