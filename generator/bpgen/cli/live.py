"""Shared by `preflight` and `topology`, the commands that call Google's APIs."""

import click

from bpgen.cli import console

timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(min=0.01, max=600),
    default=20.0,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for each API response.",
)


def styled(text: str, colour: str) -> str:
    return text if console.colour() is False else click.style(text, fg=colour)
