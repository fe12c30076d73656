"""What a player does: moving, fighting, mining, placing, eating and crafting."""
