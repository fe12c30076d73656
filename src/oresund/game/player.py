"""A player's own motion, which the game's client works out: sprinting, crouching and effort."""

import math

from oresund.game.collision import is_free
from oresund.game.entities import AIR_SPEED, is_alive, spawn
from oresund.game.entity_facts import FACTS, PLAYER
from oresund.game.geometry import Box, Point, box_of
from oresund.game.hunger import FULL_FOOD
from oresund.game.liquids import notice_liquids
from oresund.game.state import Entity, Player, World
from oresund.game.walking import JUMP_WAIT, SPRINT_SCALE, stride
from oresund.kernels import f32, inlined, kernel

STANDING_HEIGHT, STANDING_EYE = FACTS[PLAYER]["height"], FACTS[PLAYER]["eye_height"]
CROUCHING_HEIGHT, CROUCHING_EYE = f32(1.65), f32(1.54)
SHIELD_PACE = f32(0.2)
SPRINT_PUSH = f32(0.8)  # of full forward
SPRINT_WINDOW = 7  # ticks within which a second push starts a sprint
FOOD_TO_SPRINT = 7
JUMP_EXHAUSTION, SPRINT_JUMP_EXHAUSTION = 0.05, 0.2
SPRINT_EXHAUSTION, SWIM_EXHAUSTION = 0.1, 0.01  # a block
LONG_AGO = -1000  # a tick before any that matters


@kernel
def add_player(world: World, position: Point, yaw: float, pitch: float) -> None:
    """Add the next player, fed and rested. Players come before any mob."""
    role = spawn(world, PLAYER, position, yaw)
    player = world.players[role]
    world.living[role].pitch = pitch
    player.food, player.saturation, player.swung_at = FULL_FOOD, FULL_FOOD, LONG_AGO


@kernel
def move_player(world: World, role: int) -> None:
    """One tick of motion, from the controls in its entity."""
    player, body = world.players[role], world.living[role]
    notice_liquids(world, body)
    if not is_alive(body):
        body.forward, body.strafe, body.jumping = 0, 0, False
    if player.shield_ticks:
        body.forward, body.strafe = body.forward * SHIELD_PACE, body.strafe * SHIELD_PACE
    _update_sprint(player, body)
    x, z = body.x, body.z
    if not body.riding:
        stride(world, body)
    body.air_speed = AIR_SPEED * SPRINT_SCALE if body.sprinting else AIR_SPEED  # so, a tick late
    if body.sneaking or body.height != STANDING_HEIGHT:
        _crouch_or_stand(world, body)
    player.last_step = math.sqrt((body.x - x) ** 2 + (body.z - z) ** 2)
    _tire(player, body)


@inlined
def _update_sprint(player: Player, body: Entity) -> None:
    """Two pushes forward in quick succession start a sprint, like a double tap of the key."""
    pushing = body.forward >= SPRINT_PUSH and not body.sneaking and player.food >= FOOD_TO_SPRINT
    player.sprint_window = 0 if player.shield_ticks else max(player.sprint_window - 1, 0)
    if pushing and not player.was_pushing and body.on_ground and not body.sprinting:
        if player.sprint_window:
            body.sprinting = True
        else:
            player.sprint_window = SPRINT_WINDOW
    body.sprinting &= pushing and not body.blocked
    player.was_pushing = pushing


@kernel
def _crouch_or_stand(world: World, body: Entity) -> None:
    x0, y0, z0, x1, _, z1 = box_of(body)
    if body.sneaking:
        body.height, body.eye_height = CROUCHING_HEIGHT, CROUCHING_EYE
    elif is_free(world, Box(x0, y0, z0, x1, y0 + STANDING_HEIGHT, z1)):
        body.height, body.eye_height = STANDING_HEIGHT, STANDING_EYE


@inlined
def _tire(player: Player, body: Entity) -> None:
    if body.jump_wait == JUMP_WAIT:
        player.exhaustion += SPRINT_JUMP_EXHAUSTION if body.sprinting else JUMP_EXHAUSTION
    if body.in_water:
        player.exhaustion += SWIM_EXHAUSTION * player.last_step
    elif body.sprinting and body.on_ground:
        player.exhaustion += SPRINT_EXHAUSTION * player.last_step
