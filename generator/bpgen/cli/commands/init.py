import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import get_args

import click

from bpgen import catalog, pipeline, scaffold
from bpgen.blueprint import Orchestrator
from bpgen.blueprint.workload import WorkloadType
from bpgen.cli.frames import print_diagnostics
from bpgen.diagnostics import BlueprintError, BpgenError, Diagnostic
from bpgen.scaffold.interview import PROMPTS, open_questions

# "" leaves the key out, which means false.
_YES_OR_NO = {"y": "true", "yes": "true", "true": "true", "n": "", "no": "", "false": ""}


def _one_of(words: object) -> click.Choice[str]:
    return click.Choice(get_args(words), case_sensitive=False)


def _completer(words: Callable[[], Iterable[str]]) -> Callable[[object, object, str], list[str]]:
    return lambda _context, _option, typed: sorted({w for w in words() if w.startswith(typed)})


def _zones() -> Iterable[str]:
    return (zone for machine in catalog.machines().values() for zone in machine.zones)


@click.command("init")
@click.argument("path", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--name", help="Prefixes every cloud name.")
@click.option("--project", help="The Google Cloud project's ID.")
@click.option("--zone", shell_complete=_completer(_zones), help="Such as us-central1-b.")
@click.option("--workload", type=_one_of(WorkloadType), help="What the cluster is for.")
@click.option("--model-size", metavar="SIZE", help="The model's parameter count, such as 70B.")
@click.option("--architecture", type=click.Choice(["dense", "moe"]), help="Default: dense.")
@click.option("--accelerators", metavar="N", help="Default: the fewest that hold the model.")
@click.option("--duration", help="Such as 3d. Default: open-ended.")
@click.option("--interruptible", is_flag=True, help="The run survives losing nodes.")
@click.option(
    "--orchestrator", type=_one_of(Orchestrator), help="Default: chosen for the workload."
)
@click.option("--machine", shell_complete=_completer(catalog.machines), help="A machine type.")
@click.option("--nodes", metavar="N", help="The size of the pool.")
@click.option("--topology", metavar="SHAPE", help="A TPU slice, such as 4x4.")
@click.option("--capacity", type=_one_of(catalog.CapacityType), help="How machines are bought.")
def command(path: Path | None, **flags: str | bool | None) -> None:
    """Start a blueprint at PATH (default: NAME.yaml), asking for what the flags leave out."""
    if path and path.suffix.lower() not in (".yaml", ".yml"):
        raise click.BadParameter("it must end in .yaml or .yml", param_hint="PATH")
    answers = {k: "true" if v is True else v.strip() for k, v in flags.items() if v}
    _refuse_existing(path)
    for key in open_questions(answers):
        _ask(key, answers)
        if key == "name":
            _refuse_existing(path or Path(f"{answers['name']}.yaml"))

    if errors := scaffold.find_errors(answers):
        lines = [f"{_flag(key)}: {_describe(e)}" if key else _describe(e) for key, e in errors]
        raise BpgenError("\n".join([*lines, "Nothing was written."]))
    path = path or Path(f"{answers['name'].lower()}.yaml")
    _refuse_existing(path)
    scaffold.create(path, answers)
    _report(path)


def _refuse_existing(path: Path | None) -> None:
    if path and path.exists():
        raise BpgenError(f"{path} already exists; give another name or path")


def _ask(key: str, answers: dict[str, str]) -> None:
    """Repeats the question until this answer causes no error."""
    text, default = PROMPTS[key]
    while True:
        try:
            answer = click.prompt(text, default, show_default=bool(default), err=True).strip()
        except click.Abort:
            if sys.stdin.isatty():
                raise
            click.echo(err=True)
            raise click.UsageError(
                f"there is no input to read an answer from; pass {_flag(key)}"
            ) from None
        if key == "interruptible":
            answer = _YES_OR_NO.get(answer.lower(), answer)
        if not answer and default is not None:
            answers.pop(key, None)
            return
        answers[key] = answer
        errors = [error for error_key, error in scaffold.find_errors(answers) if error_key == key]
        if not errors:
            return
        click.secho(f"  {_describe(errors[0])}", fg="red", err=True)


def _flag(key: str) -> str:
    return f"--{key}".replace("_", "-")


def _describe(error: Diagnostic) -> str:
    return f"{error.message}. Fix: {error.fix}"


def _report(path: Path) -> None:
    """Checks the file again in its final folder, where a policy may apply."""
    checked = pipeline.check(path)
    if checked.deployment is None:
        click.echo(f"Wrote {path}, but it has errors to fix before it renders.")
        raise BlueprintError(*checked.diagnostics)
    print_diagnostics(checked.diagnostics, err=True)
    pool, file = checked.deployment.pools[0], shlex.quote(str(path))
    click.echo(
        f"Wrote {path} ({checked.deployment.orchestrator}: "
        f"{pool.max_nodes} x {pool.machine.name}, {pool.capacity.type})\n"
        f"Next: bpgen explain {file}, then bpgen render {file}"
    )
