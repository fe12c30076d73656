"""The mission as a whole."""

from dataclasses import field
from typing import Annotated

from oresund.mission.element import Element
from oresund.mission.elements.agent import AgentSection
from oresund.mission.elements.server import ServerSection
from oresund.mission.layout import ONE_OR_MORE, Attribute, Tag
from oresund.mission.values import Integer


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
