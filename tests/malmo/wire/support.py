"""Talking to a server on loopback."""

import json

from malmo.support import eventually, started

from oresund.malmo.messages import Address, MissionInit
from oresund.malmo.wire import framing

LONG = 10**6  # ticks


def begun(*arguments, **options):
    host = started(*arguments, **options)
    eventually(lambda: host.peekWorldState().observations)
    return host


def ask(port, request):
    """Send a request and return the reply, or "" if the server closes the connection."""
    with framing.connect("127.0.0.1", port) as connection, connection.makefile("rb") as stream:
        connection.sendall(request)
        try:
            return framing.read_message(stream, 1024).decode()
        except ConnectionError:
            return ""


def is_free(port):
    return ask(port, b"MALMO_REQUEST_CLIENT:0.36.0:0:probe\n") == "MALMOOK"


class Env:
    """An agent that has started a mission by MalmoEnv's protocol."""

    def __init__(self, port, spec, role=0, server=None):
        self.socket = framing.connect("127.0.0.1", port)
        self.socket.settimeout(120)
        self._stream = self.socket.makefile("rb")
        init = MissionInit(mission=spec.as_sent(), experiment="test", role=role)
        init.server = server and Address(port=server)
        request = init.to_xml().partition("?>")[2]
        assert self.exchange(2, "<MalmoEnv/>", request, "test:0:0")[0] == b"\0\0\0\1"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stream.close()
        self.socket.close()

    def exchange(self, replies, *messages):
        self.socket.sendall(framing.framed(*messages))
        return [framing.read_message(self._stream, 2**30) for _ in range(replies)]

    def step(self, command):
        return json.loads(self.exchange(3, f"<Step2>{command}</Step2>")[2])
