"""`datetime`, by the virtual clock. The dates that it makes are of the ordinary classes."""

import datetime as _real
from datetime import *  # noqa: F403
from typing import Any as _Any

from oresund.malmo.launcher.stand_ins.time import time as _time


class _Alias(type):
    """A class that answers for its base, and whose instances are its base's."""

    def __instancecheck__(cls, instance: _Any) -> bool:
        return _meant_by(cls) in type(instance).__mro__

    def __subclasscheck__(cls, subclass: type) -> bool:
        return _meant_by(cls) in subclass.__mro__

    def __call__(cls, *arguments: _Any, **keywords: _Any) -> _Any:
        return type.__call__(_meant_by(cls), *arguments, **keywords)


def _meant_by(kind: type) -> type:
    """A subclass of the program's own is itself."""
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
