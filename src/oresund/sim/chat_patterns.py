"""A mission's patterns for chat. RE2 matches them, in time proportional to the message's length."""

import re

import re2  # type: ignore[import-untyped]

from oresund.errors import OresundError

MOST_PROGRAM_BYTES = 2**18  # of a compiled pattern, which bounds the work for each character
LONGEST_REASON = 80  # characters: RE2 quotes the pattern
_ESCAPE = re.compile(r"\\(?:Q.*?(?:\\E|\Z)|u([0-9a-fA-F]{4})|.)", re.DOTALL)


class ChatPattern:
    """As in Malmo, it must match the whole message, in either case."""

    def __init__(self, regex: str) -> None:
        options = re2.Options()
        options.case_sensitive, options.never_capture = False, True
        options.max_mem, options.log_errors = MOST_PROGRAM_BYTES, False
        try:
            self._compiled = re2.compile(_encoded(_ESCAPE.sub(_for_re2, regex)), options)
        except re2.error as error:
            reason = error.args[0].decode(errors="replace")[:LONGEST_REASON]
            raise OresundError(
                f"regex: {reason}. Use RE2's syntax, which is Java's without look-around, "
                "back-references, possessive repeats or counts over 1,000."
            ) from None

    def matches(self, message: str) -> bool:
        """Whether saying this earns the reward."""
        return self._compiled.fullmatch(_encoded(message)) is not None


def pattern_problems(regex: str) -> list[str]:
    """Why it cannot be used, if it cannot."""
    try:
        ChatPattern(regex)
    except OresundError as error:
        return [str(error)]
    return []


def _for_re2(escape: re.Match[str]) -> str:
    """RE2 has other spellings for Java's code points and its end of input."""
    if escape[1]:
        return rf"\x{{{escape[1]}}}"
    return r"\z" if escape[0] == r"\Z" else escape[0]


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # half of a surrogate pair is no character
