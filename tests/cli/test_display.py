import io
from contextlib import closing
from pathlib import Path

from rich.console import Console

from oresund.cli.display import TrainingDisplay
from oresund.experiments import Progress

SHOW_CURSOR = "\x1b[?25h"


def after(seconds):
    means = (0.25, -1.5) if seconds > 5 else (None, None)
    return Progress(Path("run"), 1000 * seconds, 100_000, float(seconds), *means)


def test_without_a_terminal_there_is_a_plain_line_every_few_seconds(capsys):
    console = Console(file=io.StringIO(), force_terminal=False)
    with closing(TrainingDisplay(console)) as display:
        for seconds in [*range(12), 100]:
            display(after(seconds))
    assert capsys.readouterr().err.splitlines() == [
        "Training for 100,000 steps, into run",
        "5,000 steps  1,000/s  return -  1 min 35 s left",
        "10,000 steps  1,000/s  success 25.0%  return -1.50  1 min 30 s left",
        "100,000 steps  1,000/s  success 25.0%  return -1.50",
        "Trained in 1 min 40 s. Evaluating...",
    ]
    assert console.file.getvalue() == ""


def test_a_terminal_gets_a_live_display_and_its_cursor_back():
    console = Console(file=io.StringIO(), force_terminal=True, force_interactive=True, _environ={})
    with closing(TrainingDisplay(console)) as display:
        display(after(50))
        assert SHOW_CURSOR not in console.file.getvalue()
    shown = console.file.getvalue()
    assert "50,000 steps  1,000/s  success 25.0%  return -1.50  50 s left" in shown
    assert SHOW_CURSOR in shown
