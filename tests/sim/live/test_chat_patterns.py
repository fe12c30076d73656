import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from live import CHAT, Live

from oresund import mission as xml
from oresund.sim.rewards.chat_patterns import ChatPattern, pattern_problems

ATOMS = st.sampled_from(["a", "B", " ", ".", r"\w", r"\d", "[^a]", "[a-c]", r"\.", r"\u0061"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds("(?:{}){}".format, inner, st.sampled_from(["*", "+", "?", "*?", "{1,2}"]))
    ),
    max_leaves=6,
)


def paying_for(regex):
    match = f'<ChatMatch description="" regex="{regex}" reward="1"/>'
    handler = "RewardForSendingMatchingChatMessage"
    return Live("", f"{CHAT}<{handler}>{match}</{handler}>")


def test_a_pattern_that_would_backtrack_for_ever_is_matched():
    game, words = paying_for(r"(\w+ ?)+done"), "I have been looking everywhere for the diamond " * 9
    assert game.do(f"chat {words}in vain").reward() == 0
    assert game.do(f"chat {words}and am DONE").reward() == 1


@given(PATTERNS, st.lists(st.text("abAB 1.", max_size=4), min_size=10, max_size=10))
def test_it_agrees_with_a_backtracking_matcher(regex, messages):
    expected = [bool(re.fullmatch(regex, each, re.IGNORECASE)) for each in messages]
    assert list(map(ChatPattern(regex).matches, messages)) == expected


@pytest.mark.parametrize(
    ("regex", "matched", "unmatched"),
    [
        (r"caf\u00e9\Z", "café", "cafe"),
        (r"\\u0061", r"\u0061", "a"),
        (r"\Q1+\Z\E!", r"1+\Z!", "11!"),
        (r"(?<word>\p{L}+)", "Öresund", "1"),
        (r"\w+", "sound", "Öresund"),
        (r"\p{L}{1,20}", "Öresund", "a" * 21),
        (r"(\w{1,30} ){1,30}", "a b ", "a b"),
        (r"[\[&]+&&", "[&&&", "a&&"),
        ("a.", "a\ud800", "a"),
    ],
)
def test_javas_spellings(regex, matched, unmatched):
    assert ChatPattern(regex).matches(matched)
    assert not ChatPattern(regex).matches(unmatched)


@pytest.mark.parametrize("regex", ["(a", r"(a)\1", "(?!no).*", "a{1001}", "(a{50}){30}", "(?x)a"])
def test_what_cannot_be_matched_in_bounded_time_is_refused_at_load(regex, capfd):
    with pytest.raises(xml.UnsupportedError, match=r"ChatMatch.*regex: .+ Use RE2's syntax"):
        paying_for(regex)
    assert "re2" not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("regex", "words"),
    [(".{1000}" * 20, "limit of 1 MiB"), ("[a-z&&b]", "intersections"), ("[a[b]]", "unions")],
)
def test_a_refusal_names_its_own_cause(regex, words):
    assert words in pattern_problems(regex)[0]
