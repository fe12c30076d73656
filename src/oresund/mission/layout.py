"""What the annotations of an element's fields mean in XML."""

import re
from dataclasses import MISSING, Field, dataclass, fields
from reprlib import repr as brief
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from oresund.errors import OresundError
from oresund.mission.values import Boolean, Choice, Integer, Number, Text, Value

_PLAIN_VALUES: dict[type, Value] = {bool: Boolean(), int: Integer(), float: Number(), str: Text()}
_Marker = TypeVar("_Marker")


@dataclass(frozen=True)
class Attribute:
    """The field's attribute is not simply its name in camel case."""

    name: str


@dataclass(frozen=True)
class Tag:
    """The field is held by a child element of this name."""

    name: str


@dataclass(frozen=True)
class Within:
    """The field's elements sit in a wrapper of this name, which has no class of its own."""

    name: str


@dataclass(frozen=True)
class Content:
    """The field is the element's own text."""


@dataclass(frozen=True)
class Always:
    """The field is written even at its default, since Malmo's schema requires it."""


@dataclass(frozen=True)
class Count:
    """How many children a repeated field takes, and whether a kind may appear only once."""

    least: int = 0
    most: int | None = None
    once_each: bool = False


ONE_OR_MORE = Count(least=1)


@dataclass(frozen=True)
class Slot:
    """One field of an element, and its place in XML."""

    field: str
    name: str  # as written in XML; a field that takes several kinds of child keeps its own
    default: object  # MISSING if required
    value: Value | None  # None if the field holds elements
    classes: dict[str, type[Any]]  # subclasses of `Element`, by tag
    is_attribute: bool
    count: Count | None  # None unless repeated
    wrapper: str | None
    is_content: bool
    always_written: bool

    @property
    def tags(self) -> tuple[str, ...]:
        """The names of the children that fill this field."""
        return () if self.is_attribute or self.is_content else tuple(self.classes) or (self.name,)

    def check(self, value: object) -> object:
        if self.count is None:
            return self.value.check(value) if self.value else self._check_class(value)
        if not isinstance(value, (tuple, list)):
            raise OresundError(f"expected a tuple, not {brief(value)}.")
        members = tuple(map(self.value.check if self.value else self._check_class, value))
        _check_count(members, self.count)
        return members

    def _check_class(self, value: object) -> object:
        if type(value) not in self.classes.values():
            expected = " or ".join(each.__name__ for each in self.classes.values())
            raise OresundError(f"expected {expected}, not {brief(value)}.")
        return value


def _check_count(members: tuple[Any, ...], count: Count) -> None:
    if len(members) < count.least:
        raise OresundError(f"needs at least {count.least}, but has {len(members)}.")
    if count.most is not None and len(members) > count.most:
        raise OresundError(f"takes at most {count.most}, but has {len(members)}.")
    if count.once_each:
        for index, member in enumerate(members):
            if type(member) in map(type, members[:index]):
                raise member.error("this may appear only once. Merge it with the first.")


class Layout(NamedTuple):
    """The XML form of one class of element."""

    slots: tuple[Slot, ...]  # in the order that Malmo's schema wants
    attributes: dict[str, Slot]  # by name
    children: dict[str, Slot]  # by the tag of a direct child
    required: tuple[Slot, ...]
    content: Slot | None


def layout_of(cls: type) -> Layout:
    """Work out the XML form of `cls` from its annotations."""
    # Fields left out of comparison say where an element came from, and are not in the XML.
    slots = tuple(_slot(each) for each in fields(cls) if each.compare)
    return Layout(
        slots,
        attributes={slot.name: slot for slot in slots if slot.is_attribute},
        children={slot.wrapper or tag: slot for slot in slots for tag in slot.tags},
        required=tuple(slot for slot in slots if slot.default is MISSING),
        content=next((slot for slot in slots if slot.is_content), None),
    )


def _slot(declared: Field[Any]) -> Slot:
    markers: list[object] = []
    types = _unwrap(declared.type, markers)
    tag, within = _find(Tag, markers), _find(Within, markers)
    value = next((each for each in markers if isinstance(each, Value)), None)
    value = value or _PLAIN_VALUES.get(types[0])
    classes = {} if value else {tag.name if tag else each.tag: each for each in types}
    if classes:
        name = next(iter(classes)) if len(classes) == 1 else declared.name
    elif named := tag or _find(Attribute, markers):
        name = named.name
    else:
        name = _camel_case(declared.name)
    return Slot(
        field=declared.name,
        name=name,
        default=declared.default,
        value=value,
        classes=classes,
        is_attribute=not (classes or tag or Content() in markers),
        count=_find(Count, markers),
        wrapper=within.name if within else None,
        is_content=Content() in markers,
        always_written=Always() in markers,
    )


def _unwrap(hint: Any, markers: list[object]) -> list[Any]:
    """The types that `hint` allows. Its markers, written or implied, are added outermost first."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        markers.extend(arguments[1:])
        is_one_value = any(isinstance(each, Value) for each in arguments[1:])
        return [arguments[0]] if is_one_value else _unwrap(arguments[0], markers)
    if origin is Literal:
        markers.append(Choice("value", arguments))
        return [str]
    if origin is tuple:
        markers.append(Count())
        return _unwrap(arguments[0], markers)
    if origin in (Union, UnionType):
        options = [each for each in arguments if each is not NoneType]
        return [each for option in options for each in _unwrap(option, markers)]
    return [hint]


def _find(kind: type[_Marker], markers: list[object]) -> _Marker | None:
    return next((each for each in markers if isinstance(each, kind)), None)


def _camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)
