from pathlib import Path

import click

from bpgen import pipeline
from bpgen.cli.inputs import blueprint_options, path_argument, require_deployment
from bpgen.explain.diagram import diagram


@click.command("diagram")
@path_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    metavar="FILE.svg",
    help="Where to write. Default: standard output.",
)
@blueprint_options
def command(path: Path, output: Path, options: pipeline.Options) -> None:
    """Draw the pools, NICs, rails, VPCs and storage as an SVG."""
    to_stdout = str(output) == "-"
    if not to_stdout and output.suffix.lower() != ".svg":
        raise click.BadParameter("bpgen draws SVG, so the name must end in .svg", param_hint="-o")
    svg = diagram(require_deployment(pipeline.check(path, options))).encode()
    if to_stdout:
        click.echo(svg, nl=False)
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(svg)
    click.echo(f"Wrote {output}")
