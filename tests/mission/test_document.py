"""Files, encodings and XML that cannot be trusted."""

from pathlib import Path

import pytest

from oresund.mission import MissionError, parse_mission, read_mission
from oresund.mission.document import MAX_BYTES


@pytest.mark.parametrize(
    ("declared", "codec"),
    [("UTF-8", "utf-8"), ("UTF-8", "utf-8-sig"), ("UTF-16", "utf-16"), ("ISO-8859-1", "latin-1")],
)
def test_encodings_and_windows_line_ends(
    courtyard: str, tmp_path: Path, declared: str, codec: str
) -> None:
    text = courtyard.replace("UTF-8", declared)
    path = tmp_path / "yard.xml"
    path.write_text(text, encoding=codec, newline="\r\n")
    mission = read_mission(path)
    assert mission.about.summary == "Courtyard in Malmö"
    assert mission.source == str(path)
    assert mission == parse_mission(text)


@pytest.mark.parametrize("start", ["\n\n  ", "\ufeff\n\n"])
def test_space_before_the_declaration_is_allowed_and_counted(courtyard: str, start: str) -> None:
    assert parse_mission(start + courtyard).about.line == 5


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_entities_are_refused_unread(courtyard: str, tmp_path: Path, codec: str) -> None:
    outside = tmp_path / "outside.txt"
    outside.write_text("<")  # would be a syntax error, if it were read
    doubling = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(40))
    doctype = f'<!DOCTYPE Mission [<!ENTITY e0 SYSTEM "{outside.as_uri()}">{doubling}]>'
    xml = doctype + courtyard.partition("\n")[2].replace("Alma", "&e40;")
    with pytest.raises(MissionError, match="remove the <!DOCTYPE>"):
        parse_mission(xml.encode(codec))


def test_broken_xml_gets_its_line(courtyard: str) -> None:
    with pytest.raises(MissionError, match=r"^mission:30: not well-formed XML"):
        parse_mission(courtyard.replace("</Name>", "</name>"))


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "is empty"),
        (b" \n", "is empty"),
        (b"\x89PNG\r\n\0", "not well-formed"),
        (b"<html/>", "the root must be <Mission"),
    ],
)
def test_a_file_that_is_no_mission(tmp_path: Path, content: bytes, says: str) -> None:
    path = tmp_path / "yard.xml"
    path.write_bytes(content)
    with pytest.raises(MissionError, match=rf"yard\.xml.*{says}"):
        read_mission(path)


@pytest.mark.parametrize("name", ["absent.xml", "."])
def test_a_path_that_is_no_file(tmp_path: Path, name: str) -> None:
    with pytest.raises(MissionError, match="cannot read the mission") as caught:
        read_mission(tmp_path / name)
    assert caught.value.source == str(tmp_path / name)


def test_a_file_over_the_limit(tmp_path: Path) -> None:
    path = tmp_path / "huge.xml"
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(MissionError, match="over the limit of 32 MB"):
        read_mission(path)
