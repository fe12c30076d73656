"""`datetime` on the virtual clock. The objects that it creates are of the standard classes."""

import datetime as _real
from datetime import *  # noqa: F403
from typing import Any as _Any

from oresund.malmo.launcher.stand_ins.time import time as _time


class _Alias(type):
    """Makes a class an alias of its base, for construction, `isinstance` and `issubclass`."""

    def __instancecheck__(cls, instance: _Any) -> bool:
        return _real_class(cls) in type(instance).__mro__

    def __subclasscheck__(cls, subclass: type) -> bool:
        return _real_class(cls) in subclass.__mro__

    def __call__(cls, *arguments: _Any, **keywords: _Any) -> _Any:
        return type.__call__(_real_class(cls), *arguments, **keywords)


def _real_class(kind: type) -> type:
    """The standard class behind a stand-in. A subclass defined by the program is unchanged."""
    return kind.__mro__[1] if kind.__module__ == __name__ else kind


class date(_real.date, metaclass=_Alias):
    @classmethod
    def today(cls) -> _Any:
        return cls.fromtimestamp(_time())


class datetime(_real.datetime, metaclass=_Alias):
    @classmethod
    def now(cls, tz: _real.tzinfo | None = None) -> _Any:
        return cls.fromtimestamp(_time(), tz)

    @classmethod
    def today(cls) -> _Any:
        return cls.now()

    @classmethod
    def utcnow(cls) -> _Any:
        return cls.now(_real.UTC).replace(tzinfo=None)
