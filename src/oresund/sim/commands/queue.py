"""The command queue, and running the commands that are due before a tick.

Continuous commands set state, which `apply_controls` turns into the player's input on every tick.
Discrete and absolute commands act instantly: a whole cell, a quarter turn or a teleport.
"""

import math

from oresund.game.capacity import request_subsystem
from oresund.game.entities.pool import is_alive, place
from oresund.game.geometry import FACINGS, Point, box_of, clamp, shifted
from oresund.game.inventory import hold_slot
from oresund.game.minecarts.riding import dismount
from oresund.game.physics.collision import is_free
from oresund.game.physics.locomotion import RESTING_VY, SNEAK_SCALE
from oresund.game.physics.movement import move
from oresund.game.player.motion import ITEM_USE_SLOWDOWN, count_travel, is_using_item, move_player
from oresund.game.rng import below, between
from oresund.game.state import HOTBAR_SLOTS, INTERACTION, INVENTORY_COMMANDS, Entity
from oresund.kernels import f32, inlined, kernel
from oresund.kernels.intrinsics import call, clear, copy_values
from oresund.sim.commands import parser
from oresund.sim.rewards.rules import (
    apply_event_rules,
    apply_state_rules,
    apply_touch_rules,
    count_command,
    is_over,
)
from oresund.sim.state import Agent, Command, Episode

EASING_TICKS = 6  # for `move` to reach its target
MAX_TURN_JITTER = 0.28  # ticks either way, so that a turn of 9 degrees ranges from 4 to 14
UNCOUNTED = 255  # as a `Command.verb`: a task's own command, which no reward or quota counts
MOUSE_DEGREES = 0.15  # for each unit that the mouse moves
LOOK_STEP = 45  # degrees
OFF_CENTRE = 0.01  # blocks, summed over x and z, beyond which a move is undone
LONGEST_AUTO_FALL = 256  # attempts, of up to a block each


@kernel
def send(episode: Episode, role: int, operation: int, argument: float) -> Command:
    """Queue a command, for the next tick unless there is lag. The caller may fill in more of it."""
    params, now = episode.params, episode.world.tick
    if episode.sent_at != now + 1:  # commands sent together arrive together, and none overtakes
        jitter = below(episode.world, params.lag_jitter + 1) if params.lag_jitter else 0
        episode.sent_at, episode.last_due = (
            now + 1,
            max(episode.last_due, now + params.lag + jitter),
        )
    command = episode.commands[episode.command_count]
    episode.command_count += 1
    clear(command)
    command.operation, command.verb, command.role, command.a = operation, UNCOUNTED, role, argument
    command.due = episode.last_due
    if operation >= parser.BREAK:
        request_subsystem(episode.world, INVENTORY_COMMANDS)
    elif operation in (parser.ATTACK, parser.USE) and argument > 0 and episode.world.sandbox:
        request_subsystem(episode.world, INTERACTION)
    return command


@kernel
def send_parsed(episode: Episode, parsed: Command, argument: float) -> None:
    """Queue a copy of a command, with this for its first argument."""
    command = send(episode, parsed.role, parsed.operation, argument)
    command.verb, command.in_turn, command.b, command.c = (
        parsed.verb,
        parsed.in_turn,
        parsed.b,
        parsed.c,
    )


@kernel
def run_commands(episode: Episode) -> bool:
    """Run the commands that are due. False if the mission ended part-way: no tick follows."""
    queue, done = episode.commands, 0
    while done < episode.command_count and queue[done].due <= episode.world.tick:
        command = queue[done]
        if done and queue[done - 1].operation >= parser.STEP:
            apply_state_rules(episode, True)  # only commands from STEP on can have moved the agent
        if is_over(episode):
            return False
        if not episode.agents[command.role].quit_handlers:
            _run_command(episode, command)
        done += 1
    episode.command_count -= done
    for number in range(episode.command_count if done else 0):
        copy_values(queue[number], queue[number + done])
    return True


