"""Loading or compiling the kernels before there is an agent to keep waiting."""

from oresund.malmo.api import MissionRecordSpec, MissionSpec
from oresund.malmo.api.world_state import Inbox, Policies
from oresund.malmo.clock import Clock
from oresund.malmo.matchmaking import join
from oresund.malmo.messages import Address, MissionInit
from oresund.malmo.records.writer import Recorder
from oresund.malmo.simulated.hall import Hall
from oresund.malmo.simulated.session import Seat
from oresund.sim.mechanics import EVERY_MECHANIC, load_mechanics


def warm_up() -> None:
    """Play one tick of a small mission, and look at a frame."""
    load_mechanics(EVERY_MECHANIC)
    mission, hall = MissionSpec(), Hall(Clock(), 0, tell=lambda note: None)
    mission.requestVideo(16, 16)
    mission.allowAllChatCommands()
    mission.drawBlock(0, 230, 0, "stone")
    inbox, client = Inbox(Policies(), Recorder(MissionRecordSpec())), hall.client_at(Address())
    link = join([client], MissionInit(mission=mission.as_sent()), 1, (), inbox)
    link.send("move 1\nchat /setblock 0 231 0 stone")
    assert isinstance(client.seat, Seat)
    client.seat.session.match.advance()
    link.close()
    assert inbox.take().video_frames[-1].pixels
