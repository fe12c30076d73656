"""XML as Malmo's client reads and writes it, with Boost's property trees.

That reader takes much that XML forbids, such as a bare `&`, `--` in a comment or an end tag with
the wrong name. The writer then sends the game a well-formed version, so real missions do have
these faults, and a strict parser cannot stand in here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from oresund.mission.document import MAX_BYTES, MAX_MEGABYTES

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>'
COMMENT = "<comment>"  # the tag of a comment node
MAX_DEPTH = 64  # levels of nesting; Malmo's schema has fewer than ten

_VALUE = r"""\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')"""
_ATTRIBUTE = re.compile(rf"([^\s/<>=?!]++){_VALUE}")
_TOKEN = re.compile(
    r"(?P<text>[^<]++)"
    r"|(?P<end></[^>]*+>)"
    rf"|<(?P<tag>[^\s/>?!]++)(?P<attributes>(?:\s*+{_ATTRIBUTE.pattern})*+)\s*+(?P<start>/?)>"
    r"|<!--(?P<comment>.*?)-->"
    r"|<!\[CDATA\[(?P<data>.*?)]]>"
    r"|(?P<ignored><\?.*?\?>|<!DOCTYPE(?:[^\[>]++|\[[^]]*+])*+>)",
    re.DOTALL,
)
_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
_ESCAPES = str.maketrans(_NAMED)
_CHARACTERS = {reference: character for character, reference in _NAMED.items()}
_REFERENCE = re.compile("|".join(_CHARACTERS) + "|&#([0-9]{1,6});|&#x([0-9a-fA-F]{1,5});")


class MalformedError(RuntimeError):
    """Text that cannot be read. Malmo's programs expect a `RuntimeError`."""


@dataclass(slots=True)
class Node:
    """An element, a comment or a whole document. A path is tags joined by slashes."""

    tag: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    text: str = ""  # joined, wherever it stood among the children
    children: list["Node"] = field(default_factory=list)
    line: int = 0  # the source line where its start tag ended, if it was parsed

    def each(self, tag: str) -> list["Node"]:
        """The children with this tag."""
        return [child for child in self.children if child.tag == tag]

    def find(self, path: str) -> "Node | None":
        """Follow the first child with each tag."""
        tag, _, rest = path.partition("/")
        for child in self.children:
            if child.tag == tag:
                return child.find(rest) if rest else child
        return None

    def need(self, path: str) -> "Node":
        """Like `find`, but raise if the element is missing."""
        if found := self.find(path):
            return found
        raise MalformedError(f"the XML has no <{path}>.")

    def make(self, path: str) -> "Node":
        """Like `find`, adding whatever is missing."""
        node = self
        for tag in path.split("/"):
            node = node.find(tag) or node.add(tag)
        return node

    def add(self, tag: str, text: str = "", /, **attributes: str) -> "Node":
        """Append a new child and return it."""
        self.children.append(Node(tag, attributes, text))
        return self.children[-1]

    def remove(self, *tags: str) -> None:
        """Drop every child that has one of these tags."""
        self.children = [child for child in self.children if child.tag not in tags]


def read(xml: str) -> Node:
    """Parse XML into a document node, whose children are the top-level elements and comments."""
    if len(xml) > MAX_BYTES:
        raise MalformedError(f"the XML is over the limit of {MAX_MEGABYTES} MB.")
    opened, texts = [Node()], [list[str]()]  # adding to a string would take quadratic time
    for token, line in _tokens(xml.removeprefix("\ufeff")):
        kind, parent = token.lastgroup, opened[-1]
        if kind == "start":
            node = Node(token["tag"], _attributes(token["attributes"]), line=line)
            parent.children.append(node)
            if not token["start"]:
                opened.append(node)
                texts.append([])
            if len(opened) > MAX_DEPTH:
                raise _malformed(line, f"elements are nested more than {MAX_DEPTH} deep")
        elif kind == "comment":
            parent.add(COMMENT, token[kind])
        elif len(opened) == 1:
            if kind != "ignored" and not token[0].isspace():
                raise _malformed(line, f"{token[0].strip()[:40]!r} is outside every element")
        elif kind == "end":
            opened.pop().text = "".join(texts.pop())
        elif kind in ("text", "data"):
            texts[-1].append(_unescaped(token[kind]) if kind == "text" else token[kind])
    if len(opened) > 1:
        raise _malformed(opened[-1].line, f"<{opened[-1].tag}> is never closed")
    return opened[0]


def _tokens(xml: str) -> Iterator[tuple[re.Match[str], int]]:
    at, line = 0, 1
    while at < len(xml):
        if not (token := _TOKEN.match(xml, at)):
            raise _malformed(line, f"cannot read the tag that begins {xml[at : at + 40]!r}")
        line += xml.count("\n", at, token.end())
        at = token.end()
        yield token, line


def _malformed(line: int, problem: str) -> MalformedError:
    return MalformedError(f"not well-formed XML, on line {line}: {problem}.")


def _attributes(text: str) -> dict[str, str]:
    return {name: _unescaped(one or other) for name, one, other in _ATTRIBUTE.findall(text)}


def _unescaped(text: str) -> str:
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(reference: re.Match[str]) -> str:
    decimal, hexadecimal = reference.groups()
    found = _CHARACTERS.get(reference[0]) or chr(int(decimal) if decimal else int(hexadecimal, 16))
    return found.encode(errors="replace").decode()  # half of a surrogate pair is no character


def escaped(text: str) -> str:
    """Escape as Boost does, which also protects all-space text from being trimmed by a reader."""
    return "&#32;" + text[1:] if text and not text.strip(" ") else text.translate(_ESCAPES)


def write(node: Node) -> str:
    """Serialise an element as Boost does: its text first, and no indentation."""
    return "".join(fragment for fragment, _ in _fragments(node))


def write_keeping_lines(node: Node) -> str:
    """Like `write`, but with only the line breaks that keep each element on its source line."""
    written, reached = [], 1
    for fragment, line in _fragments(node):
        written.append("\n" * (line - reached) + fragment.replace("\n", ""))
        reached = max(reached, line)
    return "".join(written)


def _fragments(node: Node) -> Iterator[tuple[str, int]]:
    if node.tag == COMMENT:
        yield f"<!--{node.text}-->", 0
        return
    attributes = "".join(f' {name}="{escaped(value)}"' for name, value in node.attributes.items())
    if not node.text and not node.children:
        yield f"<{node.tag}{attributes}/>", node.line
        return
    yield f"<{node.tag}{attributes}>{escaped(node.text)}", node.line
    for child in node.children:
        yield from _fragments(child)
    yield f"</{node.tag}>", 0
