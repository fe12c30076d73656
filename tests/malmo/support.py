"""Missions, and helpers to play them, shared by the tests of the Malmo interface."""

import json
import subprocess
import sys
import textwrap
import time

import MalmoPython as Malmo
from oresund.malmo import backend

WALKER = "<ContinuousMovementCommands/><ObservationFromFullStats/>"
STEPPER = (
    "<DiscreteMovementCommands/><ObservationFromFullStats/><MissionQuitCommands/>"
    '<RewardForSendingCommand reward="-1"/>'
)
VIDEO = "<VideoProducer><Width>32</Width><Height>24</Height></VideoProducer>"


def mission_xml(*agents, ticks=20, ms_per_tick=50, drawn=""):
    """Each of `agents` is the handlers of one. They stand on grass in a row, facing south."""
    sections = "".join(
        f"<AgentSection><Name>A{role}</Name><AgentStart>"
        f'<Placement x="{0.5 + 3 * role}" y="4" z="0.5"/></AgentStart>'
        f"<AgentHandlers>{handlers}</AgentHandlers></AgentSection>\n"
        for role, handlers in enumerate(agents or [WALKER])
    )
    return f"""<Mission xmlns="http://ProjectMalmo.microsoft.com">
        <About><Summary>Test</Summary></About>
        <ModSettings><MsPerTick>{ms_per_tick}</MsPerTick></ModSettings>
        <ServerSection><ServerInitialConditions><Time><StartTime>6000</StartTime></Time>
        </ServerInitialConditions><ServerHandlers>
        <FlatWorldGenerator generatorString="3;7,2*3,2;1;" forceReset="true"/>
        {drawn and f"<DrawingDecorator>{drawn}</DrawingDecorator>"}
        <ServerQuitFromTimeUp timeLimitMs="{50 * ticks}" description="time"/>
        <ServerQuitWhenAnyAgentFinishes/>
        </ServerHandlers></ServerSection>{sections}</Mission>"""


def mission(*agents, **options):
    return Malmo.MissionSpec(mission_xml(*agents, **options), True)


def pool_of(*ports):
    pool = Malmo.ClientPool()
    for port in ports:
        pool.add(Malmo.ClientInfo("127.0.0.1", port))
    return pool


def started(spec, record=None, *, ports=(10000,), role=0, experiment="test", host=None):
    host = host or Malmo.AgentHost()
    record = record or Malmo.MissionRecordSpec()
    host.startMission(spec, pool_of(*ports), record, role, experiment)
    return host


def wait_ticks(ticks):
    """Advance the virtual clock of the `simulated` fixture."""
    clock = backend.current.clock
    clock.idle_until(clock.now() + ticks * 50_000_000)


def seen(state):
    return json.loads(state.observations[-1].text)


def eventually(condition, seconds=20):
    """The first true value of `condition()`, in real time."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


def has_ended(host):
    state = host.peekWorldState()
    return state.has_mission_begun and not state.is_mission_running


def run_program(folder, source, *options, arguments=(), name="program.py"):
    """`oresund run`, as a user would type it."""
    (folder / name).write_text(textwrap.dedent(source))
    command = [sys.executable, "-m", "oresund", "run", *options, name, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def output_of(folder, source, *options, **keywords):
    result = run_program(folder, source, *options, **keywords)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()
