<?xml version="1.0" encoding="UTF-8"?>
<Mission xmlns="http://ProjectMalmo.microsoft.com" xmlns:oresund="urn:oresund:1">
  <About>
    <Summary>Courtyard in Malmö</Summary>
  </About>
  <ServerSection>
    <ServerInitialConditions>
      <Time>
        <StartTime>0</StartTime>
      </Time>
      <Weather>clear</Weather>
    </ServerInitialConditions>
    <ServerHandlers>
      <FlatWorldGenerator generatorString="3;7,2;1;"/>
      <DrawingDecorator>
        <DrawCuboid x1="-4" y1="1" z1="-4" x2="4" y2="1" z2="4" colour="LIME" type="wool"/>
        <DrawItem x="3" y="2" z="3" type="diamond"/>
        <DrawBlock x="0" y="1" z="2" type="lava"/>
        <DrawEntity x="-2.5" y="2" z="2.5" type="Zombie">
          <oresund:Patrol pauseTicks="20">
            <oresund:Waypoint x="-3" y="2" z="2"/>
            <oresund:Waypoint x="3" y="2" z="2"/>
          </oresund:Patrol>
        </DrawEntity>
      </DrawingDecorator>
      <ServerQuitFromTimeUp timeLimitMs="30000"/>
    </ServerHandlers>
  </ServerSection>
  <AgentSection>
    <Name>Alma</Name>
    <AgentStart>
      <Placement x="0.5" y="2" z="0.5" yaw="90"/>
      <Inventory>
        <InventoryItem slot="0" type="iron_sword"/>
      </Inventory>
    </AgentStart>
    <AgentHandlers>
      <DiscreteMovementCommands autoJump="true">
        <ModifierList type="allow-list">
          <command>turn</command>
          <command>move</command>
        </ModifierList>
      </DiscreteMovementCommands>
      <ObservationFromGrid>
        <Grid name="floor">
          <min x="-1" y="-1" z="-1"/>
          <max x="1" y="-1" z="1"/>
        </Grid>
      </ObservationFromGrid>
      <ContinuousMovementCommands/>
      <RewardForTouchingBlockType>
        <Block type="lava fire" reward="-100"/>
      </RewardForTouchingBlockType>
      <AgentQuitFromTouchingBlockType>
        <Block type="lava" description="burnt"/>
      </AgentQuitFromTouchingBlockType>
    </AgentHandlers>
  </AgentSection>
</Mission>
