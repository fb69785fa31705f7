"""How often `coverage` overstates the truth, for examples that are independent and that are not.

Good points are standard normal, or on a grid. With no calls, a convex region is the hull of the
examples that it learns from, so the split and a hull give its bound and its true coverage.
"""

import time

import numpy as np
from scipy.signal import lfilter
from scipy.spatial import ConvexHull, QhullError

from askless.results.coverage import most_missed
from askless.study.holdout import Split

DELTA = 0.05


def normal(rng, count, width):
    return rng.normal(size=(count, width))


def grid(rng, count, width):
    return np.round(normal(rng, count, width) * 1.5)


def log(rng, count, width, correlation=0.99):
    shocks = normal(rng, count, width)
    shocks[1:] *= np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], shocks, axis=0)


def copies(rng, count, width, jitter=0.0, uneven=False, source=normal):
    times = rng.geometric(0.1, count // 10) if uneven else 10
    rows = np.repeat(source(rng, count // 10, width), times, axis=0)
    return rows + jitter * normal(rng, *rows.shape)


def shuffled(make, **options):
    return lambda rng, count, width: rng.permutation(make(rng, count, width, **options))


def in_order(rng, count, width):
    rows = normal(rng, count, width)
    return rows[np.argsort(rows[:, 0])]


def one_column_log(rng, count, width):
    return np.hstack([log(rng, count, 1, 0.998), normal(rng, count, width - 1)])


# For each kind: how its examples are made, and how the good points to come are.
KINDS = {
    "independent": (normal, normal),
    "independent, on a grid": (grid, grid),
    "independent, sorted": (in_order, normal),
    "repeated": (copies, normal),
    "repeated unevenly, shuffled": (shuffled(copies, uneven=True), normal),
    "repeated on a grid, shuffled": (shuffled(copies, source=grid), grid),
    "repeated unevenly on a grid, shuffled": (shuffled(copies, uneven=True, source=grid), grid),
    "jittered by 0.01": (lambda *size: copies(*size, jitter=0.01), normal),
    "jittered by 0.05, shuffled": (shuffled(copies, jitter=0.05), normal),
    "jittered unevenly, shuffled": (shuffled(copies, jitter=0.02, uneven=True), normal),
    "autocorrelation 0.9": (lambda *size: log(*size, 0.9), normal),
    "autocorrelation 0.99": (log, normal),
    "autocorrelation 0.99, shuffled": (shuffled(log), normal),
    "autocorrelation in one column": (one_column_log, normal),
}


def bound_and_truth(learned, held_out, fresh):
    try:
        faces = ConvexHull(learned).equations
    except QhullError:  # too few points for a hull with any volume
        return 0.0, 0.0
    inside = [(p @ faces[:, :-1].T + faces[:, -1] < 1e-9).all(axis=1) for p in (held_out, fresh)]
    return 1 - most_missed(int((~inside[0]).sum()), len(held_out), DELTA), inside[1].mean()


def trial(kind, seed, count=1000, widths=(3, 4, 5, 6)):
    """The bound, the truth, and whether the split took the examples for dependent."""
    rng, width = np.random.default_rng(seed), widths[seed % len(widths)]
    make, source = KINDS[kind]
    rows, fresh = make(rng, count, width), source(rng, 1000, width)
    split = Split.of(rows, 0)
    dependent = split.dependence is not None
    return *bound_and_truth(rows[split.learned], rows[split.held_out], fresh), dependent


def main(runs=200):
    print(f"| Examples | Overstated, of {runs} | Mean bound | Mean truth | Found dependent |")
    print("| --- | --- | --- | --- | --- |")
    for kind in KINDS:
        bounds, truths, found = np.transpose([trial(kind, seed) for seed in range(runs)])
        means = f"{bounds.mean():.1%} | {truths.mean():.1%} | {found.mean():.1%}"
        print(f"| {kind} | {(bounds > truths).sum()} | {means} |", flush=True)
    for kind in ("independent", "jittered by 0.05, shuffled", "autocorrelation 0.99"):
        rows, start = KINDS[kind][0](np.random.default_rng(0), 100_000, 6), time.process_time()
        Split.of(rows, 0)
        print(f"Splitting 100,000 rows, {kind}: {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
