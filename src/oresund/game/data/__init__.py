"""The game's tables: blocks, items, mobs and recipes."""
