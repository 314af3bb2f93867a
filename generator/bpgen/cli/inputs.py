"""The arguments and options that say which blueprints to read, and how."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bpgen import pipeline
from bpgen.cli.frames import print_diagnostics
from bpgen.deployment import Deployment
from bpgen.diagnostics import BlueprintError

Command = Callable[..., None]

paths_argument = click.argument(
    "paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH..."
)
path_argument = click.argument("path", type=click.Path(dir_okay=False, path_type=Path))


def blueprint_options(command: Command) -> Command:
    """Adds the options of every command that reads blueprints, and passes them as `options`."""

    @click.option(
        "--set",
        "overrides",
        multiple=True,
        metavar="KEY=VALUE",
        help="Override a key, such as pools.main.nodes=16. Repeatable.",
    )
    @click.option(
        "--policy",
        "policies",
        multiple=True,
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Enforce this policy as well as bpgen.yaml's. Repeatable.",
    )
    @functools.wraps(command)
    def with_options(
        *args: Any, overrides: tuple[str, ...], policies: tuple[Path, ...], **kwargs: Any
    ) -> None:
        command(*args, options=pipeline.Options(overrides, policies), **kwargs)

    return with_options


def require_deployment(checked: pipeline.Checked) -> Deployment:
    """Stops the command on errors. Prints warnings to stderr, separate from the report."""
    if checked.deployment is None:
        raise BlueprintError(*checked.diagnostics)
    print_diagnostics(checked.diagnostics, err=True)
    return checked.deployment
