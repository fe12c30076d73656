from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def courtyard() -> str:
    """A small mission, laid out exactly as the writer lays it out."""
    return Path(__file__).with_name("courtyard.xml").read_text(encoding="utf-8")
