"""The plots that each task's write-up has."""

from collections.abc import Callable, Iterator, Sequence

from oresund.experiments.report.agents import Agent
from oresund.experiments.report.charts import Chart
from oresund.experiments.report.groups import Group
from oresund.experiments.report.tasks import arena, arrows, carts, pacman, stealth

# By task family: charts of all its groups' training episodes.
TRAINING_CHARTS: dict[str | None, Callable[[Sequence[Group]], Iterator[Chart]]] = {
    "pacman": pacman.training_charts,
    "arena": arena.training_charts,
    "stealth": stealth.training_charts,
    "arrows": arrows.training_charts,
    "carts": carts.training_charts,
}
# By task family: charts of one trained policy.
POLICY_CHARTS: dict[str | None, Callable[[Agent], Iterator[Chart]]] = {
    "pacman": pacman.policy_charts,
    "arena": arena.policy_charts,
    "stealth": stealth.policy_charts,
    "carts": carts.policy_charts,
}
