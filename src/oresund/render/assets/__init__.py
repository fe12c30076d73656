"""Procedurally generated textures and models."""
