"""A world's blocks: storage, light, ray casts and block updates."""
