"""Making a program's own randomness repeat."""

import random
import sys

import numpy as np

from oresund.malmo.clock import SECOND
from oresund.malmo.launcher.launch import SEEDS

FIRST_MORNING = 1_577_880_000  # noon on 1 January 2020, in seconds since 1970
DAY, DAYS = 86_400, 3_650


def seed_for(seed: int, process: int) -> int:
    """Workers that all drew the same numbers would all explore alike."""
    return random.Random(f"{seed} {process}").randrange(SEEDS) if process else seed


def start_time_for(seed: int) -> int:
    """Programs seed from the time, and name files by it: so it is fixed, but differs by seed."""
    return (FIRST_MORNING + seed % DAYS * DAY) * SECOND


class Seeder:
    """Seeds `random` and NumPy now, and PyTorch if the program comes to import it."""

    def __init__(self, seed: int) -> None:
        self._torch_seed: int | None = seed
        random.seed(seed)
        np.random.seed(seed)
        # Where `default_rng()` finds its entropy when it is given no seed.
        vars(np.random.bit_generator)["randbits"] = random.Random(f"numpy {seed}").getrandbits
        self.hear_import()

    def hear_import(self) -> None:
        """Call this after each import of the program's."""
        if self._torch_seed is not None and hasattr(sys.modules.get("torch"), "manual_seed"):
            seed, self._torch_seed = self._torch_seed, None
            sys.modules["torch"].manual_seed(seed)
