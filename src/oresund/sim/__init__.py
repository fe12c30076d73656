"""Malmo's layer over the game: compiles missions, and steps batches of worlds."""
