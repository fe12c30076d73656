"""Mob AI. Zombies and other monsters are in `hostile.py`, animals and villagers in `passive.py`."""
