"""A task's version rises whenever the same seed and actions give another episode."""

import pytest
from tasks.episode_hashes import cases, stored_hashes, version_and_hash


@pytest.mark.parametrize(("name", "preset"), cases())
def test_a_task_plays_as_its_version_always_has(name, preset):
    version, found = version_and_hash(name, preset)
    stored = stored_hashes().get(f"{name} {preset}", {})
    assert version in stored, "Record the new version: python tests/tasks/episode_hashes.py"
    assert int(version) == max(map(int, stored)), "A version may not fall."
    assert found == stored[version], "Its episodes have changed. If you meant that, raise VERSION."
