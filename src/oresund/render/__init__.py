"""World to pixels, with no display, GPU or OpenGL.

Everything that is seen is a textured parallelogram, a `Quad`. `meshing` turns blocks into quads
and `figures` does the same for entities; `raster` draws one; `Renderer` draws a batch of worlds.
The art is made from code, in `textures`, `block_looks`, `block_models`, `sprites` and `models`.
"""
