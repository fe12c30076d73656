from collections import defaultdict

import numpy as np
import pytest

import oresund
from oresund.game.data.block_states import block_state
from oresund.game.world.storage import set_block
from oresund.tasks.arrows import STAGES
from oresund.tasks.arrows.corridor import DISPENSERS, FIRST_LANE, HEAD
from oresund.tasks.arrows.observations import FORWARD, WAIT


def launches(env, ticks):
    """The ticks at which each row's dispenser fires, read from the arrows themselves."""
    seen = defaultdict(list)
    for _ in range(ticks):
        env.step(WAIT)
        world, arrows = (
            env.simulation.episodes.first["world"],
            env.simulation.episodes.arrays["projectiles"],
        )
        for arrow in arrows[0, : world["projectile_count"]]:
            if arrow["born"] == world["tick"] - 1 and not arrow["on_ground"]:
                seen[int(np.floor(arrow["z"]))].append(int(arrow["born"]))
    return seen


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_fires_at_its_published_phases_from_a_random_start(stage):
    env, phases, shifts = oresund.make(f"arrows:{stage}"), STAGES[stage][0], set()
    for seed in range(8):
        env.reset(seed=seed)
        seen = launches(env, 96)
        assert {z: len(ticks) for z, ticks in seen.items()} == dict.fromkeys(phases, 3)
        (shift,) = {(tick - phases[z]) % 32 for z, ticks in seen.items() for tick in ticks}
        shifts.add(shift)
    assert len(shifts) > 4


def test_random_corridors_have_up_to_four_dispensers_with_different_periods():
    env, counts = oresund.make("arrows", ticks_per_step=1), set()
    for seed in range(30):
        env.reset(seed=seed)
        periods = {z: set(np.diff(ticks)) for z, ticks in launches(env, 100).items()}
        planned = env.simulation.task_states["periods"][0]
        assert periods == {
            FIRST_LANE + lane: {period} for lane, period in enumerate(planned) if period
        }
        assert len(set.union(*periods.values())) == len(periods)
        counts.add(len(periods))
    assert counts == {2, 3, 4}


def test_breaking_a_loop_stops_its_dispenser():
    env = oresund.make("arrows:1")
    env.reset(seed=0)
    set_block(
        env.simulation.episodes.first["world"], (DISPENSERS + 4, HEAD, -314), block_state("air")
    )
    launches(env, 40)
    assert not launches(env, 100)


def test_running_blind_wins_at_most_half_of_the_random_corridors():
    assert oresund.evaluate("arrows", policy="forward").success_rate < 0.5
    assert oresund.evaluate("arrows", policy="scripted").success_rate > 0.85


def test_loitering_never_pays_and_is_cut_off_as_a_loss_after_400_ticks():
    env = oresund.make("arrows:1")
    env.reset(seed=0)
    steps = [env.step(FORWARD), *(env.step(WAIT) for _ in range(399))]
    assert max(step[1] for step in steps) < 0
    assert (steps[-2][3], steps[-1][3], steps[-1][4]["is_success"]) == (False, True, False)


def test_eight_moves_win_and_the_published_reward_has_its_factors():
    env = oresund.make("arrows:1", preset="original")
    env.reset(seed=1)
    steps = [env.step(action) for action in (FORWARD, WAIT, *[FORWARD] * 7)]
    assert [step[1] for step in steps] == [1, 0.9, 2, 3, 4 * 3, 5, 6, 7, 8 * 10]
    assert steps[-1][4]["is_success"]
