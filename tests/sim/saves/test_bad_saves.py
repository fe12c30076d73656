"""Finding a save, and saying what is wrong with one."""

import os
import shutil
import zlib

import pytest
from decorated import Live
from hypothesis import given
from hypothesis import strategies as st
from saving import encoded, on_save, saved_xml, write_level, write_regions, write_save

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.sim.saves import find_save
from oresund.sim.saves.world_file import WorldFile

ROOT = b"\n\0\0"  # a compound with no name


@pytest.mark.parametrize(
    "src",
    [
        "{root}/saves/My World/",
        "saves/My World",
        ".\\saves\\My World",
        "file://{root}/saves/My%20World",
        "file://localhost{root}/saves/My World",
        "C:\\Users\\me\\Malmo\\Minecraft\\run\\saves\\My World",
        "file:///C:/Malmo/My%20World",
        "/home/someone/project/saves/My World",
    ],
)
def test_src_as_people_write_it(tmp_path, monkeypatch, src):
    folder = write_save(tmp_path / "saves" / "My World").resolve()
    (tmp_path / "mission.xml").write_text(saved_xml(src.format(root=tmp_path)))
    monkeypatch.chdir(folder.parent)
    assert find_save(xml.read_mission(tmp_path / "mission.xml")) == folder


def test_a_folder_of_saves_cannot_be_left(tmp_path):
    outside, saves = write_save(tmp_path / "secret", {(0, 9, 0): "dirt"}), tmp_path / "saves"
    inside = write_save(saves / "open")
    (saves / "link").symlink_to(outside)
    assert (
        Live(on_save("open"), saves=saves).position == Live(on_save(inside), saves=saves).position
    )
    for src in (outside, "../secret", "open/../../secret", "link", f"file://{outside}", "absent"):
        with pytest.raises(xml.MissionError, match="nothing outside that folder is opened"):
            Live(on_save(src), saves=saves)
    (inside / "region" / "r.0.0.mca").symlink_to(outside / "region" / "r.0.0.mca")
    with pytest.raises(OresundError, match=r"r.0.0.mca.* leads out of the folder of saves"):
        Live(on_save("open"), saves=saves)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda path: path.parent.rename(path.parent.with_name("x")),
            "there is no folder '.*yard'",
        ),
        (lambda path: path.unlink(), "level.dat: it is missing"),
        (lambda path: path.write_bytes(b"hello"), "level.dat is damaged: .*header"),
        (lambda path: path.write_bytes(path.read_bytes()[:40]), "is damaged: its data stops short"),
        (lambda path: path.unlink() or os.mkfifo(path), "level.dat: it is not an ordinary file"),
        (lambda path: write_level(path.parent, version=19132), "a format from before 1.2"),
        (
            lambda path: write_level(path.parent, DataVersion=2586, Version={"Name": "1.16.5"}),
            "level.dat: it was saved by Minecraft 1.16.5, and is too new",
        ),
    ],
)
def test_a_bad_level_is_named(tmp_path, spoil, message):
    spoil(write_save(tmp_path / "yard") / "level.dat")
    with pytest.raises(xml.MissionError, match=f"<FileWorldGenerator>: .*{message}"):
        Live(on_save(tmp_path / "yard"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (bytes(20 << 20), "unpacks to more than the limit of 8 MB"),
        (ROOT + b"\t\0\1a\0\x7f\xff\xff\xff", "claims more values"),  # a list of nothings
        (ROOT + b"\t\0\1a\n\x7f\xff\xff\xff" + bytes(1 << 20), "claims more values"),
        (ROOT + b"\7\0\1a\x7f\xff\xff\xff", "its data stops short"),
        (ROOT * 10_000, "recursion"),
        (encoded({"Level": {"xPos": 3, "zPos": 4}}), "it says that it is chunk 3, 4"),
        (encoded({"Level": {}}), "it has no 'xPos'"),
        (encoded({"DataVersion": 1976}), "is too new"),
    ],
    ids=range(8),
)
def test_a_bad_chunk_is_named(tmp_path, data, message):
    write_regions(write_save(tmp_path), {(-1, 2): zlib.compress(data)})
    with pytest.raises(OresundError, match=rf"r\.-1\.0\.mca, chunk -1, 2.*{message}"):
        Live(on_save(tmp_path))


