"""Our client compared with the real one."""

import json
import random
import re
import socket
import subprocess
import sys
import threading
from itertools import product

import pytest
from lxml import etree
from malmo.support import STEPPER, VIDEO, mission_xml

import MalmoPython as Malmo
from oresund.envs import export_episode
from oresund.malmo.messages import VERSION, MissionEnded, MissionInit, VideoData, read_control
from oresund.malmo.real_game.feed import mission_for
from oresund.malmo.records.reader import read_record
from oresund.malmo.wire import framing
from oresund.mission import write_mission
from oresund.tasks import FAMILIES, find_task
from oresund.tasks.pacman import ring

# Each builder's arguments: i is a whole number, f a fraction, b a boolean, s text and v a verb.
BUILDERS = {
    **dict.fromkeys((name for name in dir(Malmo.MissionSpec) if name.startswith("allowAll")), ""),
    **dict.fromkeys(("observeChat", "observeFullInventory", "observeHotBar"), ""),
    **dict.fromkeys(("observeRecentCommands", "removeAllCommandHandlers", "forceWorldReset"), ""),
    **dict.fromkeys(("createDefaultTerrain", "setModeToCreative", "setModeToSpectator"), ""),
    **{f"allow{kind}MovementCommand": "v" for kind in ("Absolute", "Continuous", "Discrete")},
    **{"allowInventoryCommand": "v", "setSummary": "s", "setWorldSeed": "s", "setViewpoint": "i"},
    **{"drawBlock": "iiis", "drawItem": "iiis", "drawSphere": "iiiis", "setTimeOfDay": "ib"},
    **{"drawCuboid": "iiiiiis", "drawLine": "iiiiiis", "observeGrid": "iiiiiis", "endAt": "ffff"},
    **{"startAt": "fff", "startAtWithPitchAndYaw": "fffff", "rewardForReachingPosition": "fffff"},
    **{"observeDistance": "fffs", "requestVideo": "ii", "requestVideoWithDepth": "ii"},
}
BUILD = """
import json, sys, MalmoPython as M
for xml, calls in json.load(open(sys.argv[1])):
    try:
        spec = M.MissionSpec(xml, True) if xml else M.MissionSpec()
        for name, arguments in calls:
            getattr(spec, name)(*arguments)
        older = [h for h in spec.getListOfCommandHandlers(0) if h[:6] not in ("Nearby", "Place")]
        verbs = [list(spec.getAllowedCommands(0, handler)) for handler in older]
        print(json.dumps([spec.getAsXML(True), spec.getAsXML(False), spec.getSummary(), verbs]))
    except RuntimeError:
        print("refused")
"""


def our_python(*arguments, **options):
    return subprocess.check_output([sys.executable, *map(str, arguments)], text=True, **options)


def random_calls(rng):
    draw = {
        "i": lambda: rng.randint(0, 300),
        "f": lambda: rng.uniform(-1, 1) * 10 ** rng.randint(-6, 11),
        "b": lambda: rng.random() < 0.5,
        "s": lambda: "".join(rng.choices("ab <&'\"", k=rng.randint(0, 4))),
        "v": lambda: rng.choice(["move", "turn", "tp"]),
    }
    names = rng.choices(list(BUILDERS), k=rng.randint(0, 12))
    return [(name, [draw[kind]() for kind in BUILDERS[name]]) for name in names]


def test_every_public_name_is_there(real_python):
    source = (
        "import MalmoPython as M\n"
        "for name in dir(M):\n"
        "    own = [] if name.endswith('Vector') else getattr(getattr(M, name), '__dict__', [])\n"
        "    print(*[name + '.' + each for each in own if each[0] != '_'] * (name[0] != '_'))"
    )
    names = [each.split(".") for each in real_python("-c", source).split()]
    examples = {"ClientInfo": Malmo.ClientInfo(), "ClientPool": Malmo.ClientPool()}
    missing = [n for n in names if not hasattr(examples.get(n[0], getattr(Malmo, n[0])), n[1])]
    assert len(names) > 150
    assert missing == []


def test_mission_specs_give_the_same_xml(real_python, malmo_source, reference_dir, tmp_path):
    """`timeLimitInSeconds` is left out: the real client's last wheel forgets to convert them."""
    paths = [*malmo_source.glob("*/**/*.xml"), *reference_dir.glob("missions/*/*.xml")]
    texts = [text for path in paths if "<Mission " in (text := path.read_text(errors="replace"))]
    rng = random.Random(0)
    cases = [(text, []) for text in texts] + [(text, random_calls(rng)) for text in texts]
    cases += [(None, random_calls(rng)) for _ in range(500)]
    (tmp_path / "cases").write_text(json.dumps(cases))
    real, ours = (run("-c", BUILD, tmp_path / "cases") for run in (real_python, our_python))
    print(len(texts), "missions,", len(cases), "cases,", real.count("refused\n"), "refused")
    assert real.count("refused\n") < len(cases) / 10
    for expected, found in zip(real.splitlines(), ours.splitlines(), strict=True):
        assert found == expected


