"""Text that is safe to print, though it holds names from a stranger's files."""

import re

# Control characters but tab and newline; marks that reorder a line; bytes that are not UTF-8.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(text: str) -> str:
    r"""With whatever a terminal would obey spelt out, as in `\x1b`."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """The same for a label, which may not break its line either."""
    return escaped(text).replace("\n", r"\n").replace("\t", r"\t")


def escaped_xml(document: str) -> str:
    """The same document, with those characters as references."""
    return _UNSAFE.sub(lambda found: f"&#{ord(found[0])};", document)
