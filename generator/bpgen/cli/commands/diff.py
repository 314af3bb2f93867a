from pathlib import Path

import click

from bpgen import pipeline
from bpgen.cli.inputs import blueprint_options, paths_argument
from bpgen.cli.reports import conclude, report_options
from bpgen.reviews import blueprints


@click.command("diff")
@paths_argument
@click.option("--base", metavar="REF", help="Compare each PATH with its version at this git ref.")
@blueprint_options
@report_options
def command(
    paths: tuple[Path, ...],
    base: str | None,
    options: pipeline.Options,
    output_format: str,
    fail_on: str | None,
    acknowledge: tuple[str, ...],
) -> None:
    """Predict what a change does to running jobs, offline.

    Give OLD and NEW, which are two blueprints or two folders of blueprints. Or give --base REF and
    one or more paths in a git work tree. --set applies to the new version only.
    """
    if base is not None:
        report = blueprints.diff_since(base, paths, options)
    elif len(paths) == 2:
        report = blueprints.diff(*paths, options)
    else:
        raise click.UsageError("give OLD and NEW, or --base REF")
    conclude(report, output_format, fail_on, acknowledge)
