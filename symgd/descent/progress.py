"""The line that a long run shows while it works: on a terminal or in a notebook, and never in a pipe."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias

Progress: TypeAlias = Callable[[int, int], object] | Literal[False]
"""Called with the steps taken and the most that may be taken. False shows nothing."""
QUIET_SECONDS = 1.0
_PAUSE = 0.2
_WIDTH = 20


@contextmanager
def reporting(progress: Progress | None) -> Iterator[Progress]:
    """The caller's own hook, or by default one that shows a bar once a run is long, and removes it at the end."""
    show = None if progress is not None else _in_notebook() or _on_terminal()
    if show is None:
        yield progress or False
        return
    due, shown = time.monotonic() + QUIET_SECONDS, False

    def report(steps: int, most: int) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due, shown = time.monotonic() + _PAUSE, True
            show(f"[{'#' * (_WIDTH * steps // max(most, 1)):.<{_WIDTH}}] step {steps:,} of at most {most:,}")

    try:
        yield report
    finally:
        if shown:
            show("")


def _on_terminal() -> Callable[[str], None] | None:
    stream, width = sys.stderr, 0
    # Rich stands in for the stream while it draws a bar of its own.
    if stream is None or not stream.isatty() or hasattr(stream, "rich_proxied_file"):
        return None

    def show(line: str) -> None:
        nonlocal width
        width = max(width, len(line) + len("^C"))
        stream.write(f"\r{'':{width}}\r{line}")
        stream.flush()

    return show


def _in_notebook() -> Callable[[str], None] | None:
    ipython: Any = sys.modules.get("IPython")
    if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
        return None
    handle, is_new = ipython.display.DisplayHandle(), True

    def show(line: str) -> None:
        nonlocal is_new
        (handle.display if is_new else handle.update)({"text/plain": line}, raw=True)
        is_new = False

    return show
