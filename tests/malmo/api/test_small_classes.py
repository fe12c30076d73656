import subprocess
import sys

import pytest

import MalmoPython as Malmo
from oresund.malmo.api import utilities


@pytest.fixture
def parser():
    parser = Malmo.ArgumentParser("Title")
    parser.addOptionalIntArgument("number,n", "how many", 3)
    parser.addOptionalFloatArgument("rate", "how fast", 0.5)
    parser.addOptionalStringArgument("name", "who", "")
    parser.addOptionalFlag("verbose,v", "say more")
    return parser


@pytest.mark.parametrize(
    ("words", "values"),
    [
        ("", (3, 0.5, "", False)),
        ("stray --num -4 --rate=1e3", (-4, 1000, "", False)),
        ("-vn5 --name --rate", (5, 0.5, "--rate", True)),
        ("-- --unknown", (3, 0.5, "", False)),
    ],
)
def test_arguments(parser, words, values):
    parser.parse(["program", *words.split()])
    found = parser.getIntArgument("number"), parser.getFloatArgument("rate")
    assert (*found, parser.getStringArgument("name"), parser.receivedArgument("verbose")) == values


@pytest.mark.parametrize("words", ["--bad", "-n", "-n x", "-n1 -n2", "--verbose=1", "--n 1"])
def test_bad_arguments(parser, words):
    with pytest.raises(RuntimeError, match="option"):
        parser.parse(["program", *words.split()])


def test_defaults_arrive_with_the_first_parse_and_values_stay(parser):
    assert not parser.receivedArgument("number")
    parser.parse(["program", "-n8"])
    parser.parse(["program", "-n9"])
    assert (parser.receivedArgument("rate"), parser.getIntArgument("number")) == (True, 8)
    with pytest.raises(RuntimeError, match="not added as str"):
        parser.getStringArgument("number")
    assert "  -n [ --number ] arg (=3)  how many\n" in parser.getUsage()


def test_parameters():
    values = Malmo.ParameterSet('{"list": [1, true], "n": 1.50}')
    values.set("a.b", "x/é")
    values.setDouble("d", 0.1)
    values.setBool("yes", True)
    assert values.toJson() == (
        '{"list":["1","true"],"n":"1.50","a":{"b":"x\\/é"},"d":"0.10000000000000001","yes":"true"}\n'
    )
    again = Malmo.ParameterSet(values.toJson())
    assert (again.get("a.b"), again.getDouble("d"), again.getBool("yes")) == ("x/é", 0.1, True)
    with pytest.raises(RuntimeError, match="not a whole number"):
        again.getInt("d")
    with pytest.raises(RuntimeError, match="no parameter"):
        again.get("a.c")


def test_the_log(tmp_path):
    levels, host = Malmo.LoggingSeverityLevel, Malmo.AgentHost()
    Malmo.setLogging(str(tmp_path / "log"), levels.LOG_WARNINGS)
    Malmo.appendToLog(levels.LOG_INFO, "too fine")
    Malmo.appendToLog(levels.LOG_WARNINGS, "mine")
    for enabled in (False, True):
        Malmo.setLoggingComponent(Malmo.LoggingComponent.LOG_AGENTHOST, enabled)
        host.sendCommand("move 1")
    host.setDebugOutput(False)
    first, second = (tmp_path / "log").read_text().splitlines()
    assert first == "2020-Sep-13 12:26:40.000000 P WARNING mine"
    assert "ERROR   AgentHost::sendCommand" in second


def test_enumerations_are_like_boosts():
    assert (str(Malmo.FrameType.DEPTH_MAP), Malmo.FrameType.DEPTH_MAP) == ("DEPTH_MAP", 1)
    assert Malmo.FrameType.values[3] is Malmo.FrameType.names["COLOUR_MAP"]


def test_malmoutils(tmp_path):
    host = Malmo.AgentHost()
    utilities.parse_command_line(host, ["program", "-v", "-r", str(tmp_path / "new")])
    record = utilities.get_default_recording_object(host, "first")
    assert record.destination == tmp_path / "new/first.tgz"
    assert "-commands\n  -video: mp4 (bitrate: 2000000, fps: 24)" in str(record)
    assert utilities.get_video_xml(host).startswith("<VideoProducer>")
    with pytest.raises(SystemExit, match="1"):
        utilities.parse_command_line(Malmo.AgentHost(), ["program", "--bad"])


def test_importing_loads_nothing_heavy_and_patches_nothing():
    program = (
        "import builtins, sys, threading, time\n"
        "look = lambda: (time.sleep, builtins.__import__, threading.Thread.start)\n"
        "import oresund; before = look()\n"
        "import MalmoPython; MalmoPython.AgentHost()\n"
        "print(look() == before, {'torch', 'matplotlib', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True set()\n"
