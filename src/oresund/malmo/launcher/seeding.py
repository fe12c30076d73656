"""Seeds a program's own random number generators, so that runs are reproducible."""

import random
import sys

import numpy as np

from oresund.malmo.clock import SECOND
from oresund.malmo.launcher.launch import SEEDS

FIRST_START = 1_577_880_000  # noon on 1 January 2020, in seconds since 1970
DAY, DAYS = 86_400, 3_650


def seed_for(seed: int, process: int) -> int:
    """A different seed for each process, or all workers would explore alike."""
    return random.Random(f"{seed} {process}").randrange(SEEDS) if process else seed


def start_time_for(seed: int) -> int:
    """The clock's start: fixed for each seed, since programs seed and name files by the time."""
    return (FIRST_START + seed % DAYS * DAY) * SECOND


class Seeder:
    """Seeds `random` and NumPy now, and PyTorch once the program imports it."""

    def __init__(self, seed: int) -> None:
        self._torch_seed: int | None = seed
        random.seed(seed)
        np.random.seed(seed)
        # Where `default_rng()` finds its entropy when it is given no seed.
        vars(np.random.bit_generator)["randbits"] = random.Random(f"numpy {seed}").getrandbits
        self.after_import()

    def after_import(self) -> None:
        """Seed PyTorch if it has just been loaded. Call after each of the program's imports."""
        if self._torch_seed is not None and hasattr(sys.modules.get("torch"), "manual_seed"):
            seed, self._torch_seed = self._torch_seed, None
            sys.modules["torch"].manual_seed(seed)
