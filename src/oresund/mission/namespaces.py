"""Tags as the declarations spell them (`oresund:Patrol`), and as lxml does (`{urn:...}Patrol`)."""

from functools import lru_cache

MALMO_NAMESPACE = "http://ProjectMalmo.microsoft.com"
EXTENSION_NAMESPACE = "urn:oresund:1"
EXTENSION_PREFIX = "oresund"

_PREFIXES = {MALMO_NAMESPACE: "", EXTENSION_NAMESPACE: f"{EXTENSION_PREFIX}:"}


def qualified(tag: str) -> str:
    """From the declarations' spelling to lxml's."""
    prefix, _, name = tag.rpartition(":")
    return f"{{{EXTENSION_NAMESPACE if prefix else MALMO_NAMESPACE}}}{name}"


@lru_cache(maxsize=256)
def declared(tag: str) -> str:
    """From lxml's spelling to the declarations'. Any other namespace stays in its braces."""
    namespace, _, name = tag.removeprefix("{").rpartition("}")
    return _PREFIXES.get(namespace, f"{{{namespace}}}") + name
