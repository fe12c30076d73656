import pytest

from oresund.experiments.report import charts, scores, videos


@pytest.fixture(autouse=True)
def _in_a_hurry(monkeypatch):
    monkeypatch.setattr(scores, "BASELINE_SECONDS", 0)
    monkeypatch.setattr(videos, "SIZE", (160, 90))
    monkeypatch.setitem(charts.STYLE, "savefig.dpi", 40)
