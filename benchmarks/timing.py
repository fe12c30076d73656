"""What the benchmarks share: a stopwatch, random actions and Markdown tables."""

import time
from itertools import cycle
from statistics import median

SECONDS, REPEATS = 0.5, 5


def rates(work, count=lambda: 0, seconds=SECONDS):
    """Calls of `work` a second, and how fast `count` rises meanwhile: medians, after a warm-up."""
    samples = []
    for _ in range(REPEATS + 1):
        start, before, calls = time.perf_counter(), count(), 0
        while (elapsed := time.perf_counter() - start) < seconds:
            work()
            calls += 1
        samples.append((calls / elapsed, (count() - before) / elapsed))
    return [median(column) for column in zip(*samples[1:], strict=True)]


def random_actions(space, count=997):
    """An endless cycle of random actions, sampled beforehand so that sampling is not timed."""
    space.seed(0)
    return cycle([space.sample() for _ in range(count)])


def rounded(figure):
    """Format to three significant digits, which is more than a shared machine can repeat."""
    return f"{float(f'{figure:.3g}'):,g}" if figure < 1000 else f"{float(f'{figure:.3g}'):,.0f}"


def row(*cells):
    texts = (cell if isinstance(cell, str) else rounded(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def heading(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")
