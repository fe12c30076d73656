"""The arithmetic of `vectors`, on a point in each lane."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from oresund.game.geometry import Point
from oresund.kernels import Rows
from oresund.kernels.compiling import in_python
from oresund.render import vectors
from oresund.render.lanes import LANES, Lanes, floats, lanewise, load

if TYPE_CHECKING:

    class Points(NamedTuple):
        """To Numba this is `Point` itself, whose fields can be of any type."""

        x: Lanes
        y: Lanes
        z: Lanes

else:
    Points = Point


def _widened(function: Callable[..., Any]) -> Any:
    return lanewise(in_python(function))


dot: Callable[[Points, Points | Point], Lanes] = _widened(vectors.dot)
cross: Callable[[Points, Points], Points] = _widened(vectors.cross)
scaled: Callable[[Points, Lanes | float], Points] = _widened(vectors.scaled)
moved: Callable[[Points, Points, Lanes | float], Points] = _widened(vectors.moved)


@lanewise
def spread(point: Point) -> Points:
    """The same in every lane."""
    return Points(floats(point.x), floats(point.y), floats(point.z))


@lanewise
def load_points(rows: Rows[Any], at: int) -> Points:
    """From all their x, then all their y and all their z."""
    return Points(load(rows, at), load(rows, at + LANES), load(rows, at + 2 * LANES))
