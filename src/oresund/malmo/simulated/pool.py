"""The stand-in clients of one process. Any of them can join a world that another has opened."""

import gc
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from oresund.errors import OresundError
from oresund.malmo.clock import Clock
from oresund.malmo.errors import MissionException
from oresund.malmo.interfaces import Listener, Place
from oresund.malmo.matchmaking import RESERVATION, busy, warming_up
from oresund.malmo.messages import LOOPBACK, NAMESPACES, Address, MissionInit
from oresund.malmo.simulated.session import Seat, Session
from oresund.malmo.simulated.video import producers_of
from oresund.malmo.timestamped import FrameFormat
from oresund.malmo.tree import Node
from oresund.mission import FileWorldGenerator, Mission, parse_mission
from oresund.sim.live import GameInstance

MISSIONS_KEPT = 8
LONGEST_SIDE = 4096  # pixels


class SimulatedClients:
    """`tell` gets notes for the user, `tally` each mission's ticks, and `GameInstance` the `options`."""

    def __init__(
        self,
        clock: Clock,
        seed: int | None,
        *,
        tell: Callable[[str], None],
        tally: Callable[[int], None] = lambda ticks: None,
        opens_saves: bool = True,
        **options: Path | int | None,
    ) -> None:
        self.clock, self.tell, self.tally = clock, tell, tally
        self.lock = threading.RLock()  # over who has which client; a session has its own
        self._seed, self._opens_saves = seed, opens_saves
        self._options: dict[str, Any] = options
        self._clients: dict[Address, StandIn] = {}
        self._games = 0

    def client_at(self, address: Address) -> "StandIn":
        """There is one at every address."""
        key = address._replace(host=LOOPBACK) if address.host == "localhost" else address
        with self.lock:
            if key not in self._clients:
                self._clients[key] = StandIn(self, key)
            return self._clients[key]

    def new_game(self) -> GameInstance:
        """Each has a random stream of its own."""
        seed = None if self._seed is None else self._seed + (self._games << 32)
        self._games += 1
        return GameInstance(seed, tell=self.tell, **self._options)

    def read(self, init: MissionInit) -> Mission:
        """The mission, if it asks for nothing that it may not have."""
        mission = _parsed(init.mission)
        if isinstance(mission.server.handlers.generator, FileWorldGenerator):
            if not self._opens_saves:
                raise OresundError("this server opens no saved worlds: start it with --saves DIR.")
        return mission

    def seat_for(self, init: MissionInit, listener: Listener) -> Place | None:
        """In the world that a role other than 0 asks to join. The caller holds the lock."""
        return self.own_seat_for(init, listener)

    def own_seat_for(self, init: MissionInit, listener: Listener) -> Seat | None:
        """The same, if one of this hall's clients has opened that world."""
        wanted = init.server, init.experiment
        for seat in (client.seat for client in self._clients.values()):
            if isinstance(seat, Seat) and (seat.server, seat.experiment) == wanted:
                if seat.session.awaits(init.role):
                    return seat.session.admit(init, listener)
        return None

    def forget_worlds(self) -> None:
        """Later missions get new ones. Any that is under way goes on."""
        for client in list(self._clients.values()):
            client.forget_world()
        _parsed.cache_clear()
        gc.collect()

    def is_idle(self) -> bool:
        """Whether no mission is under way."""
        return all(client.is_idle() for client in list(self._clients.values()))

    def close(self) -> None:
        """End every mission."""
        for client in list(self._clients.values()):
            if seat := client.seat:
                seat.close()


class StandIn:
    """A `Client`. Like Minecraft, it keeps its world from one mission to the next."""

    def __init__(self, hall: SimulatedClients, address: Address) -> None:
        self.address = address
        self.seat: Place | None = None
        self._hall = hall
        self._game: GameInstance | None = None
        self._reserved_for, self._reserved_until = "", 0
        self._building_for: str | None = None

    def localised(self, request: Node) -> MissionInit:
        """A `<MissionInit>` from the network, where this machine may go by any name."""
        init = MissionInit.from_node(request)
        init.server = init.server and init.server._replace(host=self.address.host)
        return init

    def is_idle(self) -> bool:
        """It may be reserved all the same."""
        return self._building_for is None and not ((seat := self.seat) and seat.is_taken())

    def _is_reserved(self) -> bool:
        return self._hall.clock.now() < self._reserved_until

    def reserve(self, experiment: str, period: int = RESERVATION) -> bool:
        with self._hall.lock:
            if not self.is_idle() or self._is_reserved():
                return False
            self._reserved_for, self._reserved_until = experiment, self._hall.clock.now() + period
            return True

    def cancel(self) -> None:
        self._reserved_until = 0

    def find_server(self, experiment: str) -> Address | None:
        with self._hall.lock:
            if self._building_for == experiment:
                raise warming_up()
            if self.seat and self.seat.is_taken() and self.seat.experiment == experiment:
                return self.seat.server
            return None

    def start(
        self, init: MissionInit, formats: Sequence[FrameFormat], listener: Listener
    ) -> Place | None:
        with self._hall.lock:
            if not self.is_idle() or (
                self._is_reserved() and self._reserved_for != init.experiment
            ):
                return None
            if init.role:
                seat = self._hall.seat_for(init, listener)
                return self._sit(seat) if seat else None
            self._building_for, self.seat = init.experiment, None
        try:
            with self._hall.lock:
                game = self._game = self._game or self._hall.new_game()
            return self._sit(self._open(game, init).admit(init, listener))
        finally:
            self._building_for = None

    def _open(self, game: GameInstance, init: MissionInit) -> Session:
        hall = self._hall
        try:
            mission = hall.read(init)
            match = game.start(mission)
        except OresundError as error:
            # Programs retry on this exception, and many never print it.
            refusal = MissionException(f"the mission cannot be played: {error}")
            hall.tell(refusal.message)
            refusal.is_told = True
            raise refusal from None
        return Session(match, mission, self.address, init.experiment, hall.clock, hall.tally)

    def _sit(self, seat: Place) -> Place:
        self.cancel()
        self.seat = seat
        return seat

    def forget_world(self) -> None:
        """The next mission gets a new one."""
        self._game = None

    def kill(self) -> bool:
        with self._hall.lock:
            if not self.is_idle() or self._is_reserved():
                raise busy(self.address)
            self._game = self.seat = None
            return True


@lru_cache(MISSIONS_KEPT)
def _parsed(text: str) -> Mission:
    """A learner plays the same mission again and again."""
    mission = parse_mission(text.replace("<Mission", f"<Mission {NAMESPACES}", 1))
    for producer in (each for agent in mission.agents for each in producers_of(agent)):
        if max(producer.format.width, producer.format.height) > LONGEST_SIDE:
            raise OresundError(f"a frame can be at most {LONGEST_SIDE} pixels wide and high.")
    return mission
