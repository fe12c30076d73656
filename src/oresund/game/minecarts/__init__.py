"""Minecarts and rails."""
