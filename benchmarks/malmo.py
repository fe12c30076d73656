"""How fast Malmo programs run, how soon a mission starts, and whether missions leak.

    oresund run benchmarks/malmo.py [--missions N]

It is a Malmo program itself. It measures by processor time, which the virtual clock leaves alone.
"""

import argparse
import gc
import json
import random
import resource
import statistics
import sys
import time

import MalmoPython

PLAYED_SECONDS = 2000
STARTS = 300
WARM_UP = 200  # missions


def mission(seconds: float, lava: int = 0) -> MalmoPython.MissionSpec:
    """Like the cliff of Malmo's sixth tutorial. Each value of `lava` gives another mission."""
    spec, holes = MalmoPython.MissionSpec(), random.Random(lava)
    spec.timeLimitInSeconds(seconds)
    spec.drawCuboid(-2, 46, -2, 7, 50, 13, "air")
    spec.drawCuboid(-2, 45, -2, 7, 45, 13, "lava")
    spec.drawCuboid(1, 45, 1, 3, 45, 12, "sandstone")
    for z in range(4, 12):
        spec.drawBlock(holes.randint(1, 3), 45, z, "lava")
    spec.startAt(2.5, 46, 1.5)
    spec.observeGrid(-2, -1, -2, 2, 0, 2, "floor")
    spec.requestVideo(320, 240)
    return spec


def play(host: MalmoPython.AgentHost) -> None:
    """The usual loop: sleep, look, act. The agent walks in a tight circle."""
    while (state := host.getWorldState()).is_mission_running:
        seen = json.loads(state.observations[-1].text)
        host.sendCommand(f"move {0.1 * (seen['floor'][12] != 'lava')}")
        host.sendCommand("turn 1")
        time.sleep(0.1)


def start(host: MalmoPython.AgentHost, xml: str) -> float:
    """Milliseconds from the text of a mission to its first observation."""
    began = time.process_time()
    host.startMission(MalmoPython.MissionSpec(xml, True), MalmoPython.MissionRecordSpec())
    assert host.peekWorldState().observations
    return (time.process_time() - began) * 1000


def play_short_missions(host: MalmoPython.AgentHost, numbers: list[int] | range) -> list[float]:
    starts = []
    for number in numbers:
        starts.append(start(host, mission(0.5, number).getAsXML(False)))
        play(host)
    return starts


def memory() -> tuple[int, int]:
    """The most megabytes that the process has held, and Python's live allocations."""
    gc.collect()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10, sys.getallocatedblocks()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--missions", type=int, default=10_000, help="to play in search of a leak")
    missions, host = parser.parse_args().missions, MalmoPython.AgentHost()
    play_short_missions(host, range(WARM_UP))

    start(host, mission(PLAYED_SECONDS).getAsXML(False))
    began = time.process_time()
    play(host)
    print(
        f"Sleep-paced play: {PLAYED_SECONDS / (time.process_time() - began):,.0f} times real time"
    )

    for name, numbers in (("a new", range(1000, 1000 + STARTS)), ("the same", [0] * STARTS)):
        milliseconds = statistics.median(play_short_missions(host, numbers))
        print(f"Starting {name} mission: {milliseconds:.2f} ms")

    before = memory()
    play_short_missions(host, range(missions))
    (megabytes, blocks), (later_megabytes, later_blocks) = before, memory()
    print(f"{missions:,} missions: from {megabytes} to {later_megabytes} MB", end=", ")
    print(f"and from {blocks:,} to {later_blocks:,} allocations")


if __name__ == "__main__":
    main()
