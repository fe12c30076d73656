"""World to pixels, with no display, GPU or OpenGL.

Everything that is seen is a textured parallelogram, a `Quad`. `Renderer` draws a batch of worlds:

    survey -> layouts, meshes -> refreshing (cells, lighting, meshing, filing)
    frames -> culling, figures -> raster (projection, shading), sky

The first line keeps a mesh of quads for each world's blocks, and the second draws it, with the
arithmetic of `lanes`. The art is made from code, in `textures`, `block_looks`, `block_models`,
`sprites` and `models`.
"""
