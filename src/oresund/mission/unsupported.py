"""The elements that Malmo has and Oresund does not simulate, each with a remedy."""

_TERRAIN = (
    "Use <FlatWorldGenerator> and draw the terrain, or save such a world in Minecraft 1.11 and "
    "open it with <FileWorldGenerator>."
)
_CRAFT = "Use <SimpleCraftCommands>, which crafts and smelts anywhere."
_REMOVE = "Remove it if the agent can do without."

# By parent, then by name. Their own children need no entry: the parent is refused first.
UNSUPPORTED: dict[str, dict[str, str]] = {
    "ServerHandlers": {
        "BiomeGenerator": _TERRAIN,
        "DefaultWorldGenerator": _TERRAIN,
    },
    "DrawingDecorator": {"DrawObjectType": "Use the element of that type, such as <DrawBlock>."},
    "AgentHandlers": {
        "NearbyCraftCommands": _CRAFT,
        "NearbySmeltCommands": _CRAFT,
        "PlaceCommands": _REMOVE,
        "ObservationFromHuman": _REMOVE,
        "RewardForCollectingItemQuantity": "Use <RewardForCollectingItem>.",
        "RewardForCraftingItem": _REMOVE,
        "RewardForDistanceTraveledToCompassTarget": "Use <RewardForReachingPosition>.",
        "RewardForPossessingItem": "Use <RewardForCollectingItem>.",
        "RewardForSmeltingItem": _REMOVE,
        "AgentQuitFromCollectingItemQuantity": "Use <AgentQuitFromCollectingItem>.",
        "AgentQuitFromCraftingItem": _REMOVE,
        "AgentQuitFromPossessingItem": "Use <AgentQuitFromCollectingItem>.",
        "AgentQuitFromSmeltingItem": _REMOVE,
    },
}
