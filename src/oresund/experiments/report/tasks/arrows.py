"""The arrow corridor: the win rate in disjoint blocks of episodes."""

from collections.abc import Iterator, Sequence
from functools import partial

from oresund.experiments.report.charts import Chart
from oresund.experiments.report.groups import Group
from oresund.experiments.report.learning import Plot, draw, fixed_bins

PUBLISHED_BLOCK = 50  # episodes

WIN_RATE = Plot(
    "win-rate-by-block",
    "Win rate by block of episodes",
    f"Each point counts its own block alone: {PUBLISHED_BLOCK} episodes, or a multiple of that in "
    "a long run. The published points were running means from the first episode.",
    "success",
    by="episode",
    is_rate=True,
    is_zoomed=True,
    bins=partial(fixed_bins, unit=PUBLISHED_BLOCK),
)


def training_charts(groups: Sequence[Group]) -> Iterator[Chart]:
    stored = (member.evaluation for group in groups for member in group.members)
    published = {
        f"published for {result.task}": result.published_success_rate
        for result in stored
        if result and result.published_success_rate is not None
    }
    # Several reference lines could not be told apart. The scoreboards have them all.
    yield from draw(WIN_RATE, groups, published if len(published) == 1 else None)
