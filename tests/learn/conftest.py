from collections.abc import Iterator

import pytest
import torch
from gymnasium.vector import AutoresetMode


@pytest.fixture(autouse=True)
def _one_thread() -> Iterator[None]:
    """These networks are tiny, and PyTorch's threads crawl on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(params=[AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP], ids=["next", "same"])
def mode(request: pytest.FixtureRequest) -> AutoresetMode:
    return AutoresetMode(request.param)


@pytest.fixture(params=["ppo", "dqn"])
def name(request: pytest.FixtureRequest) -> str:
    return str(request.param)
