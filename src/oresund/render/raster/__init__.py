"""From quads to pixels."""
