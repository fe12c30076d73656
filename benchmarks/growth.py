"""What ten times as much costs: worlds, entities, drawn blocks and the length of a mission.

    python benchmarks/growth.py

Each figure is the least of three, in processor time on one thread.
"""

import math
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import heading, random_actions, rounded, row

import oresund

SCALES, REPEATS = (1, 10, 100), 3
STEPS, WORLDS = 100, 64  # for timing the entity cases
SPACING = 3  # blocks between entities, so that a larger crowd is no denser
MISSION = """<Mission xmlns="http://ProjectMalmo.microsoft.com">
<About><Summary/></About>
<ServerSection>
  <ServerInitialConditions><Time>
    <StartTime>18000</StartTime><AllowPassageOfTime>false</AllowPassageOfTime>
  </Time></ServerInitialConditions>
  <ServerHandlers>
    <FlatWorldGenerator generatorString="3;7,2*3,2;1;"/>
    <DrawingDecorator>{drawings}</DrawingDecorator>
    <ServerQuitFromTimeUp timeLimitMs="100000000"/><ServerQuitWhenAnyAgentFinishes/>
  </ServerHandlers>
</ServerSection>
<AgentSection><Name>Walker</Name>
  <AgentStart><Placement x="-1.5" y="4" z="-1.5"/></AgentStart>
  <AgentHandlers>
    <ObservationFromFullStats/>
    <ObservationFromNearbyEntities>
      <Range name="near" xrange="20" yrange="2" zrange="20"/>
    </ObservationFromNearbyEntities>
    <RewardForTouchingBlockType>
      <Block type="grass" reward="1" behaviour="oncePerBlock"/>
    </RewardForTouchingBlockType>
    <ContinuousMovementCommands/>
  </AgentHandlers>
</AgentSection></Mission>"""


def seconds(work):
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def play(drawings, steps, count=1):
    """The seconds that it takes to load a mission and step through it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mission.xml")
        path.write_text(MISSION.format(drawings="".join(drawings)), encoding="utf-8")

        def work():
            envs = oresund.make_vec(path, count, threads=1, commands=["move 1"])
            envs.reset(seed=0)
            for _ in range(steps):
                envs.step(np.zeros(count, int))

        return seconds(work)


def spread(element, count, **details):
    side, rest = math.isqrt(count - 1) + 1, " ".join(f'{k}="{v}"' for k, v in details.items())
    for x, z in (divmod(number, side) for number in range(count)):
        yield f'<{element} x="{SPACING * x}" y="4" z="{SPACING * z}" {rest}/>'


def worlds(count):
    envs = oresund.make_vec("pacman", count, threads=1)
    actions = random_actions(envs.action_space, 7)
    envs.reset(seed=0)
    return seconds(lambda: [envs.step(next(actions)) for _ in range(10)])


def crowd(element, kind):
    return lambda count: play(spread(element, count, type=kind), STEPS, WORLDS)


def cuboid(count):
    far = math.isqrt(count // 10) - 1
    return play(
        [f'<DrawCuboid x1="0" y1="4" z1="0" x2="{far}" y2="13" z2="{far}" type="sand"/>'], 1
    )


CASES = {
    "Pac-Man worlds, 10 steps": (600, worlds),
    "Zombies, loaded and ticked 100 times in 64 worlds": (20, crowd("DrawEntity", "Zombie")),
    "Cows, likewise": (20, crowd("DrawEntity", "Cow")),
    "Dropped items, likewise": (20, crowd("DrawItem", "diamond")),
    "Standing minecarts, likewise": (20, crowd("DrawEntity", "MinecartRideable")),
    "Blocks drawn one by one": (500, lambda count: play(spread("DrawBlock", count, type="ice"), 1)),
    "Blocks drawn as a cuboid": (40_000, cuboid),
    "Ticks of a walk that is paid for each new block": (
        1000,
        lambda ticks: play(spread("DrawBlock", 1, type="ice"), ticks),
    ),
}


def main():
    heading("Growth in", "From", "ms", "Ten times: ms", "Cost", "A hundred times: ms", "Cost")
    for name, (least, measure) in CASES.items():
        small, medium, large = (1000 * measure(least * scale) for scale in SCALES)
        steps = (f"{rounded(ratio)}x" for ratio in (medium / small, large / medium))
        row(name, least, small, medium, next(steps), large, next(steps))


if __name__ == "__main__":
    main()
