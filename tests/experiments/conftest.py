import pytest
from experiments.support import copy_stored


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def folder(tmp_path):
    """A finished run that the test is free to damage."""
    return copy_stored(tmp_path / "run")
