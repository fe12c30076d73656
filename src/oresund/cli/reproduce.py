"""`oresund reproduce`"""

from pathlib import Path
from typing import Annotated

import typer

from oresund.cli.jobs import RayOption, WorkersOption, counting_jobs
from oresund.cli.output import say, warn
from oresund.errors import OresundError


def reproduce(
    tasks: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TASK]...", help="Such as pacman. Unless given, all five."),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Two seeds and a tenth of the steps: under ten minutes.")
    ] = False,
    uncut: Annotated[bool, typer.Option("--uncut", help="Cut no budget: many hours.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Unless given, one under reproductions/.")
    ] = None,
    workers: WorkersOption = None,
    ray: RayOption = None,
) -> None:
    """Rerun the published experiments, and say which conclusions hold."""
    from oresund.experiments import reproduction

    if quick and uncut:
        raise OresundError("choose one of --quick and --uncut.")
    size = "quick" if quick else "uncut" if uncut else "full"
    with counting_jobs() as counter:
        outcome = reproduction.reproduce(
            *tasks or (), size=size, out=out, workers=workers, ray=ray, on_result=counter
        )
        warn(counter.summary())
        for study in outcome.studies:
            say(f"\n{study.title}")
            for claim in study.claims:
                say(f"  {claim.verdict.value:<13}  {claim.statement}")
        say(f"\nThe report is {outcome.page}, and as Markdown {outcome.markdown}")
