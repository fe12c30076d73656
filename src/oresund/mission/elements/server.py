"""The root `Mission` element, and its server section: terrain, initial conditions and quits."""

from dataclasses import field
from typing import Annotated, Literal

from oresund.mission.element import Element
from oresund.mission.elements.agent import AgentSection
from oresund.mission.elements.decorators import (
    AnimationDecorator,
    BuildBattleDecorator,
    ClassroomDecorator,
    MazeDecorator,
    MovingTargetDecorator,
    NavigationDecorator,
    SnakeDecorator,
)
from oresund.mission.elements.drawing import DrawingDecorator
from oresund.mission.layout import ONE_OR_MORE, Attribute, Tag
from oresund.mission.values import Integer, MobNames

TICKS_PER_DAY = 24_000


class Time(Element):
    start_time: Annotated[int | None, Tag("StartTime"), Integer(0, TICKS_PER_DAY - 1)] = None
    allow_passage_of_time: Annotated[bool, Tag("AllowPassageOfTime")] = True


class ServerInitialConditions(Element):
    time: Time | None = None
    weather: Annotated[Literal["normal", "clear", "rain", "thunder"], Tag("Weather")] = "normal"
    allow_spawning: Annotated[bool, Tag("AllowSpawning")] = False
    allowed_mobs: Annotated[MobNames, Tag("AllowedMobs")] = ()  # empty allows all


class FlatWorldGenerator(Element):
    generator_string: str = "3;7,2*3,2;1;village"  # see `flat_layers`
    force_reset: bool = False
    seed: str = ""
    destroy_after_use: bool = True


class FileWorldGenerator(Element):
    src: str  # the folder of a saved world, as a path or a file: URI
    force_reset: bool = False
    destroy_after_use: bool = True  # of Malmo's working copy; Oresund makes none


class ServerQuitFromTimeUp(Element):
    time_limit_ms: float
    description: str = ""


class ServerQuitWhenAnyAgentFinishes(Element):
    description: str = ""


ServerQuit = ServerQuitFromTimeUp | ServerQuitWhenAnyAgentFinishes
Decorator = (
    DrawingDecorator
    | MazeDecorator
    | ClassroomDecorator
    | AnimationDecorator
    | MovingTargetDecorator
    | SnakeDecorator
    | BuildBattleDecorator
    | NavigationDecorator
)


class ServerHandlers(Element):
    generator: FlatWorldGenerator | FileWorldGenerator
    decorators: tuple[Decorator, ...] = ()
    quits: tuple[ServerQuit, ...] = ()


class ServerSection(Element):
    initial_conditions: ServerInitialConditions = ServerInitialConditions()
    handlers: ServerHandlers


class About(Element):
    summary: Annotated[str, Tag("Summary")]
    description: Annotated[str, Tag("Description")] = ""


class ModSettings(Element):
    ms_per_tick: Annotated[int, Tag("MsPerTick"), Integer(low=1)] = 50
    prioritise_offscreen_rendering: Annotated[bool, Tag("PrioritiseOffscreenRendering")] = False


class Mission(Element):
    about: About
    mod_settings: ModSettings = ModSettings()
    server: ServerSection
    agents: Annotated[tuple[AgentSection, ...], ONE_OR_MORE]
    schema_version: Annotated[str, Attribute("SchemaVersion")] = ""
    source: str | None = field(default=None, compare=False)  # the file's name, for errors
