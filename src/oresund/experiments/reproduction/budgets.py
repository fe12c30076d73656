"""Saying what a reproduction cuts. It is read off the jobs, so that no cut can go unsaid."""

from collections.abc import Iterable

from oresund.experiments.report.groups import flatten, split
from oresund.experiments.reproduction.arms import Arm, Size
from oresund.experiments.reproduction.findings import Table
from oresund.experiments.scoring import DEFAULT_EPISODES


def cuts_of(arm: Arm, size: Size) -> str:
    """How its training differs from the uncut one's. Empty if it does not."""
    if arm.policy:
        return ""
    whole, own = (
        dict(flatten(arm.recipe(each).settings.to_mapping())) for each in (Size.UNCUT, size)
    )
    changed = (name for name in whole if whole[name] != own[name])
    return "; ".join(f"{name} {_tidy(own[name])} for {_tidy(whole[name])}" for name in changed)


def cut_tables(arms: Iterable[Arm], size: Size) -> list[Table]:
    """One table, or none if nothing is cut."""
    trained = [arm for arm in arms if not arm.policy]
    rows = [
        (", ".join(dict.fromkeys(arm.task.partition(":")[2] for arm in alike)), *key)
        for key, alike in split(trained, lambda arm: _described(arm, size)).items()
        if key[1]
    ]
    caption = "Each setting that was changed to save time, and the value that it stands in for."
    return [Table("Budgets cut", caption, ("Variants", "Agent", "Cut"), rows)] if rows else []


def _described(arm: Arm, size: Size) -> tuple[str, str]:
    agent = f"{arm.preset.partition('-')[0]}, {arm.recipe(size).learner}"
    if not (jobs := arm.jobs(size)):
        return agent, "a longer run is left out"
    episodes = jobs[0].work.trial.episodes
    fewer = f"evaluation episodes {episodes:,} for {DEFAULT_EPISODES:,}"
    cuts = cuts_of(arm, size), fewer if episodes < DEFAULT_EPISODES else ""
    return agent, "; ".join(filter(None, cuts))


def _tidy(value: str) -> str:
    return f"{int(value):,}" if value.isdigit() else value
