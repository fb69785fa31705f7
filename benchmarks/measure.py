"""What every benchmark shares: timing, means, and Markdown tables."""

import time
from collections.abc import Callable, Iterable, Sequence

import numpy as np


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


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
