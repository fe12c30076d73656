"""Which worlds a training run or an evaluation sees.

World seeds, which lie below 2**63, are dealt out in blocks that never overlap:

    0                                    2**62                                  2**63
    | training seed 0 | seed 1 | ...     | evaluation seed 0 | seed 1 | ...     |

A stored run's scores can be repeated only while these numbers stay as they are.
"""

from numbers import Integral

from oresund.errors import LONGEST_NAME_SHOWN, OresundError

LARGEST_SEED = 2**32 - 1
BLOCK_SIZE = 2**30
FIRST_EVALUATION_WORLD = (LARGEST_SEED + 1) * BLOCK_SIZE


def first_training_world(seed: int, num_envs: int) -> int:
    """The seed of env 0 in a training run. Env i has this plus i."""
    return _block_start(seed, "num_envs", num_envs)


def first_evaluation_world(seed: int, episodes: int) -> int:
    """The seed of episode 0 in an evaluation. Episode i has this plus i."""
    return FIRST_EVALUATION_WORLD + _block_start(seed, "episodes", episodes)


def _block_start(seed: int, counted: str, count: int) -> int:
    _require_whole("seed", seed, 0, LARGEST_SEED)
    _require_whole(counted, count, 1, BLOCK_SIZE)
    return int(seed) * BLOCK_SIZE


def _require_whole(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise OresundError(
            f"{name} must be a whole number from {low} to {high:,}; "
            f"got {value!r:.{LONGEST_NAME_SHOWN}}."
        )
