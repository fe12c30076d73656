"""From a world's blocks to the quads that can be seen."""