@inlined
def _run_command(episode: Episode, command: Command) -> None:
    world = episode.world
    if command.operation < parser.KEY:
        _set_control(episode, command)
    elif command.operation < parser.STEP:
        _run_key_command(episode, command)
    elif is_alive(world.living[command.role]):
        if command.operation < parser.BREAK:
            _run_instant_command(episode, command)
        else:
            call(world.subsystems.kernels[INVENTORY_COMMANDS], (world, command))
            apply_event_rules(episode)
            world.event_count = 0
    episode.agents[command.role].turns += command.in_turn
    count_command(episode, command.role, command.verb)


@kernel
def _run_key_command(episode: Episode, command: Command) -> None:
    role, world = command.role, episode.world
    agent, body = episode.agents[role], world.living[role]
    if command.operation == parser.KEY:
        agent.keys = agent.keys & ~int(command.b) | int(command.b) * (command.a > 0)
    elif command.operation == parser.HOLD and command.a > 0:
        hold_slot(world, role, int(command.b))
    elif command.operation == parser.MOUSE:
        body.yaw += MOUSE_DEGREES * command.a
        body.pitch = clamp(body.pitch - MOUSE_DEGREES * command.b, -90, 90)
        notch = (command.c > 0) - (command.c < 0)
        hold_slot(world, role, (world.players[role].held_slot - notch) % HOTBAR_SLOTS)


@inlined
def _set_control(episode: Episode, command: Command) -> None:
    role, operation, amount = command.role, command.operation, clamp(command.a, -1, 1)
    agent, player, body = (
        episode.agents[role],
        episode.world.players[role],
        episode.world.living[role],
    )
    if operation == parser.MOVE:
        if amount != agent.target_forward:
            agent.target_forward, agent.easing_ticks = amount, 0
    elif operation == parser.STRAFE:
        agent.strafe = amount
    elif operation == parser.TURN:
        agent.turn = amount
    elif operation == parser.PITCH:
        agent.pitch = amount
    elif operation == parser.JUMP:
        body.jumping = amount > 0
    elif operation == parser.CROUCH:
        body.sneaking = amount > 0
    elif operation == parser.ATTACK:
        player.attack_held = amount > 0
        player.clicked |= amount > 0
    else:
        player.use_held = amount > 0
        player.use_clicked |= amount > 0


@inlined
def _run_instant_command(episode: Episode, command: Command) -> None:
    role, operation, body = command.role, command.operation, episode.world.living[command.role]
    a, b, c = int(command.a), int(command.b), int(command.c)
    if body.riding and parser.TP <= operation <= parser.SET_PITCH:
        dismount(episode.world, role)
    if operation in (parser.STEP, parser.COMPASS_STEP):
        if operation == parser.STEP:
            ahead_x, ahead_z = FACINGS[heading_of(body)]
            a, b = a * ahead_x - b * ahead_z, a * ahead_z + b * ahead_x
        step(episode, role, a, c, b)
    elif operation in (parser.QUARTER_TURN, parser.LOOK):
        turn_or_look(episode, role, operation == parser.QUARTER_TURN, a)
    elif operation == parser.SET_YAW:
        body.yaw = command.a
    elif operation == parser.SET_PITCH:
        body.pitch = clamp(command.a, -90, 90)
    elif operation != parser.QUIT:  # QUIT takes effect through a rule on its verb
        _teleport(body, command)


@inlined
def _teleport(body: Entity, command: Command) -> None:
    """Set the position. The velocity is zeroed on each axis that is set."""
    x, y, z, whole = body.x, body.y, body.z, command.operation == parser.TP
    if whole or command.operation == parser.TP_X:
        x, body.vx = command.a, 0
    if whole or command.operation == parser.TP_Y:
        y, body.vy = command.b if whole else command.a, 0
    if whole or command.operation == parser.TP_Z:
        z, body.vz = command.c if whole else command.a, 0
    place(body, Point(x, y, z))


