import gc

import pytest
from malmo.support import STEPPER, VIDEO, WALKER, mission, mission_xml, seen, started, wait_ticks

import MalmoPython as Malmo
from oresund.malmo import backend
from oresund.malmo.messages import read_control

Code = Malmo.MissionErrorCode
PAIR = (10000, 10001)


def refusal(*arguments, **options):
    with pytest.raises(Malmo.MissionException) as caught:
        started(*arguments, **options)
    return caught.value.details


def test_a_mission_from_start_to_end():
    host = Malmo.AgentHost()
    host.startMission(mission(ticks=10), Malmo.MissionRecordSpec())
    first = host.getWorldState()
    assert (first.has_mission_begun, first.is_mission_running) == (True, True)
    assert "<Summary>Test</Summary>" in read_control(first.mission_control_messages[0].text).mission
    host.sendCommand("move 1")
    wait_ticks(6)
    middle = host.getWorldState()
    assert (middle.number_of_observations_since_last_state, len(middle.observations)) == (6, 1)
    assert seen(middle)["ZPos"] > seen(first)["ZPos"] == 0.5
    elapsed = middle.observations[0].timestamp - first.observations[0].timestamp
    assert elapsed.total_seconds() == 0.3
    wait_ticks(100)
    host.sendCommand("move 0")
    last = host.getWorldState()
    assert (last.has_mission_begun, last.is_mission_running) == (True, False)
    assert last.number_of_observations_since_last_state == 3  # the tick that quits sends none
    assert read_control(last.mission_control_messages[0].text).description == "time"
    assert "commands connection is not open" in last.errors[0].text


def test_an_observation_and_a_frame_follow_even_a_command_that_ends_the_mission():
    host = started(mission(STEPPER + VIDEO))
    host.getWorldState()
    host.sendCommand("quit")
    wait_ticks(1)
    state = host.getWorldState()
    assert (state.is_mission_running, seen(state)["ZPos"], len(state.video_frames)) == (
        False,
        0.5,
        1,
    )


def test_ms_per_tick_is_honoured():
    host = started(mission(ticks=100, ms_per_tick=10))
    host.getWorldState()
    wait_ticks(2)
    assert host.getWorldState().number_of_observations_since_last_state == 10


@pytest.mark.parametrize(
    ("policy", "values"),
    [("SUM_REWARDS", [-3]), ("LATEST_REWARD_ONLY", [-2]), ("KEEP_ALL_REWARDS", [-1, -2])],
)
def test_reward_policies(policy, values):
    host = started(mission(STEPPER))
    host.setRewardsPolicy(Malmo.RewardsPolicy[policy])
    for commands in ("move 1", "move 1\nmove 1"):
        host.sendCommand(commands)
        wait_ticks(2)
    state = host.getWorldState()
    assert [reward.getValue() for reward in state.rewards] == values
    assert state.number_of_rewards_since_last_state == 2
    assert not state.rewards[0].hasValueOnDimension(1)


def test_keeping_every_observation_and_frame():
    host = Malmo.AgentHost()
    host.setObservationsPolicy(Malmo.ObservationsPolicy.KEEP_ALL_OBSERVATIONS)
    host.setVideoPolicy(Malmo.VideoPolicy.KEEP_ALL_FRAMES)
    started(mission(STEPPER + VIDEO), host=host)
    for _ in range(3):
        host.sendCommand("move 1")
        wait_ticks(1)
    state = host.getWorldState()
    assert [frame.zPos for frame in state.video_frames] == [0.5, 1.5, 2.5, 3.5]
    assert len({each.text for each in state.observations}) == 4


def test_a_peek_takes_nothing_and_does_not_change():
    host = started(mission(STEPPER))
    peeked = host.peekWorldState()
    host.sendCommand("move 1")
    wait_ticks(1)
    taken = host.getWorldState()
    assert (seen(peeked)["ZPos"], seen(taken)["ZPos"]) == (0.5, 1.5)
    assert taken.number_of_observations_since_last_state == 2


@pytest.mark.parametrize(
    ("poll", "counts"), [("getWorldState", [1, 0, 1, 0, 1]), ("peekWorldState", [1, 1, 2, 2, 3])]
)
def test_a_repeated_empty_poll_waits_one_tick(poll, counts):
    look = getattr(started(mission()), poll)
    assert [look().number_of_observations_since_last_state for _ in counts] == counts


