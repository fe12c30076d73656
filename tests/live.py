"""A mission played as Malmo's programs play it: commands as text, and observations as JSON."""

import json

from scenario import mission_xml

from oresund import mission as xml
from oresund.sim.live import GameInstance

STATS = "<ObservationFromFullStats/>"
CHAT = "<ChatCommands/>"
INVENTORY = '<InventoryCommands/><ObservationFromFullInventory flat="false"/>'
NEARBY = """<ObservationFromNearbyEntities>
    <Range name="entities" xrange="200" yrange="200" zrange="200"/>
</ObservationFromNearbyEntities>"""


def grid(first, last, absolute=False):
    corners = "".join(
        f'<{tag} x="{x}" y="{y}" z="{z}"/>' for tag, (x, y, z) in (("min", first), ("max", last))
    )
    coordinates = f'absoluteCoords="{str(absolute).lower()}"'
    inside = f'<Grid name="grid" {coordinates}>{corners}</Grid>'
    return f"<ObservationFromGrid>{inside}</ObservationFromGrid>"


class Live:
    """Takes the arguments of `mission_xml`."""

    def __init__(self, *args, seed=0, **options):
        self.told = []
        self.game = GameInstance(seed, tell=self.told.append)
        self.start(*args, **options)

    def start(self, *args, **options):
        """The next mission, in the same game."""
        self.run = self.game.start(xml.parse_mission(mission_xml(*args, **options)))
        return self

    def send(self, *commands, role=0):
        for text in commands:
            self.run.send(role, text)
        return self

    def tick(self, count=1):
        for _ in range(count):
            self.run.advance()
        return self

    def do(self, *commands, role=0):
        """A tick for each command."""
        for text in commands:
            self.send(text, role=role).tick()
        return self

    def slash(self, *commands):
        return self.do(*(f"chat /{text}" for text in commands))

    def seen(self, role=0):
        return json.loads(self.run.observation(role))

    def __getitem__(self, key):
        return self.seen()[key]

    def entities(self, name):
        return [each for each in self["entities"] if each["name"] == name]

    def carried(self, inventory="inventory"):
        """By slot."""
        stacks = [each for each in self["inventory"] if each["inventory"] == inventory]
        return {each["index"]: f"{each['quantity']} {each['type']}" for each in stacks}

    def reward(self, role=0):
        return sum(self.run.take_reward(role).values())
