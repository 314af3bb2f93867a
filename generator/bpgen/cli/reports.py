"""The options, output and exit code that `diff` and `review` share."""

from collections.abc import Callable, Sequence

import click

from bpgen.cli.console import colour, format_option, print_json
from bpgen.exits import FAILURE, GATE_TRIPPED
from bpgen.reviews import gate
from bpgen.reviews.formats.json import to_json
from bpgen.reviews.formats.markdown import to_markdown
from bpgen.reviews.formats.text import to_text
from bpgen.reviews.model import Impact, Report
from bpgen.wording import printable

Command = Callable[..., None]


def report_options(command: Command) -> Command:
    options = [
        format_option("markdown"),
        click.option(
            "--fail-on",
            type=click.Choice(gate.LEVELS, case_sensitive=False),
            help="Exit 3 if a change is at this level or above, or is blocked.",
        ),
        click.option(
            "--acknowledge",
            multiple=True,
            metavar="SUBJECT[=LEVEL]",
            help="Let one change through the gate, such as 'pool train=restart'. Repeatable.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def conclude(
    report: Report, output_format: str, fail_on: str | None, acknowledge: Sequence[str]
) -> None:
    report, warnings = gate.acknowledge(report, acknowledge)
    if output_format == "json":
        print_json(to_json(report))
    elif output_format == "markdown":
        click.echo(to_markdown(report), nl=False)
    else:
        click.echo(to_text(report), color=colour())
    for warning in warnings:
        click.echo(printable(f"Not acknowledged: {warning}"), err=True)
    if report.is_failed_plan:  # fails even without a gate
        click.echo(gate.FAILED_PLAN, err=True)
        raise click.exceptions.Exit(FAILURE)
    if fail_on and (refusal := gate.refusal(report, Impact.parse(fail_on))):
        click.echo(printable(refusal), err=True)
        raise click.exceptions.Exit(GATE_TRIPPED)
