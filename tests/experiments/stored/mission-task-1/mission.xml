<Mission xmlns="http://ProjectMalmo.microsoft.com">
  <About><Summary>A pig, a pickaxe and a goal</Summary></About>
  <ServerSection>
    <ServerHandlers>
      <FlatWorldGenerator generatorString="3;7,2*3,2;1;"/>
      <DrawingDecorator>
        <DrawBlock x="0" y="3" z="2" type="gold_block"/>
        <DrawEntity x="9.5" y="4" z="9.5" type="Pig"/>
      </DrawingDecorator>
      <ServerQuitFromTimeUp timeLimitMs="1000"/>
    </ServerHandlers>
  </ServerSection>
  <AgentSection>
    <Name>Farmer</Name>
    <AgentStart>
      <Placement x="0.5" y="4" z="0.5"/>
      <Inventory><InventoryItem slot="0" type="iron_pickaxe"/></Inventory>
    </AgentStart>
    <AgentHandlers>
      <DiscreteMovementCommands/>
      <ObservationFromFullStats/>
      <ObservationFromHotBar/>
      <RewardForTouchingBlockType><Block type="gold_block" reward="1"/></RewardForTouchingBlockType>
      <AgentQuitFromTouchingBlockType><Block type="gold_block"/></AgentQuitFromTouchingBlockType>
    </AgentHandlers>
  </AgentSection>
</Mission>
