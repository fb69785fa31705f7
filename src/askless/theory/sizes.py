"""Sample sizes with explicit constants, where the papers write O(·).

Throughout the package `error` is the papers' ε and `risk` is their δ.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import ceil, log, log2
from numbers import Integral, Real

import numpy as np
from scipy.special import bdtr

from askless.errors import InputError


def require_share(below: float = 1, **shares: object) -> None:
    for name, share in shares.items():
        if not (isinstance(share, Real) and share > 0 and share < below):  # type: ignore[operator]
            raise InputError(f"{name} must lie strictly between 0 and {below}, not {share!r}")


def require_count(least: int = 1, **counts: object) -> None:
    for name, count in counts.items():
        if not isinstance(count, Integral) or count < least:
            raise InputError(f"{name} must be a whole number of at least {least}, not {count!r}")


def net_size(vc: int, error: float, risk: float) -> int:
    """Draws that hit every set of mass `error` in a class of this VC dimension.

    The constants are the classical ones of Blumer, Ehrenfeucht, Haussler and Warmuth. With the
    centred star number as `vc`, this is the closure learner's sample size.
    """
    require_count(0, vc=vc)
    require_share(error=error, risk=risk)
    return ceil(max(4 * log2(2 / risk), 8 * vc * log2(13 / error)) / error)


def simplex_size(dimension: int, error: float, risk: float, halfspaces: int = 1) -> int:
    """Examples for Algorithm 1, or for Theorem A.1 with several `halfspaces`."""
    require_count(dimension=dimension, halfspaces=halfspaces)
    faces = halfspaces * (2 * dimension + 1)
    # k-fold intersections of a class of VC dimension v have VC dimension below 2vk·log(3k).
    return net_size(ceil(2 * (dimension + 1) * faces * log2(3 * faces)), error, risk)


def transcript_count(points: int, queries: int) -> int:
    """Lemma 3.8: transcripts of at most this many queries, and so a bound on their closures."""
    return sum((2 * points) ** length for length in range(queries + 1))


def scheme_size(points: int, rate: Callable[[int], int], error: float, risk: float) -> int:
    """Examples for Theorem 3.9, when a sample of n distinct points needs `rate(n)` queries."""
    require_count(points=points)
    require_share(error=error, risk=risk)
    size = 0
    while True:  # ends because a sample has at most `points` distinct members
        closures = transcript_count(points, rate(min(max(size, 1), points)))
        needed = ceil((log(closures) + log(1 / risk)) / error)
        if needed <= size:
            return size
        size = needed


@cache
def vote_size(risk: float) -> int:
    """Lemma B.1: the fewest runs, each good with chance 2/3, of which 3/5 are good but for `risk`.

    The binomial tail is not monotone in the runs, so all up to Hoeffding's bound are tried.
    """
    require_share(risk=risk)
    runs = np.arange(1, ceil(112.5 * log(1 / risk)) + 1)
    too_few = (3 * runs - 1) // 5
    return int(runs[bdtr(too_few, runs, 2 / 3) <= risk][0])
