"""A progress bar on standard error, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def progress_bar(unit: str, total: int | None = None, prints: bool = False) -> Iterator[Callable[[int], None]]:
    """Yields a function that advances the bar. A command that `prints` to the terminal needs none."""
    if not sys.stderr.isatty() or (prints and sys.stdout.isatty()):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn, TimeRemainingColumn

    columns = [BarColumn(), f"{{task.completed:,.0f}} {unit}", TimeElapsedColumn()]
    columns += [TaskProgressColumn(), TimeRemainingColumn(), "left"] if total else []
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:  # type: ignore[arg-type]
        task = bar.add_task("", total=total)
        yield lambda done: bar.advance(task, done)


def counted(items: Iterable[Item], unit: str, total: int | None = None, prints: bool = False) -> Iterator[Item]:
    with progress_bar(unit, total, prints) as advance:
        for item in items:
            advance(1)
            yield item
