"""docs/reference/commands.md, from the commands' own help."""

from collections.abc import Iterator

import click

from bpgen.cli import main
from scripts.pages import page

_INTRO = (
    "Exit codes: 0 success, 1 bad input or failure, 2 wrong usage, 3 `--check` or `--fail-on` "
    "found a problem. Reports go to stdout and progress to stderr. Colour is used only on a "
    "terminal."
)


def files() -> dict[str, str]:
    sections = _sections(
        click.Context(main, info_name="bpgen", terminal_width=100, **main.context_settings)
    )
    return {"docs/reference/commands.md": page("Command reference", _INTRO, *sections)}


def _sections(context: click.Context) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{context.get_help()}\n```"
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from _sections(click.Context(command, context, name))
