import pickle

import pytest
from malmo.support import mission, mission_xml

import MalmoPython as Malmo


@pytest.mark.parametrize(
    ("method", "arguments", "written"),
    [  # as Malmo's own client wrote them; `peers` compares whole documents
        ("startAt", (0.1, 1e10, -2), '<Placement x="0.100000001" y="1e+10" z="-2"/>'),
        ("drawBlock", (1, 2, 3, "ice"), '<DrawBlock type="ice" x="1" y="2" z="3"/>'),
        ("endAt", (1, 2, 3, 1.1), '<Marker x="1" y="2" z="3" tolerance="1.10000002"/>'),
        ("setModeToCreative", (), '<AgentSection mode="Creative">'),
        ("setTimeOfDay", (6000, False), "<AllowPassageOfTime>false</AllowPassageOfTime>"),
        ("observeGrid", (1, 2, 3, 4, 5, 6, "<"), '<Grid name="&lt;"><min x="1" y="2" z="3"/>'),
        ("requestVideoWithDepth", (8, 6), '<VideoProducer want_depth="true"><Width>8</Width>'),
        ("forceWorldReset", (), 'biome_1" forceReset="true"/>'),
        ("createDefaultTerrain", (), "<DefaultWorldGenerator/></ServerHandlers>"),
    ],
)
def test_builders(method, arguments, written):
    spec = Malmo.MissionSpec()
    before = spec.as_sent()
    getattr(spec, method)(*arguments)
    assert written in spec.getAsXML(False)
    assert written not in before
    assert written in spec.as_sent()


def test_a_time_limit_is_in_seconds():
    spec = Malmo.MissionSpec()
    spec.timeLimitInSeconds(2.5)
    assert 'timeLimitMs="2500"' in spec.getAsXML(False)


def test_lists_of_verbs():
    denying = '<ModifierList type="deny-list"><command>use</command></ModifierList>'
    spec = mission(f"<ContinuousMovementCommands>{denying}</ContinuousMovementCommands>")
    spec.allowInventoryCommand("hotbar.2")
    spec.allowInventoryCommand("hotbar.2")
    spec.allowAllInventoryCommands()
    assert spec.getListOfCommandHandlers(0) == ["ContinuousMovement", "Inventory"]
    assert spec.getAllowedCommands(0, "Inventory") == ["hotbar.2"]
    assert spec.getAllowedCommands(0, "ContinuousMovement")[-2:] == ["crouch", "attack"]
    with pytest.raises(RuntimeError, match="deny-list"):
        spec.allowContinuousMovementCommand("use")
    spec.removeAllCommandHandlers()
    assert spec.getListOfCommandHandlers(0) == ["Inventory"]


def test_questions_about_video():
    spec = mission("", "<DepthProducer><Width>8</Width><Height>6</Height></DepthProducer>")
    spec.setViewpoint(1)  # there is no video to move
    assert (spec.getNumberOfAgents(), spec.isVideoRequested(0)) == (2, False)
    assert (spec.getVideoWidth(1), spec.getVideoHeight(1)) == (8, 6)
    with pytest.raises(RuntimeError, match="has not asked for video"):
        spec.getVideoChannels(0)
    with pytest.raises(RuntimeError, match="no role 2"):
        spec.isVideoRequested(2)


def test_validation_is_of_the_namespace():
    Malmo.MissionSpec("<Mission/>", False)
    with pytest.raises(RuntimeError, match="must begin <Mission xmlns="):
        Malmo.MissionSpec("<Mission/>", True)


def test_a_fraction_is_no_block_coordinate():
    spec = Malmo.MissionSpec()
    with pytest.raises(TypeError):
        spec.drawBlock(1.5, 2, 3, "ice")
    assert "Draw" not in spec.getAsXML(False)


def test_a_spec_can_be_sent_to_a_worker():
    spec = Malmo.MissionSpec(f"\n  {mission_xml()}", True)
    assert pickle.loads(pickle.dumps(spec)).getAsXML(True) == spec.getAsXML(True)


def test_the_size_of_the_video_follows_each_request():
    spec, widths = Malmo.MissionSpec(), []
    for width in (32, 64):
        spec.requestVideo(width, 24)
        widths.append(spec.getVideoWidth(0))
    assert widths == [32, 64]
