"""`oresund run`: an unmodified program, by a virtual clock.

`launch` starts a new interpreter with `boot` on its path, whose `sitecustomize` calls `install`.
Child processes inherit the environment, and so do the same.
"""
