import click

from bpgen.cli.reports import conclude, report_options
from bpgen.reviews import plans


@click.command("review")
@click.argument("plan", type=click.Path(allow_dash=True, readable=False), metavar="PLAN.json")
@report_options
def command(
    plan: str, output_format: str, fail_on: str | None, acknowledge: tuple[str, ...]
) -> None:
    """Report what a Terraform plan does to running jobs.

    PLAN.json is the output of `terraform show -json` or `tofu show -json`, or - for stdin.
    """
    with click.open_file(plan, "rb") as stream:
        report = plans.review(stream.read(), "stdin" if plan == "-" else plan)
    conclude(report, output_format, fail_on, acknowledge)
