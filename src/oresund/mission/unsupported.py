"""The elements that Malmo has and Oresund does not simulate, each with a remedy."""

_FLAT = "Use <FlatWorldGenerator>, and draw the terrain with <DrawingDecorator>."
_DRAW = "Draw a fixed layout with <DrawingDecorator>."
_REMOVE = "Remove it if the agent can do without."

# By parent, then by name. Their own children need no entry: the parent is refused first.
UNSUPPORTED: dict[str, dict[str, str]] = {
    "ServerHandlers": {
        "BiomeGenerator": _FLAT,
        "DefaultWorldGenerator": _FLAT,
        "FileWorldGenerator": _FLAT,
        "AnimationDecorator": _DRAW,
        "BuildBattleDecorator": _DRAW,
        "ClassroomDecorator": _DRAW,
        "MazeDecorator": _DRAW,
        "MovingTargetDecorator": _DRAW,
        "NavigationDecorator": _DRAW,
        "SnakeDecorator": _DRAW,
    },
    "DrawingDecorator": {"DrawObjectType": "Use the element of that type, such as <DrawBlock>."},
    "AgentStart": {"EnderBoxInventory": "Put the items in <Inventory>."},
    "AgentHandlers": {
        "HumanLevelCommands": "Use <ContinuousMovementCommands>.",
        "NearbyCraftCommands": _REMOVE,
        "NearbySmeltCommands": _REMOVE,
        "PlaceCommands": _REMOVE,
        "SimpleCraftCommands": _REMOVE,
        "TurnBasedCommands": "Move its handlers up into <AgentHandlers>.",
        "ObservationFromChat": _REMOVE,
        "ObservationFromCompass": _REMOVE,
        "ObservationFromDiscreteCell": "<ObservationFromFullStats> gives the position.",
        "ObservationFromDistance": "<ObservationFromFullStats> gives the position.",
        "ObservationFromHuman": _REMOVE,
        "ObservationFromRecentCommands": _REMOVE,
        "ObservationFromSubgoalPositionList": _REMOVE,
        "ObservationFromSystem": _REMOVE,
        "ObservationFromTurnScheduler": _REMOVE,
        "ColourMapProducer": _REMOVE,
        "DepthProducer": _REMOVE,
        "LuminanceProducer": _REMOVE,
        "RewardForCatchingMob": _REMOVE,
        "RewardForCollectingItemQuantity": "Use <RewardForCollectingItem>.",
        "RewardForCraftingItem": _REMOVE,
        "RewardForDiscardingItem": _REMOVE,
        "RewardForDistanceTraveledToCompassTarget": "Use <RewardForReachingPosition>.",
        "RewardForPossessingItem": "Use <RewardForCollectingItem>.",
        "RewardForSendingMatchingChatMessage": _REMOVE,
        "RewardForSmeltingItem": _REMOVE,
        "RewardForStructureCopying": _REMOVE,
        "AgentQuitFromCatchingMob": _REMOVE,
        "AgentQuitFromCollectingItemQuantity": "Use <AgentQuitFromCollectingItem>.",
        "AgentQuitFromCraftingItem": _REMOVE,
        "AgentQuitFromPossessingItem": "Use <AgentQuitFromCollectingItem>.",
        "AgentQuitFromSmeltingItem": _REMOVE,
    },
}
