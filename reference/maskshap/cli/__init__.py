"""The `maskshap` command. Exit status: 0 done, 1 a check failed, 2 bad input or usage."""

from importlib import import_module
from typing import Any

import click

from maskshap import __version__
from maskshap.checks import InputError
from maskshap.cli.process import command_process, stopped
from maskshap.report.text import printable

# Each is a module with a click command named `command`, loaded only when it is run.
COMMANDS = ("study", "release", "mask", "audit", "verify", "laws", "vectors", "lessons", "grade")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"maskshap.cli.{cmd_name}").command
        return command

    def main(self, *args: Any, **kwargs: Any) -> Any:
        with command_process():
            return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interruption:
            words, status = stopped(interruption)
            click.echo(words, err=True)
            ctx.exit(status)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except InputError as error:
            message = str(error)
        except OSError as error:
            place = f" {error.filename}" if error.filename else ""
            message = f"Cannot use{place or ' a file'}: {error.strerror or error}."
        click.echo(f"Error: {printable(message)}", err=True)
        raise SystemExit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="maskshap")
def main() -> None:
    """Do a model's Shapley explanations survive when its training table is masked?"""
