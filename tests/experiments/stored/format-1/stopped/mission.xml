<Mission xmlns="http://ProjectMalmo.microsoft.com">
  <About><Summary>A log that pays, a pig, a chest and a goal</Summary></About>
  <ServerSection><ServerHandlers>
    <FlatWorldGenerator generatorString="3;7,2*3,2;1;"/>
    <DrawingDecorator>
      <DrawBlock x="0" y="3" z="2" type="gold_block"/>
      <DrawBlock x="1" y="5" z="0" type="log"/>
      <DrawContainer x="-3" y="4" z="0" type="chest">
        <Object type="apple" quantity="2"/>
      </DrawContainer>
      <DrawEntity x="9.5" y="4" z="9.5" type="Pig"/>
    </DrawingDecorator>
    <ServerQuitFromTimeUp timeLimitMs="1000"/>
  </ServerHandlers></ServerSection>
  <AgentSection>
    <Name>Farmer</Name>
    <AgentStart><Placement x="0.5" y="4" z="0.5"/></AgentStart>
    <AgentHandlers>
      <DiscreteMovementCommands/> <ObservationFromFullStats/> <ObservationFromHotBar/>
      <ObservationFromGrid>
        <Grid name="floor"><min x="0" y="-1" z="0"/><max x="0" y="-1" z="1"/></Grid>
      </ObservationFromGrid>
      <ObservationFromRay/>
      <RewardForCollectingItem><Item type="log" reward="0.1"/></RewardForCollectingItem>
      <RewardForTouchingBlockType><Block type="gold_block" reward="1"/></RewardForTouchingBlockType>
      <AgentQuitFromTouchingBlockType><Block type="gold_block"/></AgentQuitFromTouchingBlockType>
    </AgentHandlers>
  </AgentSection>
</Mission>
