"""Textures and models, all made by code."""
