"""The elements that Malmo has and Oresund does not simulate, each with a remedy."""

_FLAT = "Use <FlatWorldGenerator>, and draw the terrain with <DrawingDecorator>."
_DRAW = "Draw a fixed layout with <DrawingDecorator>."
_CRAFT = "Use <SimpleCraftCommands>, which crafts and smelts anywhere."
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
    "AgentHandlers": {
        "NearbyCraftCommands": _CRAFT,
        "NearbySmeltCommands": _CRAFT,
        "PlaceCommands": _REMOVE,
        "ObservationFromCompass": _REMOVE,
        "ObservationFromHuman": _REMOVE,
        "RewardForCollectingItemQuantity": "Use <RewardForCollectingItem>.",
        "RewardForCraftingItem": _REMOVE,
        "RewardForDistanceTraveledToCompassTarget": "Use <RewardForReachingPosition>.",
        "RewardForPossessingItem": "Use <RewardForCollectingItem>.",
        "RewardForSmeltingItem": _REMOVE,
        "RewardForStructureCopying": _REMOVE,
        "AgentQuitFromCollectingItemQuantity": "Use <AgentQuitFromCollectingItem>.",
        "AgentQuitFromCraftingItem": _REMOVE,
        "AgentQuitFromPossessingItem": "Use <AgentQuitFromCollectingItem>.",
        "AgentQuitFromSmeltingItem": _REMOVE,
    },
}
