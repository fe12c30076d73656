"""Malmo's layer over the game: missions become scenes and rules, and batches of worlds step."""
