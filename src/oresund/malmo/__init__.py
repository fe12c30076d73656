"""The door for Malmo's own programs.

`api` is `MalmoPython`. Its `AgentHost` talks, through the three interfaces in `links`, to a
`simulated` game in this process or to a real one over the `wire`. `running` is `oresund run`.
"""
