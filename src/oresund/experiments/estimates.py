"""A mean over seeds, and how far it can be trusted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Self

from oresund.experiments.scoring import CONFIDENCE, wilson_interval


@dataclass(frozen=True)
class Estimate:
    """The mean of one value from each seed, with a 95% interval."""

    values: tuple[float, ...]
    low: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        """With Student's interval, which for one value is everything."""
        from scipy.stats import t  # type: ignore[import-untyped]

        numbers = tuple(map(float, values))
        count, half = len(numbers), math.inf
        if count > 1:
            half = float(t.ppf((1 + CONFIDENCE) / 2, count - 1)) * stdev(numbers) / math.sqrt(count)
        return cls(numbers, fmean(numbers) - half, fmean(numbers) + half)

    @classmethod
    def of_rates(cls, rates: Iterable[float], episodes: int) -> Self:
        """Never narrower than Wilson's interval: seeds that all win 100% prove no more than one."""
        seeds = cls.of(rates)
        low, high = wilson_interval(round(seeds.mean * episodes), episodes)
        if len(seeds.values) > 1:
            low, high = max(min(low, seeds.low), 0), min(max(high, seeds.high), 1)
        return cls(seeds.values, low, high)

    @property
    def mean(self) -> float:
        return fmean(self.values)
