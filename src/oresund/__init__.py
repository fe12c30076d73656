"""Reinforcement learning in Minecraft, without Minecraft."""
