"""Prints diagnostics like a compiler: the source line, a caret, the cause and the fix."""

from collections.abc import Sequence

import click
from rich.cells import cell_len

from bpgen.cli import console
from bpgen.diagnostics import Diagnostic, Location
from bpgen.wording import count, join_and, printable

_COLOURS = {"error": "red", "warning": "yellow"}
_MAX_COLUMNS = 140


def print_diagnostics(diagnostics: Sequence[Diagnostic], *, err: bool = False) -> None:
    for diagnostic in diagnostics:
        click.echo(frame(diagnostic), err=err, color=console.colour())


def tally(diagnostics: Sequence[Diagnostic]) -> str:
    found = {kind: sum(d.severity == kind for d in diagnostics) for kind in _COLOURS}
    return (
        join_and(count(number, kind) for kind, number in found.items() if number) or "no problems"
    )


def frame(diagnostic: Diagnostic) -> str:
    colour = _COLOURS[diagnostic.severity]
    places = [diagnostic.location, *(place for _, place in diagnostic.related)]
    gutter = " " * max(len(str(place.line)) for place in places)
    title = click.style(f"{diagnostic.severity}[{diagnostic.code}]", fg=colour, bold=True)
    lines = [f"{title}: {click.style(printable(diagnostic.message), bold=True)}"]
    lines += _excerpt(diagnostic.location, gutter, diagnostic.path, colour)
    for caption, place in diagnostic.related:
        lines += _excerpt(place, gutter, caption, "cyan")
    lines.append(f"{gutter} = {click.style('fix', bold=True)}: {printable(diagnostic.fix)}\n")
    return "\n".join(lines)


def _excerpt(place: Location, gutter: str, caption: str, colour: str) -> list[str]:
    lines = [f"{gutter}--> {printable(str(place))}"]
    if not place.excerpt.strip():
        return lines
    skipped = (
        max(0, place.column - 1 - _MAX_COLUMNS // 2) if len(place.excerpt) > _MAX_COLUMNS else 0
    )
    text = printable(place.excerpt[skipped : skipped + _MAX_COLUMNS]).rstrip()
    start = place.column - 1 - skipped
    carets = "^" * max(1, cell_len(text[start : start + place.length]))
    marker = click.style(f"{carets} {printable(caption)}".rstrip(), fg=colour)
    return [
        *lines,
        f"{place.line:>{len(gutter)}} | {text}",
        f"{gutter} | {' ' * cell_len(text[:start])}{marker}",
    ]
