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


def observe(now):
    diamond, zombie = now.nearest("diamond"), now.nearest("Zombie")
    return np.column_stack([now.x, now.z, diamond.dx, diamond.dz, zombie.dx, zombie.dz])


def won(now):
    return now["Hotbar.diamond"] == 3


def lost(now):
    return now["Life"] < 20


def reward(before, now):
    found = now["Hotbar.diamond"] - before["Hotbar.diamond"]
    return found - now.parameters["loss_cost"] * lost(now) - 0.01
