"""Where things are from the agent's point of view."""

from oresund.game.geometry import sin_cos, wrap_degrees, yaw_towards
from oresund.game.state import Entity
from oresund.kernels import kernel


@kernel
def ahead_and_right(body: Entity, dx: float, dz: float) -> tuple[float, float]:
    """An offset, turned to the way that the agent faces."""
    sin, cos = sin_cos(body.yaw)
    return dz * cos - dx * sin, -dx * cos - dz * sin


@kernel
def turn_towards(body: Entity, x: float, z: float) -> float:
    """Degrees to the right that would face a place."""
    return wrap_degrees(yaw_towards(x - body.x, z - body.z) - body.yaw)