@pytest.mark.parametrize(
    "name", "agent_host argument_parser malmoutils mission parameter_set wrapping".split()
)
def test_malmos_own_tests(malmo_source, name, tmp_path):
    path = malmo_source / f"Malmo/test/PythonTests/test_{name}.py"
    our_python("-m", "oresund", "run", path, cwd=tmp_path)


AGENT = """
import sys, time, MalmoPython as M
port, role, xml = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
host, pool = M.AgentHost(), M.ClientPool()
for _ in "12":
    pool.add(M.ClientInfo("127.0.0.1", port, 4321))
host.killClient(pool.clients[0])
host.startMission(M.MissionSpec(xml, True), pool, M.MissionRecordSpec(), role, "a <test>")
while not host.peekWorldState().has_mission_begun:
    time.sleep(0.01)
host.sendCommand("move 1")
host.sendCommand("chat é", "key")
while host.peekWorldState().is_mission_running:
    time.sleep(0.01)
state = host.getWorldState()
print(state.rewards[0].getValue(), len(state.mission_control_messages), len(state.errors))
"""


def capture(run):
    """All that an agent sends to a game that plays along, with its port numbers masked."""
    received = []

    def play():
        while "<MissionInit" not in "".join(received):
            with control.accept()[0] as connection, connection.makefile() as lines:
                received.append(lines.readline())
                reply = "MALMOS127.0.0.1:25565" if "FIND" in received[-1] else "MALMOOK"
                connection.sendall(framing.framed(reply))
        init = read_control(received[-1])
        init.commands_port = commands.getsockname()[1]
        with framing.connect("127.0.0.1", init.agent_ports["MissionControl"]) as back:
            back.sendall(framing.framed(init.to_xml()))
            with commands.accept()[0] as connection, connection.makefile(encoding="utf-8") as lines:
                received.extend([lines.readline(), lines.readline()])
            back.sendall(framing.framed(MissionEnded(rewards={0: 2.5}).to_xml()))
            back.settimeout(None), back.recv(1)

    control, commands = (socket.create_server(("127.0.0.1", 0)) for _ in "12")
    with control, commands:
        threading.Thread(target=play, daemon=True).start()
        printed = run(control.getsockname()[1])
    text = re.sub(r"(Agent\w+Port|ClientMissionControlPort)>[1-9]\d*<", r"\1>N<", "".join(received))
    text = re.sub('(address|port)=" ', r'\1="', text)  # Boost's stray space, which the game trims
    return text.replace("0.36.0", VERSION).splitlines(), printed


@pytest.mark.parametrize("role", [0, 1])
def test_our_messages_are_the_real_clients(real_python, tmp_path, role):
    depth = "<DepthProducer><Width>32</Width><Height>24</Height></DepthProducer>"
    xml, script = mission_xml(STEPPER + VIDEO, depth + "<!-- é -->"), tmp_path / "agent.py"
    script.write_text(AGENT)
    ours = ["-m", "oresund", "run", "--minecraft", "127.0.0.1:{}", "--minecraft", "127.0.0.1:{}"]
    real = capture(lambda port: real_python(script, port, role, xml))
    found = capture(
        lambda port: our_python(*(o.format(port) for o in ours), script, port, role, xml)
    )
    assert "\n".join(found[0]).split("><") == "\n".join(real[0]).split("><")
    assert found[1] == real[1]
    assert (len(real[0]), real[1]) == (6 - role, "2.5 2 0\n")


def schema(malmo_source, name):
    return etree.XMLSchema(file=str(malmo_source / f"Schemas/{name}.xsd"))


def test_our_endings_are_valid(malmo_source):
    ended = MissionEnded(rewards={0: 1e-7, 3: -2}, videos=(VideoData("VIDEO", 3, 20),))
    schema(malmo_source, "MissionEnded").assertValid(etree.XML(ended.to_xml().encode()))


def test_real_records_are_read(real_records):
    folders = {path.parent for path in real_records.rglob("observations.txt")}
    archives = [path for path in real_records.rglob("*.tgz") if path.stat().st_size]
    records = [read_record(path) for path in (*archives, *folders)]
    observations = [json.loads(each.text) for record in records for each in record.observations]
    print(len(records), "records,", len(observations), "observations")
    assert all(isinstance(each, dict) for each in observations)
    assert any(record.init and record.rewards and record.observations for record in records)


@pytest.mark.filterwarnings("ignore:.*cannot say everything")
@pytest.mark.parametrize("family", FAMILIES)
def test_every_tasks_missions_are_valid(malmo_source, family):
    """Both what `oresund export --plain` writes, and what `oresund eval --minecraft` sends."""
    valid, requests = schema(malmo_source, "Mission"), schema(malmo_source, "MissionInit")
    for variant, preset in product(FAMILIES[family].variants, FAMILIES[family].presets):
        if variant.startswith("ring") and preset not in ring.PRESETS:
            continue
        task = find_task(f"{family}:{variant}", preset)
        plain = write_mission(export_episode(task, seed=1), extensions=False)
        valid.assertValid(etree.XML(plain.encode()))
        if task.name not in ("stealth:guards", "stealth:complex", "stealth:dark"):
            request = MissionInit(mission=mission_for(task, 1)).to_xml()
            requests.assertValid(etree.XML(request.encode()))
