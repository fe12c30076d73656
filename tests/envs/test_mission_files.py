from itertools import product

import numpy as np
import pytest
from gymnasium.spaces import Box
from gymnasium.utils.env_checker import check_env
from saving import saved_xml, write_save
from scenario import ABSOLUTE, CONTINUOUS, DISCRETE, block, mission_xml, mob

import oresund
from oresund import OresundError
from oresund.envs import check_mission, export_episode
from oresund.envs.making import MissionNote
from oresund.game.world.storage import block_at
from oresund.mission import write_mission
from oresund.sim.simulation import Simulation
from oresund.tasks import FAMILIES, find_task

pytestmark = pytest.mark.filterwarnings("ignore::oresund.envs.making.MissionNote")

QUITS = """<AgentQuitFromTouchingBlockType>
  <Block type="lava"/><Block type="wool gold_block"/></AgentQuitFromTouchingBlockType>"""
TRAP = '<RewardForTouchingBlockType><Block type="wool" reward="-5"/></RewardForTouchingBlockType>'


@pytest.fixture
def saved(tmp_path):
    def save(*args, **options):
        (tmp_path / "mine.xml").write_text(mission_xml(*args, **options))
        return tmp_path / "mine.xml"

    return save


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
@pytest.mark.parametrize("handlers", [CONTINUOUS, DISCRETE, ABSOLUTE, CONTINUOUS + DISCRETE])
def test_gymnasiums_checker_passes(saved, handlers):
    check_env(oresund.make(saved(mob(5, 5), handlers)))


def test_continuous_movement_is_a_box_with_attack_only_if_there_is_something_to_hit(saved):
    env = oresund.make(saved(handlers=CONTINUOUS))
    assert env.action_space == Box(-1, 1, (6,))
    assert env.metadata["commands"] == ("move", "strafe", "pitch", "turn", "jump", "crouch")
    env.reset()
    assert env.step([0, 0, 0, 0.5, 1, -1])[0][[1, 3]] == pytest.approx([4.42, 4.5])
    assert "attack" in oresund.make(saved(mob(5, 5), CONTINUOUS)).metadata["commands"]


@pytest.mark.parametrize("bad", [1.01, np.nan, np.inf])
def test_a_continuous_action_out_of_range_is_refused(saved, bad):
    env = oresund.make(saved(handlers=CONTINUOUS))
    env.reset()
    with pytest.raises(OresundError, match="is not in Box"):
        env.step([bad, 0, 0, 0, 0, 0])


def test_where_commands_cost_a_step_is_one_command(saved):
    env = oresund.make(saved(handlers=CONTINUOUS + "<RewardForSendingCommand/>"))
    env.reset()
    assert env.metadata["commands"][0][:3] == ("move 1", "move 0", "move -1")
    assert env.step(0)[1] == -1


@pytest.mark.parametrize(
    ("name", "success"), [("gold_block", True), ("wool", False), ("lava", False)]
)
def test_success_is_a_goal_reached_at_no_penalty(saved, name, success):
    env = oresund.make(
        saved(block(0, 3, 2, name), DISCRETE + TRAP + QUITS), commands=["move 1; move 1"]
    )
    env.reset()
    assert env.step(0)[2:] == (True, False, {"is_success": success})


def test_the_user_hears_of_what_is_left_out(saved):
    with pytest.warns(MissionNote) as notes:
        oresund.make(saved(mob(3, 3, "Vex"), DISCRETE + "<ChatCommands/>"))
    text = " ".join(str(note.message) for note in notes)
    assert all(part in text for part in ("Vex", "ChatCommands", "no time limit", "attack, jumpuse"))


def test_an_agent_that_cannot_move_is_refused(saved):
    with pytest.raises(OresundError, match=r"mine\.xml:\d+: <AgentSection>.*no way to move"):
        check_mission(saved(handlers=""))


def opening(task):
    """The entities, blocks and patrols that an episode starts with."""
    simulation = Simulation(task.compiled, task.spec, 1)
    simulation.seed(np.array([0]), np.array([7]))
    simulation.restart(np.array([True]))
    arrays, world = simulation.episodes.arrays, simulation.episodes.first["world"]
    entities = [
        *arrays["living"][0, : world["living_count"]],
        *arrays["items"][0, : world["item_count"]],
    ]
    blocks = [block_at(world, *cell) for cell in product(range(-1, 22), range(1, 6), range(-1, 22))]
    places = [
        (each["kind"], each["x"], each["y"], each["z"], each["yaw"] % 360) for each in entities
    ]
    return places, blocks, arrays["ai_states"][0, : world["living_count"]]["patrol"].tobytes()


@pytest.mark.parametrize("name", ["pacman", "pacman:empty", "arena", "stealth"])
def test_an_exported_episode_starts_as_the_task_does(name, tmp_path):
    (tmp_path / "out.xml").write_text(write_mission(export_episode(name, seed=7)))
    assert opening(find_task(tmp_path / "out.xml")) == opening(find_task(name))


@pytest.mark.parametrize("name", FAMILIES)
def test_every_export_runs_and_can_leave_our_extensions_out(name, tmp_path):
    mission = export_episode(name)
    assert ("Patrol" in write_mission(mission)) == (name == "stealth")
    (tmp_path / "plain.xml").write_text(write_mission(mission, extensions=False))
    assert "oresund" not in (tmp_path / "plain.xml").read_text()
    env = oresund.make(tmp_path / "plain.xml")
    assert env.reset()[0] in env.observation_space


def test_an_export_says_what_xml_cannot_hold():
    with pytest.warns(MissionNote, match="delays of the repeaters"):
        export_episode("arrows")


def test_an_agent_with_a_tool_can_dig_and_sees_what_it_gets(saved):
    handlers = DISCRETE + "<ObservationFromHotBar/>"
    env = oresund.make(saved(block(0, 5, 2, "coal_ore"), handlers, inventory={0: "iron_pickaxe"}))
    env.reset()
    seen = env.step(env.metadata["commands"][0].index("attack 1"))[0]
    assert dict(zip(env.metadata["observation_names"], seen, strict=True))["Hotbar.coal"] == 1


@pytest.mark.filterwarnings("error")
def test_a_note_that_an_option_answers_is_not_given(tmp_path):
    path = tmp_path / "endless.xml"
    path.write_text(mission_xml(inventory={0: "diamond"}))
    with pytest.warns(UserWarning, match="no action sends|no time limit") as notes:
        oresund.make(path)
    assert len(notes) == 2
    oresund.make(path, commands=["move 1"], max_steps=9)


def test_check_names_what_is_far_out_in_a_save(tmp_path):
    write_save(tmp_path / "yard", {(900, 4, 0): "piston"})
    (tmp_path / "yard.xml").write_text(saved_xml("yard"))
    assert any("piston" in note for note in check_mission(tmp_path / "yard.xml"))


def test_a_chat_pattern_that_a_program_could_not_use_does_not_stop_an_env(saved):
    match = '<ChatMatch description="" regex="(?!no).*" reward="1"/>'
    handler = "RewardForSendingMatchingChatMessage"
    notes = check_mission(saved("", f"{CONTINUOUS}<{handler}>{match}</{handler}>"))
    assert any(note.startswith("a Malmo program cannot play this") for note in notes)
