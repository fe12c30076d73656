"""Missions with decorators, and helpers to play them live or in a batch."""

import json
from collections import deque

import numpy as np
from scenario import ABSOLUTE, CONTINUOUS, mission_xml

from oresund import mission as xml
from oresund.game.data.block_states import describe_state
from oresund.game.world.storage import block_at
from oresund.sim.live import GameInstance
from oresund.sim.simulation import Simulation
from oresund.tasks.mission_file import mission_task

RECENT = deque(maxlen=8)  # a world's record points into its owner's arrays, but does not keep them


def tags(**values):
    return "".join(f"<{name}>{value}</{name}>" for name, value in values.items())


def bounds(tag, first, last):
    low, high = ('x="{}" y="{}" z="{}"'.format(*corner) for corner in (first, last))
    return f"<{tag}><min {low}/><max {high}/></{tag}>"


def maze(seed=1, gaps=0.5, size='width="10" length="10"', more="", edges="true", diagonal="false"):
    return f"""<MazeDecorator>
      <SizeAndPosition {size} yOrigin="3" height="5"/>
      <GapProbability>{gaps}</GapProbability>
      <Seed>{seed}</Seed>
      <AllowDiagonalMovement>{diagonal}</AllowDiagonalMovement>
      <StartBlock type="emerald_block" fixedToEdge="{edges}"/>
      <EndBlock type="redstone_block" fixedToEdge="{edges}"/>
      <PathBlock type="stone"/>
      <OptimalPathBlock type="dirt"/>
      <SubgoalBlock type="glowstone"/>
      <FloorBlock type="bedrock"/>
      <GapBlock type="wool" colour="RED BLUE" height="3"/>
      {more}
    </MazeDecorator>"""


def decorated(decorators, handlers=CONTINUOUS + ABSOLUTE, **options):
    return xml.parse_mission(mission_xml(handlers=handlers, quits=decorators, **options))


def names_in(world, first, last):
    """Block names in a box, as `[x, y, z]`."""
    shape = np.subtract(last, first) + 1
    cells = (np.argwhere(np.ones(shape)) + first).tolist()
    return np.array([describe_state(block_at(world, *cell))[0] for cell in cells]).reshape(shape)


def cells_of(name, world, first, last):
    return [
        tuple(cell) for cell in (np.argwhere(names_in(world, first, last) == name) + first).tolist()
    ]


class Live:
    """A mission in a `GameInstance`, which is a new one unless it is given."""

    def __init__(self, mission, seed=0, game=None, **options):
        RECENT.append(self)
        self.notes = []
        self.game = game or GameInstance(seed, tell=self.notes.append, **options)
        self.run = self.game.start(mission)

    @property
    def world(self):
        return self.run.episodes.first["world"]

    @property
    def seen(self):
        return json.loads(self.run.observation(0))

    @property
    def position(self):
        body = self.run.episodes.arrays["living"][0, 0]
        return float(body["x"]), float(body["y"]), float(body["z"])

    def tick(self, count=1):
        for _ in range(count):
            self.run.advance()
        return self

    def do(self, *commands):
        """A tick for each command."""
        for text in commands:
            self.run.send(0, text)
            self.tick()
        return self


def batch_of(mission, count, seed=0):
    """A `Simulation` that has been reset."""
    task = mission_task(mission, "decorated")
    simulation = Simulation(task.compiled, task.spec, count)
    RECENT.append(simulation)
    simulation.seed(np.arange(count), seed + np.arange(count))
    simulation.restart(np.ones(count, bool))
    return simulation


def idle(simulation, steps):
    action = np.zeros((simulation.count, simulation.spec.actions.size), np.float32)
    for _ in range(steps):
        simulation.step(action)
    return simulation


def worlds_of(simulation):
    return [head["world"] for head in simulation.episodes.heads]
