"""Treasure island: pick up three diamonds, and keep clear of the zombie and the lava."""

import numpy as np

MISSION = """
<Mission xmlns="http://ProjectMalmo.microsoft.com">
  <About><Summary>Treasure island</Summary></About>
  <ServerSection>
    <ServerInitialConditions><Time><StartTime>13000</StartTime></Time></ServerInitialConditions>
    <ServerHandlers>
      <FlatWorldGenerator generatorString="3;7,11;1;"/>
      <DrawingDecorator>
        <DrawCuboid x1="-7" y1="1" z1="-7" x2="7" y2="1" z2="7" type="sandstone"/>
        <DrawItem x="0" y="2" z="0" type="diamond"/>
        <DrawItem x="2" y="2" z="0" type="diamond"/>
        <DrawItem x="4" y="2" z="0" type="diamond"/>
        <DrawEntity x="0.5" y="2" z="6.5" type="Zombie"/>
      </DrawingDecorator>
      <ServerQuitFromTimeUp timeLimitMs="30000"/>
    </ServerHandlers>
  </ServerSection>
  <AgentSection>
    <Name>Pirate</Name>
    <AgentStart><Placement x="0.5" y="2" z="-5.5"/></AgentStart>
    <AgentHandlers>
      <ContinuousMovementCommands/> <ObservationFromFullStats/> <ObservationFromHotBar/>
      <ObservationFromNearbyEntities>
        <Range name="entities" xrange="20" yrange="2" zrange="20"/>
      </ObservationFromNearbyEntities>
    </AgentHandlers>
  </AgentSection>
</Mission>
"""
SCATTER = {"agent": (-6, -6, 6, -3), "diamond": (-6, -6, 6, 6), "Zombie": (-6, 3, 6, 6)}
COMMANDS = [f"move {ahead}; strafe {right}" for ahead in (-1, 0, 1) for right in (-1, 0, 1)]
TICKS_PER_STEP = 4
PARAMETERS = {"loss_cost": 1.0}


from oresund.game.geometry import squared_distance
from oresund.game.inventory import stack_in
from oresund.game.state import COLLECTED
from oresund.kernels import Float32, Rows, kernel
from oresund.sim.state import Episode, Word

OBSERVATION_SIZE = 6


@kernel
def observe(episode: Episode, _: Word, out: Rows[Float32]) -> None:
    world, least = episode.world, np.inf
    agent, zombie = world.living[0], world.living[1]
    out[0], out[1], out[2], out[3] = agent.x, agent.z, 0, 0
    out[4], out[5] = zombie.x - agent.x, zombie.z - agent.z
    for item in world.items[: world.item_count]:
        if squared_distance(agent, item) < least:
            least = squared_distance(agent, item)
            out[2], out[3] = item.x - agent.x, item.z - agent.z


@kernel
def watch(episode: Episode, _: Word) -> None:  # after each tick
    for event in episode.world.events[: episode.world.event_count]:
        episode.agents[0].reward += event.amount * (event.kind == COLLECTED)


@kernel
def score(episode: Episode, _: Word) -> None:  # after each step
    lost = episode.world.living[0].health < 20
    episode.success = stack_in(episode.world, 0, 0).count == 3 and not lost
    episode.terminated |= episode.success or lost
    episode.agents[0].reward -= lost + 0.01
