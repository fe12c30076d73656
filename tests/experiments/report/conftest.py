import pytest

from oresund.experiments.report import charts, scores, videos


@pytest.fixture(autouse=True)
def _quick_reports(monkeypatch):
    monkeypatch.setattr(scores, "BASELINE_SECONDS", 0)
    monkeypatch.setattr(videos, "SIZE", (160, 90))
    monkeypatch.setitem(charts.STYLE, "savefig.dpi", 40)
