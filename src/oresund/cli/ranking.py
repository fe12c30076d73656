"""The table that a sweep ends with."""

import shlex

from oresund.cli.output import UNKNOWN, number, print_table, say, warn
from oresund.experiments.sweeps import Entry, Ranking
from oresund.experiments.sweeps.ranking import RANKING_FILE, RETURN, SUCCESS, as_text

MAX_ROWS = 30


def print_ranking(ranking: Ranking) -> None:
    """Print the best points, and where to find the rest."""
    other = RETURN if ranking.metric == SUCCESS else SUCCESS
    header = ["rank", *ranking[0].point, ranking.metric, "95% interval", other, "seeds", "cpu s"]
    rows = [[str(rank), *_cells(each, other)] for rank, each in enumerate(ranking.entries, 1)]
    print_table([header, *rows[:MAX_ROWS]])
    for error in dict.fromkeys(each.refusal for each in ranking.entries if each.refusal):
        warn(f"A point was refused: {error}")
    say(f"\nThe whole table is {ranking.folder / RANKING_FILE}")
    if ranking[0].runs and len(ranking) > 1:
        best = shlex.quote(str(ranking[0].runs[0].folder))
        say(f"The winner was picked on these episodes. For others: oresund eval {best} --seed 1")


def _cells(entry: Entry, other: str) -> list[str]:
    styles, score = {SUCCESS: ".1%"}, entry.score
    style, interval = styles.get(entry.metric, ",.2f"), UNKNOWN
    if score and score.low > float("-inf"):
        interval = f"{score.low:{style}} to {score.high:{style}}"
    return [
        *map(as_text, entry.point.values()),
        number(score.mean if score else None, style),
        interval,
        number(entry.mean(other), styles.get(other, ",.2f")),
        f"{len(entry.runs)}" + (f" ({len(entry.errors)} failed)" if entry.errors else ""),
        number(entry.processor_seconds, ",.1f"),
    ]
