from experiments.support import copy_stored

from oresund.experiments.report.groups import group_by_seed, open_runs


def grouped(*folders):
    groups = group_by_seed(open_runs(folders))
    return {group.label: [member.name for member in group.members] for group in groups}


def test_only_runs_that_differ_in_nothing_but_seed_are_grouped():
    assert grouped(
        copy_stored("a"),
        copy_stored("b", settings={"gamma": 0.5}),
        copy_stored("c", seed=2, started="2030-01-01T00:00:00+00:00"),
        copy_stored("d", learner="dqn"),
    ) == {"ppo, gamma=0.99": ["a", "c"], "ppo, gamma=0.5": ["b"], "dqn": ["d"]}


def test_options_and_versions_set_runs_apart():
    assert len(grouped(copy_stored("a"), copy_stored("b", task_version=1))) == 2
    assert grouped("a", copy_stored("c", env={"lag": 2})) == {"ppo": ["a"], "ppo, lag=2": ["c"]}


def test_two_missions_of_one_name_are_not_one_task():
    mission = copy_stored("b") / "mission.xml"
    mission.write_text(mission.read_text().replace("1000", "2000"))
    assert list(grouped(copy_stored("a"), "b").values()) == [["a"], ["b"]]


def test_a_run_counts_once_and_shows_no_more_of_its_path_than_it_must(tmp_path):
    first, second = copy_stored("x/run"), copy_stored("y/run")
    assert grouped(first, tmp_path / first) == {"ppo": ["run"]}
    assert grouped(tmp_path / first, second) == {"ppo": ["x/run", "y/run"]}