def test_waiting_on_a_mission_that_has_ended_warns_once(capsys):
    host = started(mission(STEPPER))
    host.sendCommand("quit")
    for _ in range(100):
        host.getWorldState()
    assert capsys.readouterr().err == ""
    for _ in range(5000):
        host.sendCommand("move 1")
        host.getWorldState()
    assert capsys.readouterr().err.count("still polling a mission that has ended") == 1


def test_error_codes():
    narrow = VIDEO.replace("32", "30")
    assert refusal(mission(), role=1).errorCode == Code.MISSION_BAD_ROLE_REQUEST
    assert refusal(mission(narrow)).errorCode == Code.MISSION_BAD_VIDEO_REQUEST
    assert refusal(mission("", "")).errorCode == Code.MISSION_INSUFFICIENT_CLIENTS_AVAILABLE
    assert refusal(mission("", ""), role=1).errorCode == Code.MISSION_SERVER_NOT_FOUND
    host = started(mission())
    assert refusal(mission(), host=host).errorCode == Code.MISSION_ALREADY_RUNNING
    assert refusal(mission()).errorCode == Code.MISSION_INSUFFICIENT_CLIENTS_AVAILABLE
    with pytest.raises(Malmo.MissionException) as caught:
        host.killClient(Malmo.ClientInfo("localhost"))
    assert caught.value.details.errorCode == Code.MISSION_CAN_NOT_KILL_BUSY_CLIENT
    wait_ticks(20)
    assert host.killClient(Malmo.ClientInfo("localhost"))


def test_a_bad_mission_is_refused_with_its_own_line_even_after_an_edit(capsys):
    xml = "\n" + mission_xml(drawn='<DrawBlock x="0" y="4" z="2" type="gold_blok"/>')
    spec = Malmo.MissionSpec(xml, True)
    spec.observeHotBar()
    message = refusal(spec).message
    assert "8: <DrawBlock>" in message
    assert "Did you mean 'gold_block'?" in message
    assert message in capsys.readouterr().err
    assert started(mission()).getWorldState().is_mission_running  # the client is not left reserved


def test_a_mission_that_builders_made_is_played():
    spec = Malmo.MissionSpec()
    spec.drawBlock(0, 226, 3, "gold_block")
    spec.setTimeOfDay(1000, False)
    spec.startAt(0.5, 227, 0.5)
    spec.observeGrid(0, -1, 3, 0, -1, 3, "ahead")
    assert seen(started(spec).getWorldState())["ahead"] == ["gold_block"]


def test_dropping_a_host_frees_its_client():
    started(mission())
    gc.collect()
    assert started(mission()).getWorldState().is_mission_running


def test_several_agents_begin_and_end_together():
    spec = mission(STEPPER, WALKER, ticks=100)
    first = started(spec, ports=PAIR)
    wait_ticks(10)
    assert not first.getWorldState().has_mission_begun
    other = refusal(spec, ports=PAIR, role=1, experiment="other")
    assert other.errorCode == Code.MISSION_SERVER_NOT_FOUND
    second = started(spec, ports=PAIR, role=1)
    assert [seen(host.getWorldState())["XPos"] for host in (first, second)] == [0.5, 3.5]
    first.sendCommand("quit")
    wait_ticks(3)
    assert [host.getWorldState().is_mission_running for host in (first, second)] == [False] * 2


def test_agents_take_turns_by_key():
    turns = (
        f'<TurnBasedCommands requestedPosition="{n}"><DiscreteMovementCommands/>'
        "</TurnBasedCommands><ObservationFromFullStats/><ObservationFromTurnScheduler/>"
        for n in (1, 2)
    )
    spec = mission(*turns, ticks=100)
    hosts = [started(spec, ports=PAIR, role=role) for role in (0, 1)]
    wait_ticks(2)
    key = seen(hosts[0].getWorldState())["turn_key"]
    for host in hosts:
        host.sendCommand("move 1", key)
    wait_ticks(2)
    views = [seen(host.getWorldState()) for host in hosts]
    assert [view["ZPos"] for view in views] == [1.5, 0.5]
    assert views[1]["turn_key"] not in ("", key)


def test_in_real_time_the_game_keeps_to_the_real_clock(monkeypatch):
    from malmo.support import eventually, has_ended

    from oresund.malmo.clock import SECOND, Clock

    monkeypatch.setattr(backend, "current", backend.Backend(clock := Clock()))
    host = started(mission(ticks=6))
    began = host.peekWorldState().mission_control_messages[0].time
    eventually(lambda: has_ended(host))
    assert clock.now() - began >= 0.3 * SECOND
