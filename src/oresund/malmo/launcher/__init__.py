"""`oresund run`: runs an unmodified Malmo program on a virtual clock.

`launch` starts a new interpreter with `boot` on its path, whose `sitecustomize` calls `install`.
Child processes inherit the environment, and so do the same.
"""
