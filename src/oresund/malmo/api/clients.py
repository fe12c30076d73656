"""The Minecraft instances that a program lists for its missions."""

from dataclasses import dataclass, field
from operator import index

from oresund.malmo.messages import DEFAULT_PORT


class ClientInfo:
    """The address and ports of one instance."""

    def __init__(
        self, ip_address: str = "", control_port: int | None = None, command_port: int = 0
    ) -> None:
        usual = DEFAULT_PORT if ip_address else 0
        self.ip_address = ip_address
        self.control_port = usual if control_port is None else index(control_port)
        self.command_port = index(command_port)

    def __str__(self) -> str:
        return f"ClientInfo: {self.ip_address}:{self.control_port}:{self.command_port}"


@dataclass
class ClientPool:
    """Instances, in the order in which they are tried."""

    clients: list[ClientInfo] = field(default_factory=list)

    def add(self, client: ClientInfo) -> None:
        self.clients.append(client)

    def __str__(self) -> str:
        listed = "".join(f"\n    {client}" for client in self.clients)
        return f"ClientPool:{listed}" if listed else "ClientPool (empty)"
