"""The slowly changing copy of the network that DQN bootstraps from."""

import copy

from oresund.learn.network import Network
from oresund.learn.settings import DQNSettings
from oresund.learn.state import Stateful


class Target(Stateful):
    """Follows `source` on a schedule that depends only on the run's counts."""

    SAVED = ("network", "_refreshes")

    def __init__(self, source: Network, settings: DQNSettings) -> None:
        self.network = copy.deepcopy(source).requires_grad_(False)
        self._source = source
        self._settings = settings
        self._refreshes = 0

    def refresh_if_due(self, steps: int, episodes: int) -> None:
        settings = self._settings
        count = steps if settings.target_refresh == "steps" else episodes
        periods = count // settings.target_period
        due, self._refreshes = periods - self._refreshes, periods
        if due > 0:  # it is negative after restoring a run that had a shorter period
            self.mix_in(1 - (1 - settings.target_mix) ** due)  # a batch of envs can pass several

    def mix_in(self, share: float) -> None:
        """Buffers, such as batch statistics, are copied whatever the share."""
        for own, source in zip(self.network.parameters(), self._source.parameters(), strict=True):
            own.lerp_(source.detach(), share)
        for buffer, latest in zip(self.network.buffers(), self._source.buffers(), strict=True):
            buffer.copy_(latest)
