"""How a long call shows its progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ._arguments import Progress

QUIET_S = 1.0
CELLS = 32


def ignore(done: float, total: float | None) -> None:
    pass


@contextmanager
def shown(progress: Progress) -> Iterator[Callable[[float, float | None], object]]:
    """Gives the function that hears of a call's progress, and wipes any bar afterwards."""
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not isinstance(progress, bool):
        yield progress
        return
    began_s, width = time.monotonic(), 0

    def draw(done: float, total: float | None) -> None:
        nonlocal width
        taken_s = time.monotonic() - began_s
        if taken_s < QUIET_S:
            return
        line = f"{done:,.0f} in {taken_s:.0f} s"
        if total and done:
            share = done / total
            line = f"{'#' * int(CELLS * share):.<{CELLS}} {share:4.0%}  {taken_s * (1 - share) / share:.0f} s left"
        width = max(width, len(line))
        print(f"\r{line:<{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield draw if progress else ignore
    finally:
        if width:
            print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)
