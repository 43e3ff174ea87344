"""Writes results to standard output, and progress and warnings to standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from arena.reports.tables import Format, Layout, render
from arena.text import printable

# In seconds. The gap between lines of progress doubles, from the first to the longest.
_FIRST_GAP = 2.0
_LONGEST_GAP = 60.0
_REDRAW_EVERY = 0.2

Update = Callable[[str, int, int | None], None]
"""Takes a line of text, the amount done, and the amount in all if that is known."""


def show(text: str) -> None:
    """Print a result, on standard output."""
    print(printable(text), flush=True)


def show_table(table: Layout, form: Format) -> None:
    show(render(table, form))


def say(text: str) -> None:
    """Print a remark, on standard error."""
    with suppress(OSError):  # A closed terminal must not end a run.
        print(printable(text), file=sys.stderr, flush=True)


class Notices(logging.Handler):
    """Prints what the API logs, on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage())


def progress() -> AbstractContextManager[Update]:
    """Show progress: as a bar on a terminal, and elsewhere as lines that come ever less often."""
    return _bar() if sys.stderr.isatty() else _lines()


@contextmanager
def _bar() -> Iterator[Update]:
    from rich.console import Console  # Here, since it is slow to import.
    from rich.progress import BarColumn, Progress, TextColumn

    columns = (BarColumn(bar_width=20), TextColumn("{task.description}", markup=False))
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
    task = bar.add_task("", total=None)
    drawn = 0.0

    def update(text: str, done: int, total: int | None) -> None:
        nonlocal drawn
        if time.monotonic() - drawn > _REDRAW_EVERY:
            drawn = time.monotonic()
            with suppress(OSError):
                bar.start()
                bar.update(task, description=text, completed=done, total=total, refresh=True)

    try:
        yield update
    finally:
        with suppress(OSError):
            bar.stop()


@contextmanager
def _lines() -> Iterator[Update]:
    gap = _FIRST_GAP
    due = time.monotonic() + gap
    unsaid = ""

    def update(text: str, _done: int, _total: int | None) -> None:
        nonlocal gap, due, unsaid
        unsaid = text
        if time.monotonic() > due:
            gap = min(2 * gap, _LONGEST_GAP)
            due = time.monotonic() + gap
            unsaid = ""
            say(text)

    yield update
    if unsaid:
        say(unsaid)
