import threading
from contextlib import ExitStack

import pytest

from oresund.malmo import venue
from oresund.malmo.clock import SECOND, Clock
from oresund.malmo.errors import say_once
from oresund.malmo.running.virtual_clock import VirtualClock


@pytest.fixture(autouse=True)
def simulated(monkeypatch):
    """Fresh clients, by a clock that `wait_ticks` moves."""
    say_once.cache_clear()
    monkeypatch.setattr(venue, "current", venue.Venue(VirtualClock(1_600_000_000 * SECOND), 0))


@pytest.fixture
def over_the_wire(monkeypatch):
    """A pool's addresses are really called."""
    from oresund.malmo.wire.client import RemoteVenue

    monkeypatch.setattr(venue, "current", RemoteVenue(Clock()))


@pytest.fixture
def serve(over_the_wire):
    """Starts a server with so many clients. It has their `ports`, and the `notes` that it made."""
    from oresund.malmo.wire.server import Server
    from oresund.malmo.wire.warming import warm_up

    def start(clients=1, ports=None, **options):
        notes = []
        server = Server("127.0.0.1", ports or [0] * clients, tell=notes.append, seed=0, **options)
        server.notes, server.ports = notes, [address.port for address in server.addresses]
        thread = threading.Thread(target=server.serve)
        thread.start()
        stack.callback(thread.join)
        stack.callback(server.stop)
        return server

    warm_up()
    with ExitStack() as stack:
        yield start
