import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from bpgen import output, pipeline, terraform
from bpgen.cli.console import format_option, print_json, rich_console
from bpgen.cli.frames import print_diagnostics, tally
from bpgen.cli.inputs import blueprint_options, paths_argument
from bpgen.deployment import Deployment
from bpgen.diagnostics import BpgenError, has_errors
from bpgen.exits import FAILURE, GATE_TRIPPED
from bpgen.output.writer import backup_folder
from bpgen.project.ownership import unowned_folders
from bpgen.source.discovery import default_output
from bpgen.wording import count, printable_lines

Target = tuple[Deployment, Path]
Update = Callable[[Deployment, terraform.Rendered, Path], output.FolderStatus]


class FolderResult(NamedTuple):
    deployment: Deployment
    folder: Path
    status: output.FolderStatus = output.FolderStatus()
    error: str | None = None  # why the folder was not updated

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.deployment.name,
            "folder": str(self.folder),
            "differences": [{"path": d.path, "kind": d.kind} for d in self.status.differences],
            "error": self.error,
            **({"warnings": self.status.warnings} if self.status.warnings else {}),
        }


@click.command("render")
@paths_argument
@click.option(
    "-o",
    "--output",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write. Default: deployments/ beside bpgen.yaml, else beside the blueprint.",
)
@click.option(
    "--check",
    is_flag=True,
    help="Write nothing; exit 3 if a folder is out of date or has no blueprint.",
)
@click.option(
    "--force", is_flag=True, help="Overwrite hand edits to generated files, keeping a copy."
)
@click.option(
    "--reuse-state",
    is_flag=True,
    help="Render over local state of another deployment, which the next apply then replaces.",
)
@blueprint_options
@format_option()
def command(
    paths: tuple[Path, ...],
    directory: Path | None,
    check: bool,
    force: bool,
    reuse_state: bool,
    options: pipeline.Options,
    output_format: str,
) -> None:
    """Write each blueprint's Terraform to DIRECTORY/NAME."""
    blueprints = pipeline.check_all(paths, options)
    diagnostics = pipeline.diagnostics_of(blueprints)
    as_text, is_valid = output_format == "text", not has_errors(diagnostics)
    if as_text:
        print_diagnostics(diagnostics, err=True)
    targets = [
        (c.deployment, (directory or default_output(c.path)) / c.deployment.name)
        for c in blueprints
        if c.deployment and is_valid
    ]
    checks = output.StateChecks(is_default_output=directory is None, reuse_state=reuse_state)
    update = partial(output.check_folder) if check else partial(output.update_folder, force=force)
    results = list(_update_folders(targets, partial(update, checks=checks)))
    unowned = []
    if check and is_valid:
        folders_by_file = {c.path: to for c, (_, to) in zip(blueprints, targets, strict=True)}
        unowned = unowned_folders(paths, folders_by_file)
        diagnostics += unowned

    if not as_text:
        folders = [result.to_json() for result in results]
        print_json({"diagnostics": [d.to_json() for d in diagnostics], "deployments": folders})
    elif is_valid:
        _print(results, check)
        print_diagnostics(unowned, err=True)
    else:
        click.echo(f"Nothing was rendered: {tally(diagnostics)}.", err=True)
    if not is_valid or any(result.error for result in results):
        raise click.exceptions.Exit(FAILURE)
    if unowned or (check and not all(result.status.is_current for result in results)):
        raise click.exceptions.Exit(GATE_TRIPPED)


def _update_folders(targets: Sequence[Target], update: Update) -> Iterator[FolderResult]:
    """An error in one folder does not stop the others."""
    renders = terraform.render_all(deployment for deployment, _ in targets)
    for (deployment, folder), rendered in zip(_with_progress(targets), renders, strict=True):
        try:
            yield FolderResult(deployment, folder, update(deployment, rendered, folder))
        except BpgenError as error:
            yield FolderResult(deployment, folder, error=str(error))


def _with_progress(targets: Sequence[Target]) -> Iterable[Target]:
    if len(targets) < 2 or not sys.stderr.isatty():
        return targets
    from rich.progress import track

    return track(targets, "Rendering", console=rich_console(err=True), transient=True)


def _print(results: Sequence[FolderResult], check: bool) -> None:
    for result in results:
        if result.error:
            click.echo(printable_lines(f"Error: {result.error}"), err=True)
        else:
            click.echo(printable_lines(_drift(result) if check else _summary(result)))
        for warning in result.status.warnings:
            click.echo(printable_lines(f"Warning: {warning}"), err=True)
    if len(results) == 1 and not (check or results[0].error or results[0].status.warnings):
        folder = shlex.quote(str(results[0].folder))
        click.echo(printable_lines(f"Next: cd {folder} && terraform init && terraform plan"))


def _drift(result: FolderResult) -> str:
    if result.status.is_current:
        return f"{result.folder} is up to date."
    lines = [f"  {each.kind:<8} {each.path}" for each in result.status.differences]
    if result.status.is_refused:
        lines.append("  `bpgen render` would stop, because of state")
    return "\n".join([f"{result.folder} is out of date:", *lines])


def _summary(result: FolderResult) -> str:
    deployment, folder, differences = result.deployment, result.folder, result.status.differences
    sizes = [count(deployment.nodes, "node")]
    for noun in ("GPU", "TPU chip"):
        total = sum(p.accelerators for p in deployment.pools if p.machine.accelerator_noun == noun)
        if total:
            sizes.append(count(total, noun))
    sizes.append(count(sum(not vpc.existing for vpc in deployment.vpcs), "VPC"))
    verb = "Wrote" if differences else "Unchanged:"
    summary = f"{verb} {folder} ({deployment.orchestrator}: {', '.join(sizes)})"
    if any(difference.kind == "edited" for difference in differences):
        summary += f"\nThe hand edits that were overwritten are kept in {backup_folder(folder)}"
    return summary
