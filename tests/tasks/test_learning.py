"""Each task's own learner and settings learn it. `benchmarks/defaults.py` has the full runs."""

import pytest

import oresund


@pytest.mark.parametrize(
    ("task", "steps", "least"),
    [
        ("pacman:empty", 400_000, 0.9),
        ("arena:1", 500_000, 0.9),
        ("stealth:simple", 900_000, 0.6),
        ("arrows:2", 500_000, 0.97),
        ("carts:1", 1_000_000, 0.9),
    ],
)
def test_a_short_run_learns(task, steps, least, tmp_path):
    run = oresund.train(task, steps=steps, out=tmp_path, report=False)
    assert run.evaluation().success_rate >= least


@pytest.mark.parametrize(
    ("task", "preset"),
    [
        ("pacman", "original-tabular"),
        ("arena", "original"),
        ("stealth", "original"),
        ("stealth", "original-baseline"),
        ("arrows:1", "original"),
        ("carts", "original"),
    ],
)
def test_the_published_learners_run(task, preset, tmp_path):
    run = oresund.train(task, preset=preset, steps=700, out=tmp_path, report=False)
    assert len(run.episodes()["return"]) > 0
