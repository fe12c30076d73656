"""Arguments that several commands share, and the answer to a mistyped command or option."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from oresund.errors import unknown_name

TASK_HELP = "A task, such as pacman or pacman:map2; or a .xml or .py file."
TaskArgument = Annotated[str, typer.Argument(metavar="TASK", help=TASK_HELP)]
PresetOption = Annotated[
    str, typer.Option(metavar="NAME", help="'original' is the task as it was published.")
]
LearnerOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Unless given, the task's own.")
]
StepsOption = Annotated[
    str | None, typer.Option(metavar="N", help="Steps to train for, such as 500000 or 2e6.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a setting. It can be repeated."),
]
EnvOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUE", help="An env option, such as ticks_per_step=2. It can be repeated."
    ),
]
BaselineOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="A baseline, such as random or scripted.")
]
RunPresetOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The task's preset. A run has its own.")
]
MinecraftOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="HOST:PORT",
        help="Play in a real game. For several, repeat it or give a range of ports.",
    ),
]
CameraOption = Annotated[str, typer.Option(metavar="NAME", help="first, follow or map.")]
SizeOption = Annotated[str, typer.Option(metavar="WxH", help="The picture's size, in pixels.")]


class _ListsOptions:
    """Answers an unknown option with the valid ones."""

    def parse_args(self, ctx: Any, args: list[str]) -> Any:
        try:
            return super().parse_args(ctx, args)  # type: ignore[misc]  # a mixin
        except typer.TyperException as error:
            # Typer does not export its error for an unknown option, which alone has these fields.
            details = vars(error)
            if "possibilities" in details:
                names = [name for option in ctx.command.get_params(ctx) for name in option.opts]
                valid = [name for name in names if name.startswith("--")]
                ctx.fail(unknown_name("option", details["option_name"], valid))
            raise


class Command(_ListsOptions, TyperCommand):
    """A subcommand."""


class Group(_ListsOptions, TyperGroup):
    """The top-level command, which also answers an unknown subcommand with the valid ones."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands:
            ctx.fail(unknown_name("command", args[0], self.commands))
        return super().resolve_command(ctx, args)
