import pytest
from hypothesis import given
from hypothesis import strategies as st

from oresund.malmo.messages import (
    CHANNELS,
    Address,
    MissionEnded,
    MissionInit,
    read_control,
    read_rewards,
    write_rewards,
)
from oresund.malmo.xml_tree import MalformedError

ports = st.integers(0, 65535)
words = st.text("ab <&>\"'é")
rewards = st.dictionaries(st.integers(0, 9), st.integers(-(10**9), 10**9).map(lambda n: n / 64))


@given(words, st.integers(0, 9), st.none() | st.builds(Address, st.just("host"), ports), ports)
def test_a_mission_init_survives_the_wire(experiment, role, server, port):
    init = MissionInit(
        mission="<Mission><About/></Mission>",
        experiment=experiment,
        role=role,
        server=server,
        agent_ports={name: port // (number + 1) for number, name in enumerate(CHANNELS)},
    )
    assert read_control(init.to_xml()) == init


@given(words, rewards)
def test_an_ending_survives_the_wire(description, values):
    ended = MissionEnded(status="PLAYER_DIED", description=description, rewards=values)
    assert read_control(ended.to_xml()) == ended


def test_rewards_are_written_as_malmo_writes_them():
    assert write_rewards({2: 0.5, 0: -1.0}) == "0:-1,2:0.5"
    assert read_rewards("0:-1.0,2:5.0E-1") == {0: -1, 2: 0.5}
    assert "e" not in write_rewards({0: 1e-7, 1: 1e20})


@pytest.mark.parametrize("text", ["", "1", "0:nan", "a:1", "0.5:1", "0:1,"])
def test_a_malformed_reward_is_refused(text):
    with pytest.raises(MalformedError):
        read_rewards(text)


@pytest.mark.parametrize("text", ["<other/>", "<MissionInit/>", "<MissionEnded/>", "\0\1"])
def test_a_malformed_control_message_is_refused(text):
    with pytest.raises(MalformedError):
        read_control(text)
