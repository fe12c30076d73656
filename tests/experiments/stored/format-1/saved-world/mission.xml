<?xml version="1.0" encoding="UTF-8"?>
<Mission xmlns="http://ProjectMalmo.microsoft.com">
  <About>
    <Summary>Reach the gold, two blocks ahead, within a second.</Summary>
  </About>
  <ServerSection>
    <ServerHandlers>
      <FileWorldGenerator src="/tmp/yard"/>
      <DrawingDecorator>
        <DrawBlock x="0" y="3" z="2" type="gold_block"/>
      </DrawingDecorator>
      <ServerQuitFromTimeUp timeLimitMs="1000"/>
      <ServerQuitWhenAnyAgentFinishes/>
    </ServerHandlers>
  </ServerSection>
  <AgentSection>
    <Name>Walker</Name>
    <AgentStart>
      <Placement x="0.5" y="4" z="0.5"/>
    </AgentStart>
    <AgentHandlers>
      <ObservationFromFullStats/>
      <DiscreteMovementCommands>
        <ModifierList type="allow-list">
          <command>movenorth</command>
          <command>movesouth</command>
        </ModifierList>
      </DiscreteMovementCommands>
      <RewardForSendingCommand/>
      <RewardForTouchingBlockType>
        <Block type="gold_block" reward="100"/>
      </RewardForTouchingBlockType>
      <AgentQuitFromTouchingBlockType>
        <Block type="gold_block"/>
      </AgentQuitFromTouchingBlockType>
    </AgentHandlers>
  </AgentSection>
</Mission>
