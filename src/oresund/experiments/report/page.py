"""A report's contents as HTML."""

from collections.abc import Sequence
from importlib.metadata import version

from oresund.experiments.report.charts import colour_of
from oresund.experiments.report.contents import Contents
from oresund.experiments.report.groups import Group, Member, differing, flatten
from oresund.experiments.report.templating import render


def render_page(contents: Contents) -> str:
    groups = contents.groups
    members = [member for group in groups for member in group.members]
    settings = [group.members[0].settings for group in groups]
    different = differing(settings)
    return render(
        "page.html",
        contents=contents,
        members=members,
        title=members[0].name if len(members) == 1 else f"{len(members)} runs",
        subject=_subject(groups),
        headline=contents.boards[0][0].scores[0]
        if len(groups) == 1 and _scored(contents)
        else None,
        shared={name: value for name, value in settings[0].items() if name not in different},
        different={name: [each.get(name) for each in settings] for name in different},
        versions=_versions(members),
        colour_of=colour_of,
        version=version("oresund"),
    )


def _scored(contents: Contents) -> bool:
    return any(board.scores[0].kind in ("run", "mean") for board, _ in contents.boards)


def _subject(groups: Sequence[Group]) -> str:
    """Such as `ppo, dqn on pacman:map1`."""
    learners, tasks = (
        ", ".join(dict.fromkeys(group.members[0].settings[name] for group in groups))
        for name in ("learner", "task")
    )
    return f"{learners} on {tasks}"


def _versions(members: Sequence[Member]) -> list[str]:
    entries = (entry for member in members for entry in flatten(member.record.versions))
    return [" ".join(entry) for entry in dict.fromkeys(entries)]
