import os
import secrets
import signal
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

# A shell's background job ignores Ctrl-C, and so would the processes that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def reference_dir():
    """Recordings of the real game and real missions, which are not ours to ship."""
    folder = os.environ.get("ORESUND_REFERENCE_DIR")
    if not folder:
        pytest.skip("needs the reference data: set ORESUND_REFERENCE_DIR")
    return Path(folder)


@pytest.fixture
def workers(monkeypatch):
    """Sweeps and reproductions run their jobs in this process, and list them here."""
    from experiments.support import InThisProcess

    from oresund.experiments.jobs import running

    here = InThisProcess()
    monkeypatch.setattr(running, "_workers", lambda *_: here)
    return here


@pytest.fixture
def offline_ray(tmp_path):
    """An environment in which Ray talks to nothing but itself, on loopback."""
    from oresund.kernels.cache import cache_folder

    home = tmp_path / "home"
    home.mkdir()
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # else it asks clouds which one this is
    return os.environ | {
        "HOME": str(home),
        "ORESUND_CACHE_DIR": str(cache_folder().parent),
        "RAY_AUTH_TOKEN": secrets.token_hex(32),  # for this test's own cluster
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # it reports even that reporting is off
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this makes its address loopback
    }
