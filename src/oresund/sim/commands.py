"""Queueing commands, and carrying them out before a tick."""

from oresund.game.chance import below
from oresund.game.entities import is_alive, place
from oresund.game.geometry import FACINGS, Point, clamp
from oresund.game.inventory import hold_slot
from oresund.game.riding import dismount
from oresund.game.room import want
from oresund.game.state import HANDLING, HANDS, HOTBAR_SLOTS, Entity
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import call, clear, copy_values
from oresund.sim import verbs
from oresund.sim.discrete import heading_of, step, turn_or_look
from oresund.sim.rules import count_command, is_over, pay_for_events, survey
from oresund.sim.state import Command, Episode

UNCOUNTED = 255  # in place of a verb: a task's own command, which no reward or quota sees
MOUSE_DEGREES = 0.15  # for each unit that the mouse moves


@kernel
def send(episode: Episode, role: int, operation: int, argument: float) -> Command:
    """Queue a command, for the next tick unless there is lag. The caller may fill in more of it."""
    plan, now = episode.plan, episode.world.tick
    if episode.sent_at != now + 1:  # commands sent together arrive together, and none overtakes
        jitter = below(episode.world, plan.lag_jitter + 1) if plan.lag_jitter else 0
        episode.sent_at, episode.last_due = now + 1, max(episode.last_due, now + plan.lag + jitter)
    command = episode.commands[episode.command_count]
    episode.command_count += 1
    clear(command)
    command.operation, command.verb, command.role, command.a = operation, UNCOUNTED, role, argument
    command.due = episode.last_due
    if operation >= verbs.BREAK:
        want(episode.world, HANDLING)
    elif operation in (verbs.ATTACK, verbs.USE) and argument > 0 and episode.world.sandbox:
        want(episode.world, HANDS)
    return command


@kernel
def send_parsed(episode: Episode, given: Command, argument: float) -> None:
    """Queue a copy of a command, with this for its first argument."""
    command = send(episode, given.role, given.operation, argument)
    command.verb, command.in_turn, command.b, command.c = (
        given.verb,
        given.in_turn,
        given.b,
        given.c,
    )


@kernel
def run_commands(episode: Episode) -> bool:
    """Carry out those that are due. False if the mission ended between two: no tick follows."""
    queue, done = episode.commands, 0
    while done < episode.command_count and queue[done].due <= episode.world.tick:
        command = queue[done]
        if done and queue[done - 1].operation >= verbs.STEP:
            survey(episode, True)  # only those commands can have moved the agent
        if is_over(episode):
            return False
        if not episode.agents[command.role].quit_handlers:
            _obey(episode, command)
        done += 1
    episode.command_count -= done
    for number in range(episode.command_count if done else 0):
        copy_values(queue[number], queue[number + done])
    return True


@inlined
def _obey(episode: Episode, command: Command) -> None:
    world = episode.world
    if command.operation < verbs.KEY:
        _set_control(episode, command)
    elif command.operation < verbs.STEP:
        _work_keys(episode, command)
    elif is_alive(world.living[command.role]):
        if command.operation < verbs.BREAK:
            _act_at_once(episode, command)
        else:
            call(world.mechanics.kernels[HANDLING], (world, command))
            pay_for_events(episode)
            world.event_count = 0
    episode.agents[command.role].turns += command.in_turn
    count_command(episode, command.role, command.verb)


@kernel
def _work_keys(episode: Episode, command: Command) -> None:
    role, world = command.role, episode.world
    agent, body = episode.agents[role], world.living[role]
    if command.operation == verbs.KEY:
        agent.keys = agent.keys & ~int(command.b) | int(command.b) * (command.a > 0)
    elif command.operation == verbs.HOLD and command.a > 0:
        hold_slot(world, role, int(command.b))
    elif command.operation == verbs.MOUSE:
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
    if operation == verbs.MOVE:
        if amount != agent.target_pace:
            agent.target_pace, agent.easing_ticks = amount, 0
    elif operation == verbs.STRAFE:
        agent.strafe = amount
    elif operation == verbs.TURN:
        agent.turn = amount
    elif operation == verbs.PITCH:
        agent.pitch = amount
    elif operation == verbs.JUMP:
        body.jumping = amount > 0
    elif operation == verbs.CROUCH:
        body.sneaking = amount > 0
    elif operation == verbs.ATTACK:
        player.attack_held = amount > 0
        player.clicked |= amount > 0
    else:
        player.use_held = amount > 0
        player.use_clicked |= amount > 0


@inlined
def _act_at_once(episode: Episode, command: Command) -> None:
    role, operation, body = command.role, command.operation, episode.world.living[command.role]
    a, b, c = int(command.a), int(command.b), int(command.c)
    if body.riding and verbs.TP <= operation <= verbs.SET_PITCH:
        dismount(episode.world, role)
    if operation in (verbs.STEP, verbs.COMPASS_STEP):
        if operation == verbs.STEP:
            ahead_x, ahead_z = FACINGS[heading_of(body)]
            a, b = a * ahead_x - b * ahead_z, a * ahead_z + b * ahead_x
        step(episode, role, a, c, b)
    elif operation in (verbs.QUARTER_TURN, verbs.LOOK):
        turn_or_look(episode, role, operation == verbs.QUARTER_TURN, a)
    elif operation == verbs.SET_YAW:
        body.yaw = command.a
    elif operation == verbs.SET_PITCH:
        body.pitch = clamp(command.a, -90, 90)
    elif operation != verbs.QUIT:  # that one is a rule about its verb
        _teleport(body, command)


@inlined
def _teleport(body: Entity, command: Command) -> None:
    """Each coordinate that is set loses its velocity."""
    x, y, z, whole = body.x, body.y, body.z, command.operation == verbs.TP
    if whole or command.operation == verbs.TP_X:
        x, body.vx = command.a, 0
    if whole or command.operation == verbs.TP_Y:
        y, body.vy = command.b if whole else command.a, 0
    if whole or command.operation == verbs.TP_Z:
        z, body.vz = command.c if whole else command.a, 0
    place(body, Point(x, y, z))
