"""From a mission's XML to the world in which it starts."""
