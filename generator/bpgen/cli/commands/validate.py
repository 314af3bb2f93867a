from pathlib import Path

import click

from bpgen import pipeline
from bpgen.annotations.github import to_github
from bpgen.annotations.sarif import to_sarif
from bpgen.cli.console import format_option, print_json
from bpgen.cli.frames import print_diagnostics, tally
from bpgen.cli.inputs import blueprint_options, paths_argument
from bpgen.diagnostics import has_errors
from bpgen.exits import FAILURE
from bpgen.wording import count


@click.command("validate")
@paths_argument
@blueprint_options
@format_option("github", "sarif")
def command(paths: tuple[Path, ...], options: pipeline.Options, output_format: str) -> None:
    """Check blueprints, with no credentials and without writing anything."""
    results = pipeline.check_all(paths, options)
    diagnostics = pipeline.diagnostics_of(results)
    if output_format == "json":
        print_json({"diagnostics": [diagnostic.to_json() for diagnostic in diagnostics]})
    elif output_format == "sarif":
        print_json(to_sarif(diagnostics))
    elif output_format == "github":
        for diagnostic in diagnostics:
            click.echo(to_github(diagnostic))
    else:
        print_diagnostics(diagnostics)
        click.echo(f"Checked {count(len(results), 'blueprint')}: {tally(diagnostics)}.")
    if has_errors(diagnostics):
        raise click.exceptions.Exit(FAILURE)