@inlined
def apply_controls(episode: Episode, role: int) -> None:
    """Ease `move` towards its target, and turn at the rates that `turn` and `pitch` have set."""
    agent, body = episode.agents[role], episode.world.living[role]
    if agent.easing_ticks < EASING_TICKS:
        agent.easing_ticks += 1
        fraction = f32(agent.easing_ticks) / f32(EASING_TICKS)
        agent.forward += (agent.target_forward - agent.forward) * fraction
    else:
        agent.forward = agent.target_forward
    body.forward, body.strafe = agent.forward, agent.strafe
    # Malmo lets the game scale the stored strafe in place, so it decays until it is sent again.
    if body.sneaking:
        agent.strafe *= SNEAK_SCALE
    if is_using_item(episode.world.players[role]):
        agent.strafe *= ITEM_USE_SLOWDOWN
    if agent.keys:
        _press_keys(body, agent.keys)
    if agent.turn != 0 or agent.pitch != 0:
        speed = (
            f32(agent.turn_speed * _jitter(episode, agent))
            if episode.params.turn_jitter
            else agent.turn_speed
        )
        body.yaw += agent.turn * speed
        body.pitch = clamp(body.pitch + agent.pitch * speed, -90, 90)


@kernel
def _jitter(episode: Episode, agent: Agent) -> float:
    """This tick's wall-clock length, in ticks: one that runs late shortens the next."""
    before, agent.turn_lead = (
        agent.turn_lead,
        between(episode.world, -MAX_TURN_JITTER, MAX_TURN_JITTER),
    )
    return 1 + agent.turn_lead - before


@kernel
def _press_keys(body: Entity, keys: int) -> None:
    body.forward = (keys & parser.FORWARD_KEY != 0) - (keys & parser.BACK_KEY != 0)
    body.strafe = (keys & parser.RIGHT_KEY != 0) - (keys & parser.LEFT_KEY != 0)
    body.sprinting |= keys & parser.SPRINT_KEY != 0


@inlined
def heading_of(body: Entity) -> int:
    """An index into `FACINGS`. Malmo rounds towards zero, so that a yaw of -90 counts as 0."""
    return int((body.yaw + 45) / 90) % 4


@kernel
def _extra_update(episode: Episode, role: int) -> None:
    """Malmo runs the player's physics once more after each discrete move, turn or look."""
    apply_controls(episode, role)
    move_player(episode.world, role)


@kernel
def turn_or_look(episode: Episode, role: int, turning: bool, sign: int) -> None:
    """Turn to the next compass point, or tilt the head."""
    body = episode.world.living[role]
    if turning:
        body.yaw = (heading_of(body) + sign) % 4 * 90
    else:
        body.pitch += sign * LOOK_STEP
    _extra_update(episode, role)


@kernel
def step(episode: Episode, role: int, dx: int, dy: int, dz: int) -> None:
    """Move by a cell. Knock-back from the last tick reaches Malmo's client only after this."""
    body = episode.world.living[role]
    knocked = body.hurt_until == episode.world.tick and body.on_ground and body.vy > 0
    velocity = body.vx, body.vy, body.vz
    if knocked:
        body.vx, body.vy, body.vz = 0, RESTING_VY, 0
    _try_step(episode, role, dx, dy, dz)
    if knocked:
        body.vx, body.vy, body.vz = velocity


@inlined
def _try_step(episode: Episode, role: int, dx: int, dy: int, dz: int) -> None:
    """Try a move. One that ends off a cell's centre fires the touch rules, and is undone."""
    world, agent = episode.world, episode.agents[role]
    body = world.living[role]
    if agent.auto_jump and dy == 0 and not is_free(world, shifted(box_of(body), dx, 0, dz)):
        dy = 1
    old_x, old_z = body.x, body.z
    _shift(episode, role, dx, dy, dz)
    for _ in range(LONGEST_AUTO_FALL if agent.auto_fall else 0):
        if body.on_ground:
            break
        _shift(episode, role, 0, math.floor(body.y - 1e-7) - body.y, 0)
    off_x, off_z = body.x - math.floor(body.x) - 0.5, body.z - math.floor(body.z) - 0.5
    if abs(off_x) + abs(off_z) > OFF_CENTRE:
        if episode.params.touch_rules:
            apply_touch_rules(episode, role, False)
        _shift(episode, role, old_x - body.x, 0, old_z - body.z)
    count_travel(world.players[role], body, math.hypot(body.x - old_x, body.z - old_z))


@kernel
def _shift(episode: Episode, role: int, dx: float, dy: float, dz: float) -> None:
    move(episode.world, episode.world.living[role], dx, dy, dz)
    _extra_update(episode, role)