def test_a_bad_chunk_far_away_stops_only_what_comes_to_it(tmp_path):
    write_regions(write_save(tmp_path), {(100, 0): b"junk"})
    live = Live(on_save(tmp_path)).tick(5)
    with pytest.raises(OresundError, match=r"r\.3\.0\.mca, chunk 100, 0 is damaged"):
        live.do("tp 1605 4 5").tick()


@given(st.data())
def test_a_chunk_with_wrong_bytes_is_read_or_refused(tmp_path_factory, data):
    stack = {"id": "minecraft:bow", "Count": 1, "Slot": 0, "tag": {"ench": [{"id": 48, "lvl": 1}]}}
    level = {
        **{"xPos": 0, "zPos": 0, "TileTicks": [{"x": 1, "y": 4, "z": 1, "t": 2}]},
        "Entities": [{"id": "Zombie", "Pos": [1.0, 4.0, 1.0], "HandItems": [stack]}],
        "TileEntities": [{"x": 1, "y": 4, "z": 1, "Items": [stack]}],
    }
    spoilt = bytearray(encoded({"Level": level}))
    spoilt[data.draw(st.integers(0, len(spoilt) - 1))] = data.draw(st.integers(0, 255))
    folder = write_save(tmp_path_factory.mktemp("save"))
    write_regions(folder, {(0, 0): zlib.compress(spoilt)})
    try:
        outcome = str(len(WorldFile(folder, None).chunk(0, 0).entities))
    except OresundError as error:
        outcome = str(error)
    assert outcome in ("0", "1") or "r.0.0.mca, chunk 0, 0" in outcome


@pytest.mark.parametrize("confined", [False, True])
@pytest.mark.parametrize(
    ("src", "hint"),
    [
        ("zipped/Arena.zip", "It is an archive: unzip it"),
        ("zipped/Arena", "There is the archive 'Arena.zip': unzip it"),
        ("zipped/Arena.zip/Arena", "It is in the archive 'Arena.zip': unzip it"),
        ("zipped", "It holds the archive 'Arena.zip': unzip it"),
        ("C:/maps/zipped/Arena.zip", "It is an archive: unzip it"),
        ("game/saves/Yard/level.dat", "It is a file: give the folder"),
        ("game/saves/Yard/region", "give the folder 'Yard'"),
        ("game/saves", "add one of these to the path: 'Yard'"),
        ("game", "add one of these to the path: 'saves/Yard'"),
        ("game/saves/Yrad", "Did you mean 'Yard'"),
    ],
)
def test_a_near_miss_gets_its_remedy(tmp_path, monkeypatch, src, hint, confined):
    folder = write_save(tmp_path / "game" / "saves" / "Yard")
    shutil.make_archive(tmp_path / "zipped" / "Arena", "zip", folder)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(xml.MissionError, match=hint) as error:
        find_save(on_save(src), tmp_path if confined else None)
    assert str(tmp_path) not in str(error.value)


@pytest.mark.parametrize("src", ["..", "../Arena.zip", "../Arena", "../secrets", "link", "."])
def test_no_hint_tells_of_what_is_outside_the_folder_of_saves(tmp_path, src):
    shutil.make_archive(tmp_path / "Arena", "zip", write_save(tmp_path / "secret"))
    (saves := write_save(tmp_path) / "saves").mkdir()
    (saves / "link").symlink_to(tmp_path / "secret")
    with pytest.raises(xml.MissionError, match=r"nothing outside that folder|it is missing"):
        Live(on_save(src), saves=saves)
