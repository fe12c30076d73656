"""Assigns an agent to a client in a pool, following Malmo's steps."""

from collections.abc import Sequence
from itertools import islice

from oresund.malmo.clock import SECOND
from oresund.malmo.enums import MissionErrorCode
from oresund.malmo.errors import MissionException
from oresund.malmo.interfaces import Client, Link, Listener
from oresund.malmo.messages import Address, MissionInit
from oresund.malmo.timestamped import FrameFormat

RESERVATION_PERIOD = 20 * SECOND  # how long a client stays reserved for an experiment


def join(
    pool: Sequence[Client],
    init: MissionInit,
    agents: int,
    formats: Sequence[FrameFormat],
    listener: Listener,
) -> Link:
    """Role 0 reserves a client for every agent and opens the world. The others look for it."""
    if init.role:
        init.server = _find_server(pool, init.experiment)
        return _start(pool, init, formats, listener)
    reserved = list(islice((each for each in pool if each.reserve(init.experiment)), agents))
    try:
        if len(reserved) < agents:
            raise _too_few(pool, agents)
        return _start(reserved, init, formats, listener)
    except BaseException:
        for client in reserved:
            client.cancel()
        raise


def _start(
    pool: Sequence[Client], init: MissionInit, formats: Sequence[FrameFormat], listener: Listener
) -> Link:
    for step in range(len(pool)):
        client = pool[(init.role + step) % len(pool)]  # earlier roles will have the earlier ones
        init.client = client.address
        if link := client.start(init, formats, listener):
            return link
    raise _too_few(pool, 1)


def _find_server(pool: Sequence[Client], experiment: str) -> Address:
    failure = MissionException(
        f"no client in the pool has opened a world for the experiment {experiment!r}: start role 0 "
        "first. Roles in separate processes can share a world only through `oresund serve`.",
        MissionErrorCode.MISSION_SERVER_NOT_FOUND,
    )
    for client in pool:
        try:
            if server := client.find_server(experiment):
                return server
        except MissionException as error:
            failure = error
    raise failure


def warming_up() -> MissionException:
    """The error that `Client.find_server` raises while role 0's world is being built."""
    return MissionException(
        "the world of role 0 is not ready yet: try again shortly.",
        MissionErrorCode.MISSION_SERVER_WARMING_UP,
    )


def busy(address: Address) -> MissionException:
    """The error that `Client.kill` raises during a mission."""
    return MissionException(
        f"the client at {address} is busy: wait for its mission to end.",
        MissionErrorCode.MISSION_CAN_NOT_KILL_BUSY_CLIENT,
    )


def _too_few(pool: Sequence[Client], needed: int) -> MissionException:
    tried = ", ".join(str(client.address) for client in pool) or "nothing: the pool is empty"
    return MissionException(
        f"this mission needs {needed} available client{'s' * (needed > 1)}, and the pool has too "
        f"few that answer and are not busy. Tried {tried}.",
        MissionErrorCode.MISSION_INSUFFICIENT_CLIENTS_AVAILABLE,
    )
