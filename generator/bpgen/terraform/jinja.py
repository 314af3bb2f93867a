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
    """A user's text, with nothing in it left for Markdown or HTML to act on."""
    escaped = re.sub(r"([\\`*_{}\[\]<>#|&~!$+=@:-])|(?<=\d)([.)])", r"\\\1\2", text)
    return "\n".join(line.strip() for line in escaped.strip().splitlines())


def _compiled_templates() -> BytecodeCache | None:
    """Compiling takes far longer than filling. Like a .pyc, it is optional."""

    class Forgiving(FileSystemBytecodeCache):
        def dump_bytecode(self, bucket: Bucket) -> None:
            with suppress(OSError):
                super().dump_bytecode(bucket)

    try:
        return Forgiving(pattern=f"bpgen-{jinja2.__version__}-%s")  # in a private temporary folder
    except (OSError, RuntimeError):
        return None


@cache
def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_compiled_templates(),
    )
    made.filters.update(
        markdown=markdown,
        shell=lambda value: shlex.quote(str(value)),
        json=lambda value: json.dumps(value, sort_keys=True),
        duration=units.format_duration,
        size=units.format_size,
        moment=units.format_moment,
        join_and=wording.join_and,
        counted=wording.count,
    )
    return made
