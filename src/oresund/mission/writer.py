"""Elements to Mission XML."""

from typing import Any

from lxml import etree

from oresund.mission.document import (
    EXTENSION_NAMESPACE,
    EXTENSION_PREFIX,
    MALMO_NAMESPACE,
    qualified,
)
from oresund.mission.element import Element
from oresund.mission.elements.server import Mission
from oresund.mission.layout import Slot

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def write_mission(mission: Mission, *, extensions: bool = True) -> str:
    """The mission as XML, to be saved as UTF-8. Values at their defaults are left out.

    With `extensions=False` patrols are left out too, so that Malmo itself accepts the result.
    """
    namespaces = {None: MALMO_NAMESPACE, EXTENSION_PREFIX: EXTENSION_NAMESPACE}
    root = etree.Element(qualified(mission.tag), nsmap=namespaces)
    _write_element(root, mission)
    if not extensions:
        etree.strip_elements(root, qualified(f"{EXTENSION_PREFIX}:*"))
    etree.cleanup_namespaces(root)
    return _DECLARATION + etree.tostring(root, encoding="unicode", pretty_print=True)


def _write_element(node: etree._Element, element: Element) -> None:
    for slot in element.layout.slots:
        value = getattr(element, slot.field)
        if value == slot.default and not slot.always_written:
            continue
        if slot.is_attribute and slot.value:
            node.set(slot.name, slot.value.format(value))
            continue
        if slot.is_content and slot.value:
            node.text = slot.value.format(value)
            continue
        parent = etree.SubElement(node, qualified(slot.wrapper)) if slot.wrapper else node
        for member in value if slot.count else (value,):
            _write_child(parent, slot, member)


def _write_child(parent: etree._Element, slot: Slot, member: Any) -> None:
    tag = member.tag if len(slot.classes) > 1 else slot.name
    child = etree.SubElement(parent, qualified(tag))
    if slot.value:
        child.text = slot.value.format(member)
    else:
        _write_element(child, member)
