import re
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "seeing.md").read_text(encoding="utf-8")


def test_its_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), variables)
    assert variables["frames"].shape == (16, 48, 64, 4)
    assert Path("arrows.mp4").stat().st_size > 1000
