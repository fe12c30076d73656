"""Mob AI: targeting, pathfinding, and each kind's behaviour."""
