"""GitHub Actions workflow commands, such as `::error file=...::message`."""

from collections.abc import Mapping

from bpgen.annotations.common import locations_of, message_of, repository_path
from bpgen.diagnostics import Diagnostic
from bpgen.wording import printable

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = {**_MESSAGE_ESCAPES, **str.maketrans({":": "%3A", ",": "%2C"})}


def workflow_command(command: str, message: str, **properties: object) -> str:
    if properties:
        pairs = (f"{k}={_escape(str(v), _PROPERTY_ESCAPES)}" for k, v in properties.items())
        command += f" {','.join(pairs)}"
    return f"::{command}::{_escape(message, _MESSAGE_ESCAPES)}"


def _escape(text: str, escapes: Mapping[int, str]) -> str:
    return printable(text.translate(escapes))


def to_github(diagnostic: Diagnostic) -> str:
    place, others = locations_of(diagnostic)
    related = "".join(f"\n{other}: {caption}" for caption, other in others)
    return workflow_command(
        diagnostic.severity,
        message_of(diagnostic) + related,
        file=repository_path(place.file),
        line=place.line,
        col=place.column,
        endColumn=place.column + place.length,
        title=diagnostic.code,
    )
