"""The interface for Project Malmo's own programs.

`api` is `MalmoPython`. Its `AgentHost` talks, through `interfaces`, to a `simulated` game in this
process or to a real one over the `wire`. `launcher` is `oresund run`.
"""
