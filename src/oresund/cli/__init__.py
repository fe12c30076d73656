"""The `oresund` command. Each subcommand is a module that parses, calls the library and prints.

A subcommand imports the library inside its function, so that `--help` answers at once.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from oresund.cli import (
    check,
    evaluate,
    export,
    play,
    report,
    reproduce,
    run,
    serve,
    sweep,
    tasks,
    train,
    watch,
)
from oresund.cli.output import describe, plain_warnings, warn
from oresund.cli.parsing import Command, Group
from oresund.errors import OresundError

OUT_OF_MEMORY = (
    "there is not enough memory. Ask for fewer envs, a smaller batch or smaller observations, "
    "or raise this process's memory limit."
)
COMMANDS: dict[str, Callable[..., None]] = {
    "tasks": tasks.tasks,
    "train": train.train,
    "eval": evaluate.evaluate,
    "report": report.report,
    "sweep": sweep.sweep,
    "reproduce": reproduce.reproduce,
    "watch": watch.watch,
    "play": play.play,
    "check": check.check,
    "export": export.export,
    "run": run.run,
    "serve": serve.serve,
}

app = typer.Typer(
    cls=Group,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["--help", "-h"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help takes longer to import than all the rest
)
for _name, _function in COMMANDS.items():
    _settings = {"allow_interspersed_args": _name != "run"}  # its script has options of its own
    app.command(_name, cls=Command, context_settings=_settings)(_function)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"oresund {version('oresund')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """Reinforcement learning in Minecraft, without Minecraft.

    Start with: oresund train pacman
    """


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line and exit. Errors that a user can fix get no traceback."""
    try:
        with plain_warnings():
            app(arguments, prog_name="oresund")
    except (OresundError, OSError) as error:
        warn(f"Error: {describe(error)}")
        sys.exit(1)
    except MemoryError:
        warn(f"Error: {OUT_OF_MEMORY}")
        sys.exit(1)
