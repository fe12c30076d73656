"""Malmo's reward and quit handlers, and which endings are wins."""
