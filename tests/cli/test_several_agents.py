import pytest
from scenario import DISCRETE, agent_xml, mission_xml

pytestmark = pytest.mark.filterwarnings("ignore::oresund.envs.making.MissionNote")


@pytest.mark.parametrize(
    "command",
    [
        "train",
        "eval --policy random",
        "sweep --vary learner=ppo,dqn",
        "watch --out pair.mp4",
        "play",
    ],
)
def test_a_command_for_one_agent_refuses_several(oresund, tmp_path, command):
    others = agent_xml("Bo", DISCRETE, (3.5, 4, 0.5))
    (tmp_path / "pair.xml").write_text(mission_xml("", DISCRETE, others=others))
    result = oresund(*command.split(), "pair.xml")
    assert result.status
    assert "has 2 agents" in " ".join(result.err.split())
    assert [each.name for each in tmp_path.iterdir()] == ["pair.xml"]
