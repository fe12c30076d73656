import json
import os

import numpy as np
import pytest
from experiments.support import CORRIDOR, train_tiny

from oresund.errors import OresundError
from oresund.experiments import evaluate


def test_a_run_trains_and_is_scored_with_its_options_unless_they_are_changed():
    run = train_tiny(env={"max_steps": np.int64(1), "commands": ("movesouth 1",)})
    assert run.record.env == run.evaluation().env == {"max_steps": 1, "commands": ["movesouth 1"]}
    assert set(run.episodes()["length"]) == {1}
    assert evaluate(run) == run.evaluation()
    assert evaluate(run, policy="random", episodes=9).mean_steps == 1
    unlimited = evaluate(run, policy="random", env={"max_steps": None}, episodes=9)
    assert unlimited.env == {"commands": ["movesouth 1"]}
    assert (unlimited.success_rate, unlimited.mean_steps) == (1, 2)


def test_a_baseline_on_a_task_takes_options():
    assert evaluate(CORRIDOR, policy="random", env={"max_steps": 1}, episodes=9).mean_steps == 1


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"max_step": 1}, "Did you mean 'max_steps'"),
        ({"preset": "original"}, "unknown env option 'preset'"),
        ({"ticks_per_step": 0}, "ticks_per_step must be"),
        (["max_steps"], "env must be a mapping"),
    ],
)
def test_a_bad_option_is_explained_and_creates_nothing(env, message):
    with pytest.raises(OresundError, match=message):
        train_tiny(env=env)
    assert os.listdir() == []


def test_a_stored_run_cannot_set_other_arguments_of_make_vec(folder):
    record = folder / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"env": {"threads": 1000}}))
    with pytest.raises(OresundError, match="unknown env option 'threads'"):
        evaluate(folder)
