"""A reproduction's studies as one HTML page, and as Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from oresund.experiments.report.contents import Attachment
from oresund.experiments.report.templating import render
from oresund.experiments.reproduction.findings import Claim, Study, Table, Verdict

CUT = "on a cut budget"
READING = (
    "The conclusions are read off each write-up's text and plots; the thresholds in brackets are "
    "ours. The published rates count training episodes, exploration included, so each has ours of "
    "the same kind beside it. A greedy rate is over episodes that training never saw. In brackets, "
    "a rate has its 95% interval over seeds and episodes, and any other figure its lowest and "
    "highest seed. A conclusion holds, or does not, only if a whole interval says so; else it is "
    "undecided. These are verdicts on this simulator, with the originals' bugs mended, and not on "
    "the real game."
)


def as_html(studies: Sequence[Study], method: str) -> str:
    return render(
        "reproduction.html",
        studies=studies,
        attachments=lambda study: [Attachment(chart.name, chart) for chart in study.charts],
        tally=_tally(studies),
        method=method,
        reading=READING,
        cut=CUT,
        version=version("oresund"),
    )


def as_markdown(studies: Sequence[Study], method: str) -> str:
    holds, fails, undecided = _tally(studies).values()
    tally = f"Conclusions that hold: {holds}. That do not: {fails}. Undecided: {undecided}."
    blocks = ["# Results", method, READING, tally]
    for study in studies:
        blocks += f"## {study.title}", study.summary
        if study.claims:
            rows = [(each.statement, _verdict(each), each.evidence) for each in study.claims]
            blocks.append(_grid(("Published conclusion", "Verdict", "Here"), rows))
        for table in study.tables:
            blocks += _section(table)
    return "\n\n".join(blocks) + "\n"


def _tally(studies: Sequence[Study]) -> dict[Verdict, int]:
    counts = Counter(claim.verdict for study in studies for claim in study.claims)
    return {verdict: counts[verdict] for verdict in Verdict}


def _verdict(claim: Claim) -> str:
    return f"**{claim.verdict.value.capitalize()}**" + f", {CUT}" * claim.is_cut


def _section(table: Table) -> Iterator[str]:
    yield from (f"### {table.title}", table.caption, _grid(table.header, table.rows))


def _grid(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
