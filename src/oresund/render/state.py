"""The records that the renderer's kernels work on. Colours are packed as `colours` describes."""

from oresund.kernels import Float32, Int8, Int16, Int32, Ref, Rows, UInt8, UInt16, record

TILE = 16  # texels along each side of a texture, and along a block
MIP_LEVELS = 5  # ever coarser copies of a texture, all stored at its full size
ANIMATION_FRAMES = 4
TWO_SIDED, BLENDED, GLOWS, ANIMATED = 1, 2, 4, 8  # the flags of a quad
NO_SIDE = -1  # in place of one of `power.SIDES`
BY_TEXTURE = -1  # in place of a label: each texture has a colour of its own
SLOT_BITS = 24  # the lowest of an entry of `Mesh.order`
SLOT_MASK = (1 << SLOT_BITS) - 1
MAIN_HAND_TILE, OFF_HAND_TILE = -1, -2  # stand for the picture of whatever is held
FIXED_BITS = 24  # of a fraction of the way along or down a quad
FIXED = 1 << FIXED_BITS


@record
class Quad:
    """A parallelogram. From the front, (x, y, z) is the top left, u runs right and v down."""

    x: Float32
    y: Float32
    z: Float32
    ux: Float32
    uy: Float32
    uz: Float32
    vx: Float32
    vy: Float32
    vz: Float32
    s: Float32  # s, t: the texel at the top left. Textures repeat
    t: Float32
    ds: Float32  # ds, dt: texels along u and along v
    dt: Float32
    tile: Int32
    flags: Int32
    top_left: int  # this and the next three are the light at the corners
    top_right: int
    bottom_left: int
    bottom_right: int


@record
class Facet:
    """A quad of the model of a block or an entity."""

    quad: Quad
    side: Int8  # that it faces
    flush: bool  # with that side of its cell, so that an opaque neighbour hides it
    arm: Int8  # if this is a side, it is there only if the neighbour on that side joins
    stride: Float32  # how far it swings, about the pivot, as its owner walks
    strike: Float32  # and as its owner strikes
    pivot_y: Float32
    pivot_z: Float32


@record
class Atlas:
    """Every texture and model."""

    texels: Rows[Int32]  # pixels, by [tile, mip level, row, column]
    facets: Rows[Facet]
    block_starts: Rows[Int32]  # the facets of a block state, from its start up to its end
    block_ends: Rows[Int32]
    cubes: Rows[bool]  # for each block state, whether its facets are the six sides in order
    model_starts: Rows[Int32]  # for each of `models.MODELS`, and one more
    model_radii: Rows[Float32]  # blocks from its origin that it can reach, however it swings
    item_tiles: Rows[Int32]  # by item code


@record
class Mesh:
    """The blocks in a box of a world, as quads. Positions count from the box's lowest corner."""

    x: int
    y: int
    z: int
    width: int  # cells along x
    height: int
    depth: int
    ceiling: int  # the height in the world above which blocks are left out
    cutaway: bool  # it is for a map
    blank: bool  # all of it is still to be made
    stamps: Rows[int]  # for each brick that the box meets, as it was when it was copied
    states: Rows[UInt16]  # [y, z, x], as are the next three
    parts: Rows[UInt8]  # that can be seen, as `cells` describes
    sky_light: Rows[UInt8]
    block_light: Rows[UInt8]
    palette: Rows[int]  # [sky light, block light]
    ground: Rows[Quad]  # beyond the box
    quads: Rows[Quad]  # by slot
    bounds: Rows[Int16]  # of each slot's quad, as `culling` describes
    order: Rows[int]  # of drawing, as `filing` describes
    quad_count: int  # more than there is room for means that they must be made again
    solid_count: int  # those that are not blended, which come first
    slots_used: int  # no quad is in a later one
    zenith: int  # this and the next two are the colours of the sky
    horizon: int
    cloud: int


@record
class MeshKey:
    """All that decides what one world's mesh is."""

    digest: int  # of the rest, and of the world's own blocks
    ceiling: int
    darkness: int
    middle_x: int  # of the patch that the agent is in
    middle_z: int
    x0: int  # these six are the first and last cells in sight that the world itself has built
    y0: int
    z0: int
    x1: int
    y1: int
    z1: int


@record
class MeshJob:
    """One world's mesh."""

    mesh: Ref[Mesh]
    due: bool  # this world is to bring it up to date


@record
class MeshScratch:
    """Room for one thread to bring a mesh up to date in."""

    atlas: Ref[Atlas]
    stale: Rows[UInt8]  # for each cell, by rank, the parts that are to be made again
    differences: int  # the traits in which some block has changed
    losses: Rows[UInt8]  # of light that enters each cell
    levels: Rows[UInt8]  # this and the next hold light as it spreads
    brighter: Rows[UInt8]
    entries: Rows[int]  # those of the new quads, sorted
    group_starts: Rows[int]  # among them


@record
class CameraPose:
    """Where one world is seen from."""

    mesh: Ref[Mesh]
    wanted: bool  # if not, its frame is left as it is
    role: int  # the agent that the camera follows
    x: float  # x, y, z: what the camera is `Canvas.distance` behind
    y: float
    z: float
    yaw: float
    pitch: float
    body_x: float  # where the agent is drawn, which a film eases from where it is
    body_y: float
    body_z: float
    body_yaw: float
    body_pace: float  # blocks a tick


@record
class Vector:
    """A `Point` that can be kept in a record."""

    x: float
    y: float
    z: float


@record
class Waiting:
    """A quad that is about to be drawn."""

    quad: Quad
    label: int


@record
class Canvas:
    """The picture that one thread is drawing, and how."""

    atlas: Ref[Atlas]
    colours: Rows[Int32]  # pixels. This and the next have LANES to spare at the end
    nearness: Rows[Float32]  # 1 / depth; 0 where nothing has been drawn
    waiting: Rows[Waiting]  # room for one in each lane
    waiting_count: int
    figures: Rows[float]  # of those, as `projection` describes
    lefts: Rows[Int32]  # this and the next are the ends of a quad's span, for each row
    rights: Rows[Int32]
    span_rows: Rows[Int32]  # those in which it has one
    in_view: Rows[UInt8]  # a bit for each slot of the mesh
    visible: Rows[Int32]  # the slots to draw, in order
    width: int
    height: int
    samples: int  # pixels of the canvas along each side of a pixel of the frame
    focal: float  # pixels that one block spans at a depth of one block
    distance: float  # blocks; 0 is the first person
    drawn_back: float  # as much of that as there is room for, in this frame
    overhead: bool  # it is a map
    entities: bool
    hands: bool
    labels: Rows[int]  # for a colour map, one for each kind of entity; otherwise none
    sky_label: int

    eye: Vector  # within the mesh
    across: Vector  # these three turn an offset from the eye into (column, row, 1) times depth
    down: Vector
    ahead: Vector
    haze: int  # the colour that far things fade into
    label: int  # of the entity that is being drawn, or else BY_TEXTURE
    frame: int  # of animated textures
    quad: Quad  # room for the piece of an entity that is being drawn
