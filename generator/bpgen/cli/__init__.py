"""The `bpgen` command. Each module in commands/ is one subcommand, loaded when it is called."""

import importlib
import pkgutil
from pathlib import Path
from typing import Any

import click

from bpgen.diagnostics import BlueprintError, BpgenError
from bpgen.wording import printable, printable_lines


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent / "commands")])]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.commands.{cmd_name}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] == "render" and not ctx.resilient_parsing:
            from bpgen import cdk

            cdk.warm_up()  # start CDKTF now, so that it loads during the command's own imports
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BlueprintError as error:
            from bpgen.cli.frames import print_diagnostics

            print_diagnostics(error.diagnostics, err=True)
            ctx.exit(1)
        except BpgenError as error:
            raise click.ClickException(printable_lines(str(error))) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"{error.filename or 'I/O'}: {error.strerror}"
            raise click.ClickException(printable(message)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bpgen", prog_name="bpgen")
def main() -> None:
    """Turn a short YAML blueprint into Terraform for a Google Cloud GPU or TPU cluster."""
