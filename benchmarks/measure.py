"""What every benchmark shares: timing, means, and Markdown tables."""

import sys
import time
from collections.abc import Callable, Iterable, Sequence

import numpy as np

QUIET = {"audit": 0, "journal": False}


def timed(work: Callable, *args, **options):
    """The result of a call, and the seconds that it took."""
    start = time.perf_counter()
    result = work(*args, **options)
    return result, time.perf_counter() - start


def geometric_mean(ratios: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(ratios)))))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is ready, so that `rows` can be a slow generator."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def run_parts(*parts: Callable) -> None:
    """Those named on the command line, or all. Each yields a header and then rows."""
    for part in parts:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            rows = part()
            print_table(part.__doc__, next(rows), rows)


def random_order_calls(labels, batch: int = 64) -> int:
    """Calls to prove the same labels from open rows in random order, with the same inference."""
    closure, rows = labels.evidence.assumption.closure(labels.evidence.space), labels.table.values
    left = np.random.default_rng(0).permutation(len(rows))
    while len(left):
        open_rows = np.flatnonzero(closure.infer(rows[left[:batch]]) == 0)
        for row in left[open_rows[:1], None]:
            closure.record(rows[row], labels.yes[row])
        left = left[open_rows[0] + 1 if len(open_rows) else batch :]
    return len(closure.points)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
