"""An agent's observation as plain numbers, taken on every tick. `reporting/` makes it JSON."""

from oresund.game.blocks.containers import (
    ENDER_CHEST,
    container_stack,
    ender_chest_cell,
    find_container,
    slots_of,
)
from oresund.game.data.mobs import ITEM
from oresund.game.entities.pool import GROUPS, group_of
from oresund.game.geometry import eye_of
from oresund.game.inventory import stack_in
from oresund.game.player.combat import reaches_of
from oresund.game.state import CHEST_SLOTS, INVENTORY_SLOTS, NOBODY, Entity, World
from oresund.game.tick import DYING_TICKS
from oresund.game.world.raycast import look_vector
from oresund.game.world.storage import block_at
from oresund.kernels import Float32, Ref, Rows, inlined, kernel, record
from oresund.sim.commands.parser import CONTAINER_KINDS
from oresund.sim.observations import vector
from oresund.sim.observations.sensors import (
    NO_SUBGOAL,
    RAY_LENGTH,
    discrete_cell,
    distance_to,
    is_in_range,
    line_of_sight,
    next_subgoal,
    read_compass,
    read_grid,
)
from oresund.sim.state import Episode, Sensor, SensorTable

ENTITY_NUMBERS, STATS_NUMBERS = 12, 18
MISSED, BLOCK, ENTITY = range(3)  # what a ray hit
MAX_FIXED_NUMBERS = 4 + 2 * (INVENTORY_SLOTS + CHEST_SLOTS)  # any sensor but ENTITIES


@record
class Readings:
    """One agent's raw observation. Each sensor except a grid appends to `numbers`, in order."""

    sensor_table: Ref[SensorTable]
    cells: Rows[Float32]  # the grids' block ids
    numbers: Rows[float]
    count: int  # the numbers in use
    tick: int  # since the mission began


@kernel
def take_readings(episode: Episode, readings: Readings) -> bool:
    """Read all of an agent's sensors. False if `numbers` is too short."""
    world = episode.world
    total = world.living_count + world.item_count + world.cart_count + world.projectile_count
    readings.count, readings.tick = 0, world.tick - episode.began
    for sensor in readings.sensor_table.sensors:
        most = 1 + ENTITY_NUMBERS * total if sensor.kind == vector.ENTITIES else MAX_FIXED_NUMBERS
        if readings.count + most > len(readings.numbers):
            return False
        _read(episode, readings, sensor)
    return True


@inlined
def _read(episode: Episode, readings: Readings, sensor: Sensor) -> None:
    world, role = episode.world, int(sensor.role)
    if sensor.kind == vector.STATS:
        _stats(world, role, readings)
    elif sensor.kind == vector.GRID:
        read_grid(world, readings.sensor_table, sensor, readings.cells)
    elif sensor.kind == vector.ENTITIES:
        _entities(world, sensor, readings)
    elif sensor.kind == vector.RAY:
        _ray(world, role, readings)
    elif sensor.kind == vector.INVENTORY:
        _inventory(world, sensor, readings)
    elif sensor.kind == vector.DISTANCE:
        _put(readings, distance_to(world.living[role], sensor.x0, sensor.y0, sensor.z0))
    elif sensor.kind == vector.SUBGOAL:
        _subgoal(episode, role, readings)
    elif sensor.kind == vector.COMPASS:
        carried, way, offset = read_compass(episode, role)
        _put3(readings, carried, offset, 0)
        _put3(readings, episode.compass.x, episode.compass.y, episode.compass.z)
        _put3(readings, way.x, way.y, way.z)
    else:
        x, z = discrete_cell(world.living[role])
        _put3(readings, x, z, 0)


@inlined
def _put(readings: Readings, number: float) -> None:
    readings.numbers[readings.count] = number
    readings.count += 1


@kernel
def _put3(readings: Readings, a: float, b: float, c: float) -> None:
    _put(readings, a)
    _put(readings, b)
    _put(readings, c)


