"""Makes text safe to print when it holds names from untrusted files."""

import re

# Control characters except tab and newline; bidirectional overrides; bytes that are not UTF-8.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(text: str) -> str:
    r"""The text with terminal control characters written as escapes, such as `\x1b`."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """Like `escaped`, but it escapes newlines and tabs too, for labels."""
    return escaped(text).replace("\n", r"\n").replace("\t", r"\t")


def escaped_xml(document: str) -> str:
    """The document with terminal control characters written as XML character references."""
    return _UNSAFE.sub(lambda found: f"&#{ord(found[0])};", document)
