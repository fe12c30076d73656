"""Every experiment of the five write-ups, rerun over seeds, with a verdict on each conclusion.

    studies' conditions -> jobs -> samples -> studies' findings -> pages

Each module in `studies` has `TITLE`, `CONDITIONS` (in nested dicts and tuples) and `findings`.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from oresund.errors import OresundError, unknown_name
from oresund.experiments.config import RunConfig
from oresund.experiments.jobs import Result, ResultCallback, ignore_result, open_runner
from oresund.experiments.report.charts import styled
from oresund.experiments.reproduction.conditions import Condition, Size
from oresund.experiments.reproduction.findings import Study, cut_tables, cuts_of
from oresund.experiments.reproduction.pages import as_html, as_markdown
from oresund.experiments.reproduction.samples import Sample
from oresund.experiments.runs import storage
from oresund.tasks import FAMILIES

DEFAULT_PARENT = Path("reproductions")
MARKDOWN_FILE = "results.md"


@dataclass(frozen=True)
class Reproduction:
    """What was found, and where it is written."""

    studies: Sequence[Study]
    page: Path
    markdown: Path


def reproduce(
    *tasks: str,
    size: str = "full",
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    ray: str | None = None,
    on_result: ResultCallback = ignore_result,
) -> Reproduction:
    """Rerun the experiments of these tasks, or of all. What is finished in `out` is not redone.

    Args:
        size: `"quick"`, `"full"` or `"uncut"`.
        out: Unless given, `reproductions/SIZE`.
        workers: With `ray` and `on_result`, as for `sweep`.
    """
    for task in set(tasks) - FAMILIES.keys():
        raise OresundError(unknown_name("task to reproduce", task, FAMILIES))
    if size not in (sizes := [each.value for each in Size]):
        raise OresundError(unknown_name("size", size, sizes))
    modules = [study_of(name) for name in dict.fromkeys(tasks or FAMILIES)]
    jobs = {c: c.jobs(Size(size)) for module in modules for c in conditions_in(module.CONDITIONS)}
    folder = DEFAULT_PARENT / size if out is None else Path(out)
    with open_runner(folder, workers, ray) as runner:
        by_name = runner.run((job for each in jobs.values() for job in each), on_result)
        results = {c: [by_name[job.name] for job in each] for c, each in jobs.items() if each}
        with styled():
            studies = [_study(module, results, Size(size)) for module in modules]
        method = _method(tasks, Size(size), list(by_name.values()))
        found = Reproduction(studies, folder / storage.REPORT_FILE, folder / MARKDOWN_FILE)
        storage.write_atomically(found.page, as_html(studies, method).encode())
        storage.write_atomically(found.markdown, as_markdown(studies, method).encode())
    return found


def study_of(task: str) -> ModuleType:
    return import_module(f"{__name__}.studies.{task}")


def conditions_in(nested: Any) -> Iterator[Condition]:
    if isinstance(nested, Condition):
        yield nested
    else:
        for part in nested.values() if isinstance(nested, Mapping) else nested:
            yield from conditions_in(part)


def _study(module: ModuleType, results: Mapping[Condition, Sequence[Result]], size: Size) -> Study:
    """A study's findings. There are none if a run failed: the surviving seeds may be biased."""
    conditions = list(conditions_in(module.CONDITIONS))
    own = {condition: results[condition] for condition in conditions if condition in results}
    if failed := [result for each in own.values() for result in each if result.error]:
        first = f"{failed[0].job.name}: {failed[0].error}"
        return Study(module.TITLE, f"No findings, as {len(failed)} of its runs failed. {first}")
    samples = {c: Sample(each, bool(cuts_of(c, size))) for c, each in own.items()}
    study: Study = module.findings(samples)
    return replace(study, tables=[*study.tables, *cut_tables(conditions, size)])


def _method(tasks: Sequence[str], size: Size, results: Sequence[Result]) -> str:
    runs = [each.run for each in results if isinstance(each.job.work, RunConfig) and not each.error]
    minutes = sum(run.checkpoint().processor_seconds or 0 for run in runs) / 60
    command = " ".join(["oresund reproduce", *tasks, *[f"--{size.value}"] * (size != Size.FULL)])
    return (
        f"From `{command}`: {len(runs):,} runs and {len(results) - len(runs):,} baselines. "
        f"Training took {minutes:,.0f} processor minutes, on one thread a run."
    )
