"""Nothing in a received file reaches the terminal as a command."""

import unicodedata
from pathlib import Path

import pytest
from experiments.support import CORRIDOR, copy_stored
from hypothesis import given
from hypothesis import strategies as st

from oresund.errors import OresundError
from oresund.terminal import escaped

NASTY = "\x1b]0;title\x07\x9b2J\r\u202e"


def control_characters(text):
    return {each for each in text if unicodedata.category(each) == "Cc" or each == "\u202e"} - {
        *"\n\t"
    }


@pytest.mark.parametrize(
    "changes", [{"task": NASTY}, {"learner": NASTY}, {"env": {NASTY: 1}}, {"task_version": 9}]
)
def test_a_runs_record_and_its_folder_are_printed_as_text(oresund, changes):
    _, out, err = oresund("eval", copy_stored(f"run{NASTY}", **changes), "--episodes", 2)
    assert r"\x1b]0;title\x07" in out + err
    assert not control_characters(out + err)


def test_a_files_name_and_its_missions_words_are_printed_as_text(oresund):
    text = CORRIDOR.read_text().replace(
        '<Block type="gold_block"/>', '<Block type="gold_block" description="&#155;2J"/>'
    )
    Path(f"{NASTY}.xml").write_text(text)
    _, out, _ = oresund("check", f"{NASTY}.xml", f"no{NASTY}.xml")
    assert r"a win is touching gold_block (\x9b2J), alive." in out
    assert not control_characters(out)
    assert 'description="&#155;2J"' in oresund("export", f"{NASTY}.xml").out


@given(st.text(st.characters(codec=None)))
def test_any_text_can_be_printed_and_an_error_quotes_it_safely(text):
    assert not control_characters(escaped(text).encode().decode())
    assert str(OresundError(text)) == escaped(text) == escaped(escaped(text))


def test_ordinary_names_are_left_alone():
    assert escaped(name := "C:\\Søren\\名 1\u202fPM.xml") == name
