"""What entities share: slots, damage, effects and loot; and items and projectiles."""
