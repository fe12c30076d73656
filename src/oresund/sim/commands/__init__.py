"""Malmo's commands: parsing them, and carrying them out."""