@inlined
def _subgoal(episode: Episode, role: int, readings: Readings) -> None:
    """Append whether a subgoal is left; if so its index, yaw delta, count left and position."""
    index, turn = next_subgoal(episode, role)
    _put(readings, 0 if index == NO_SUBGOAL else 1)
    if index != NO_SUBGOAL:
        goal = episode.subgoals[index]
        _put3(readings, index, turn, episode.agents[role].end_subgoal - index)
        _put3(readings, goal.x, goal.y, goal.z)


@kernel
def _stats(world: World, role: int, readings: Readings) -> None:
    player, body = world.players[role], world.living[role]
    _put3(readings, player.travelled, world.tick - player.alive_since, player.mobs_killed)
    _put3(readings, player.players_killed, player.tenths_taken, player.tenths_dealt)
    _put3(readings, body.health, player.food, body.dead_ticks < DYING_TICKS)
    _put3(readings, body.x, body.y, body.z)
    _put3(readings, body.air, body.pitch, body.yaw)
    _put3(readings, world.time, world.tick, 0)


@kernel
def _entity(entity: Entity, readings: Readings) -> None:
    _put3(readings, entity.serial, entity.kind, entity.item)
    _put3(readings, entity.x, entity.y, entity.z)
    _put3(readings, entity.vx, entity.vy, entity.vz)
    _put3(
        readings, entity.yaw, entity.pitch, entity.count if entity.kind == ITEM else entity.health
    )


@kernel
def _entities(world: World, sensor: Sensor, readings: Readings) -> None:
    """Append the number of entities in range, and then each of them."""
    count_at = readings.count
    _put(readings, 0)
    for group in range(GROUPS):
        entities, count = group_of(world, group)
        for slot in range(count):
            if is_in_range(world.living[sensor.role], entities[slot], sensor):
                readings.numbers[count_at] += 1
                _entity(entities[slot], readings)


@kernel
def _ray(world: World, role: int, readings: Readings) -> None:
    """Append the hit's type, distance and whether it is in reach; then the entity or the block."""
    seen, body = line_of_sight(world, role), world.living[role]
    distance, reaches = seen.fraction * RAY_LENGTH, reaches_of(world.players[role])
    if seen.slot != NOBODY:
        _put3(readings, ENTITY, distance, distance <= reaches[0])
        _entity(group_of(world, seen.group)[0][seen.slot], readings)
    elif seen.fraction <= 1:
        eye, line = eye_of(body), look_vector(body, distance)
        _put3(readings, BLOCK, distance, distance <= reaches[1])
        _put3(readings, eye.x + line.x, eye.y + line.y, eye.z + line.z)
        _put3(readings, seen.cell[0], seen.cell[1], seen.cell[2])
        _put(readings, block_at(world, *seen.cell))
    else:
        _put3(readings, MISSED, 0, 0)


@kernel
def _inventory(world: World, sensor: Sensor, readings: Readings) -> None:
    """Append the held slot, the kind and size of any container in view, and then each stack."""
    role, slots, kind, size, container = int(sensor.role), int(sensor.x1), 0, 0, NOBODY
    if slots == INVENTORY_SLOTS:
        seen = line_of_sight(world, role)
        state = block_at(world, *seen.cell)
        if seen.slot == NOBODY and seen.fraction * RAY_LENGTH <= reaches_of(world.players[role])[1]:
            kind = CONTAINER_KINDS[state >> 4]
            size = slots_of(state) * (kind != 0)
            container = find_container(
                world, ender_chest_cell(role) if state >> 4 == ENDER_CHEST else seen.cell
            )
    _put3(readings, world.players[role].held_slot, kind, size)
    for slot in range(slots + size):
        empty = slot >= slots and container == NOBODY
        stack = stack_in(world, role, min(slot, slots - 1))
        if slot >= slots and not empty:
            stack = container_stack(world, container, slot - slots)
        _put(readings, 0 if empty else stack.item)
        _put(readings, 0 if empty else stack.count)
