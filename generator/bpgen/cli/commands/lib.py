from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from bpgen.blueprint.project import Pin
from bpgen.blueprint.user_schema import show as in_yaml
from bpgen.cli.console import colour, format_option, print_json, rich_console
from bpgen.diagnostics import BpgenError
from bpgen.project import Project, Workspace
from bpgen.project.listing import Base, bases_of, describe
from bpgen.project.pins import Lock
from bpgen.source.discovery import PROJECT_FILE
from bpgen.source.libraries.chain import find
from bpgen.source.libraries.library import BUILTIN, File, OwnFiles
from bpgen.source.loading import Reader
from bpgen.table import table_lines
from bpgen.wording import printable

_directory_option = click.option(
    "-C",
    "--directory",
    "project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    callback=lambda _context, _option, folder: Workspace().project(folder),
    help="Look for bpgen.yaml from here upwards. Default: the working directory.",
)


@click.group("lib")
def command() -> None:
    """List, document and pin the libraries that blueprints extend."""


@command.command("list")
@click.argument("names", nargs=-1, metavar="[LIBRARY]...")
@_directory_option
@format_option()
def list_(names: tuple[str, ...], project: Project, output_format: str) -> None:
    """List each library and the bases in it."""
    _list(project, names or [*project.names, BUILTIN], output_format)


@command.command()
@click.argument("reference", metavar="BASE")
@_directory_option
@format_option()
def show(reference: str, project: Project, output_format: str) -> None:
    """Document a base and its parameters. BASE is as in `extends`, or a whole library."""
    reader = Reader()
    if reference in (*project.names, BUILTIN):
        bases = bases_of(project.library(reference), project, reader)
        content = {"name": reference, "bases": [base.to_json() for base in bases]}
    else:
        is_file = reference.startswith("/") and Path(reference).is_file()
        here = File(OwnFiles(), reference if is_file else PROJECT_FILE)
        bases = [
            describe(here if is_file else find(reference, here, project.library), project, reader)
        ]
        content = bases[0].to_json()
    if output_format == "json":
        print_json(content)
        return
    for index, base in enumerate(bases):
        if index:
            click.echo()
        _print_base(base)


@command.command()
@_directory_option
@format_option()
def lock(project: Project, output_format: str) -> None:
    """Pin git libraries that have no pin, and fetch the rest. Never moves a pin."""
    lock_file = _lock_of(project)
    _report(lock_file, dict(lock_file.pins), lock_file.complete(), output_format)


@command.command()
@click.argument("names", nargs=-1, metavar="[LIBRARY]...")
@_directory_option
@format_option()
def update(names: tuple[str, ...], project: Project, output_format: str) -> None:
    """Move pins to what their refs point at now. Default: every git library."""
    lock_file = _lock_of(project)
    for name in sorted(set(names) - lock_file.sources.keys()):
        if name not in (*project.names, BUILTIN):
            raise project.unknown(name)
        raise BpgenError(f"`{name}` is not a git library, so it has no pin")
    if not names:
        lock_file.forget_if_unreadable()
    _report(
        lock_file, dict(lock_file.pins), lock_file.update(names or lock_file.sources), output_format
    )


def _lock_of(project: Project) -> Lock:
    if project.lock is None:
        raise BpgenError(f"there is no {PROJECT_FILE} here or above; name its folder with -C")
    return project.lock


def _report(lock: Lock, old: Mapping[str, Pin], new: Mapping[str, Pin], output_format: str) -> None:
    names = sorted({*old, *new})
    if output_format == "json":
        commits = [{name: pin.commit for name, pin in pins.items()} for pins in (old, new)]
        rows = [{"name": n, "was": commits[0].get(n), "commit": commits[1].get(n)} for n in names]
        print_json({"libraries": rows})
        return
    for name in names:
        click.echo(f"{name}: {_describe_change(old.get(name), new.get(name))}")
    if not names:
        click.echo(f"{lock.project.file} names no git library, so there is nothing to pin.")


def _describe_change(old: Pin | None, new: Pin | None) -> str:
    if new is None:
        return "no longer used"
    now = f"{new.ref} at {new.commit[:12]}"
    if old is None:
        return f"pinned {now}"
    return f"{now}, unchanged" if old == new else f"{old.ref} at {old.commit[:12]} -> {now}"


def _list(project: Project, names: Sequence[str], output_format: str) -> None:
    reader, libraries = Reader(), [project.library(name) for name in names]
    listed = [(library, bases_of(library, project, reader)) for library in libraries]
    if output_format == "json":
        entries = [
            {
                "name": library.name,
                "source": project.source_of(library.name or ""),
                "commit": library.commit,
                "bases": [base.to_json() for base in bases],
            }
            for library, bases in listed
        ]
        print_json({"libraries": entries})
        return
    for index, (library, bases) in enumerate(listed):
        commit = f", commit {library.commit[:12]}" if library.commit else ""
        title = f"{library.name} ({project.source_of(library.name or '')}{commit})"
        if index:
            click.echo()
        click.echo(printable(title))
        _print_table((), [(base.reference, base.problem or base.description) for base in bases])


def _print_base(base: Base) -> None:
    commit = base.file.library.commit
    lines = [base.reference, base.problem or base.description]
    lines += [f"File: {base.file.label}" + (f" (commit {commit})" if commit else "")]
    if base.inherits:
        lines.append(f"Inherits: {', '.join(base.inherits)}")
    click.echo("\n".join(map(printable, filter(None, lines))) + "\n")
    rows = [
        (
            option.parameter.name,
            option.parameter.accepts,
            in_yaml(option.default.plain()) if option.default else "(required)",
            option.parameter.description,
        )
        for option in base.options
    ]
    if rows:
        _print_table(("Parameter", "Takes", "Default", "Description"), rows)
        click.echo()
    needed = ", ".join(f"{o.parameter.name}: ..." for o in base.options if o.default is None)
    usage = [f"extends: {base.reference}"]
    if needed:
        usage.append(f"with: {{{needed}}}")
    click.echo("\n  ".join(["To use it:", *map(printable, usage)]))


def _print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = table_lines(headings, rows, rich_console().width)
    if headings:
        lines[0] = click.style(lines[0], bold=True)
    click.echo("\n".join(lines), color=colour())
