"""The one compiled call that draws a batch of worlds."""

from oresund.game.data.blocks import OPAQUE
from oresund.game.geometry import Point
from oresund.game.state import World
from oresund.game.world.storage import is_in
from oresund.kernels import Rows, Table, UInt8, inlined, kernel
from oresund.kernels.intrinsics import atomic_add, prefetch
from oresund.render.colours import WHOLE
from oresund.render.raster.culling import find_visible
from oresund.render.raster.entities import draw_entities, draw_hands
from oresund.render.raster.quads import add_quad, draw_waiting
from oresund.render.raster.sky import draw_sky
from oresund.render.state import ANIMATION_FRAMES, BY_TEXTURE, CameraPose, Canvas, Mesh
from oresund.render.vectors import Axes, axes_of, moved, scaled, store
from oresund.sim.state import Episode

RGB, RGBD = 3, 4  # channels
RED_AND_BLUE, GREEN = 0xFF00FF, 0xFF00  # the bits of a pixel
LOOK_AHEAD = 16  # quads: in a large batch a mesh has left the cache by its next frame
DEPTH_LEVELS = 8  # to a block
TICKS_PER_ANIMATION_FRAME = 3
CAMERA_STEP, CAMERA_CLEARANCE = 0.05, 0.3  # blocks


@kernel
def draw_worlds(
    canvas: Canvas,
    taken: Rows[int],
    episodes: Rows[Episode],
    shots: Rows[CameraPose],
    frames: Table[UInt8],
) -> None:
    """Fill a row of `frames` for each world. The threads share the count of worlds `taken`."""
    index = atomic_add(taken, 0, 1)
    while index < len(episodes):
        if shots[index].wanted:
            _draw_world(canvas, episodes[index].world, shots[index])
            _develop(canvas, frames[index])
        index = atomic_add(taken, 0, 1)


@inlined
def _draw_world(canvas: Canvas, world: World, shot: CameraPose) -> None:
    mesh, camera = shot.mesh, axes_of(shot.yaw, shot.pitch)
    _aim(canvas, world, shot, camera)
    _clear_depth(canvas)
    solid, visible = find_visible(canvas, mesh)
    _draw_blocks(canvas, mesh, 0, solid)
    draw_sky(canvas, world, mesh, camera)
    if canvas.entities:
        draw_entities(canvas, world, shot, camera)
    _draw_blocks(canvas, mesh, solid, visible)
    if canvas.hands:
        _clear_depth(canvas)
        draw_hands(canvas, world, shot, camera)
        draw_waiting(canvas)


@inlined
def _aim(canvas: Canvas, world: World, shot: CameraPose, camera: Axes) -> None:
    target, mesh = Point(shot.x, shot.y, shot.z), shot.mesh
    canvas.drawn_back = (
        canvas.distance if canvas.overhead else _room_behind(world, target, camera, canvas.distance)
    )
    eye = moved(target, camera.ahead, -canvas.drawn_back)
    store(canvas.eye, Point(eye.x - mesh.x, eye.y - mesh.y, eye.z - mesh.z))
    middle_column, middle_row = (canvas.width - 1) / 2, (canvas.height - 1) / 2
    store(canvas.across, moved(scaled(camera.ahead, middle_column), camera.left, -canvas.focal))
    store(canvas.down, moved(scaled(camera.ahead, middle_row), camera.up, -canvas.focal))
    store(canvas.ahead, camera.ahead)
    canvas.haze, canvas.label = mesh.horizon, BY_TEXTURE
    canvas.frame = world.tick // TICKS_PER_ANIMATION_FRAME % ANIMATION_FRAMES


@kernel
def _room_behind(world: World, target: Point, camera: Axes, wanted: float) -> float:
    """How far the camera can draw back before a wall would hide the agent."""
    back = 0.0
    while back < wanted:
        probe = moved(target, camera.ahead, -back - CAMERA_CLEARANCE)
        if is_in(world, probe.x, probe.y, probe.z, OPAQUE):
            return back
        back += CAMERA_STEP
    return wanted


@inlined
def _clear_depth(canvas: Canvas) -> None:
    nearness = canvas.nearness
    for at in range(len(nearness)):
        nearness[at] = 0


@kernel
def _draw_blocks(canvas: Canvas, mesh: Mesh, first: int, end: int) -> None:
    quads, visible = mesh.quads, canvas.visible
    for number in range(first, end):
        prefetch(quads, visible[min(number + LOOK_AHEAD, len(visible) - 1)], 1)
        add_quad(canvas, quads[visible[number]])
    draw_waiting(canvas)


@kernel
def _develop(canvas: Canvas, frame: Rows[UInt8]) -> None:
    """Turn the canvas into bytes."""
    if canvas.samples > 1:
        _shrink(canvas)
    colours, nearness = canvas.colours, canvas.nearness
    pixels = canvas.width * canvas.height // canvas.samples**2
    if len(frame) == pixels * RGB:
        for at in range(pixels):
            _put(frame, at * RGB, colours[at])
    else:
        for at in range(pixels):
            _put(frame, at * RGBD, colours[at])
            frame[at * RGBD + RGB] = int(min(DEPTH_LEVELS / nearness[at] + 0.5, 0xFF))


@inlined
def _put(frame: Rows[UInt8], at: int, pixel: int) -> None:
    frame[at], frame[at + 1], frame[at + 2] = pixel & 0xFF, pixel >> 8 & 0xFF, pixel >> 16 & 0xFF


@inlined
def _shrink(canvas: Canvas) -> None:
    """Average each square of samples, into the start of the canvas."""
    colours, samples, width, at = canvas.colours, canvas.samples, canvas.width, 0
    share = WHOLE // samples**2
    for row in range(0, canvas.height, samples):
        for column in range(0, width, samples):
            ends = green = 0
            for down in range(samples):
                for across in range(samples):
                    pixel = colours[(row + down) * width + column + across]
                    ends, green = ends + (pixel & RED_AND_BLUE), green + (pixel & GREEN)
            colours[at] = ends * share >> 8 & RED_AND_BLUE | green * share >> 8 & GREEN
            canvas.nearness[at] = canvas.nearness[row * width + column]
            at += 1
