"""Messages on a socket. Agents send lines; games send four bytes of length, and then the data."""

import socket
import struct
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from oresund.malmo.timestamped import Drawn, FrameFormat, Picture, Pose

LENGTH = struct.Struct("!I")
POSE = struct.Struct("!5f")  # comes before the pixels of a frame
CHUNK = 2**18  # bytes to read at a time
CONNECTING_TIME = 3.0  # seconds
LONGEST_STALL = (
    10.0  # seconds for which a server waits for a peer that should be sending or reading
)

RESERVE, CANCEL = "MALMO_REQUEST_CLIENT:", "MALMO_CANCEL_REQUEST"
FIND_SERVER, KILL = "MALMO_FIND_SERVER", "MALMO_KILL_CLIENT"
OK, BUSY, ERROR, NOT_KILLABLE = "MALMOOK", "MALMOBUSY", "MALMOERROR", "MALMOERRORNOTKILLABLE"
SERVER, NO_SERVER, NO_SERVER_YET = "MALMOS", "MALMONOSERVER", "MALMONOSERVERYET"
PING = '<?xml version="1.0" encoding="UTF-8"?><ping/>'


class ProtocolError(ConnectionError):
    """The peer has broken the rules, which costs it the connection."""


def connect(host: str, port: int) -> socket.socket:
    """With a time-out, which the socket keeps. Malmo speaks only IPv4."""
    connection = socket.socket()
    try:
        connection.settimeout(CONNECTING_TIME)
        connection.connect((host, port))
    except BaseException:
        connection.close()
        raise
    return tuned(connection)


def tuned(connection: socket.socket) -> socket.socket:
    """Small messages go at once, and a peer whose machine has gone is noticed in the end."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    return connection


def framed(*messages: bytes | str) -> bytes:
    """Each with its length before it."""
    encoded = (each.encode() if isinstance(each, str) else each for each in messages)
    return b"".join(LENGTH.pack(len(data)) + data for data in encoded)


def decoded(data: bytes) -> str:
    """Whatever the bytes are."""
    return data.decode(errors="replace")


def read_message(stream: BinaryIO, limit: int) -> bytes:
    """Wait for one whole message."""
    header = stream.read(LENGTH.size)
    if len(header) == LENGTH.size:
        length = _length_in(header, limit)
        if len(data := stream.read(length)) == length:
            return data
    raise ConnectionResetError("the peer has closed the connection")


def _length_in(data: bytes | bytearray, limit: int) -> int:
    length: int = LENGTH.unpack_from(data)[0]
    if length > limit:
        raise ProtocolError(f"a message of {length:,} bytes is over the limit of {limit:,}")
    return length


class Splitter:
    """Cuts a stream into messages or lines, as pieces of it arrive."""

    def __init__(self, limit: int) -> None:
        self._limit, self._held = limit, bytearray()

    def messages(self, data: bytes) -> Iterator[bytes]:
        """Those that this piece completes."""
        self._held += data
        while len(self._held) >= LENGTH.size:
            if len(self._held) < (end := LENGTH.size + _length_in(self._held, self._limit)):
                return
            message = bytes(self._held[LENGTH.size : end])
            del self._held[:end]
            yield message

    def lines(self, data: bytes) -> list[str]:
        """Likewise."""
        *lines, self._held = pieces = (self._held + data).split(b"\n")
        if max(map(len, pieces)) > self._limit:
            raise ProtocolError(f"a line is over the limit of {self._limit:,} bytes")
        return [decoded(bytes(line)).removesuffix("\r") for line in lines]


def upturned(pixels: bytes | bytearray, height: int) -> bytes:
    """OpenGL's rows, and so the protocol's, run from the bottom."""
    return np.frombuffer(pixels, np.uint8).reshape(height, -1)[::-1].tobytes()


def frame_size(form: FrameFormat) -> int:
    """In bytes."""
    return POSE.size + form.width * form.height * form.channels


def write_frame(picture: Picture, form: FrameFormat) -> bytes:
    """As a game sends it."""
    return POSE.pack(*picture.pose) + upturned(picture.pixels, form.height)


def read_frame(data: bytes, form: FrameFormat) -> Drawn:
    """The reverse of `write_frame`."""
    if len(data) != frame_size(form):
        raise ProtocolError(f"a frame has {len(data):,} bytes, not {frame_size(form):,}")
    return Drawn(Pose(*POSE.unpack_from(data)), bytearray(upturned(data[POSE.size :], form.height)))
