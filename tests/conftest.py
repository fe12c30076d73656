import os
from pathlib import Path

# Before Numba loads: a wild index must fail a test rather than read a neighbour's memory.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],  # the first example may compile kernels
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_dir():
    """Recordings of the real game and real missions, which are not ours to ship."""
    folder = os.environ.get("ORESUND_REFERENCE_DIR")
    if not folder:
        pytest.skip("needs the reference data: set ORESUND_REFERENCE_DIR")
    return Path(folder)
