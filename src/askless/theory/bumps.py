"""The bump class of the synthesis paper's Theorem 1: two points teach it, yet it is hard to learn.

All in rationals, because floats merge baselines with markers from block 21 on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count
from math import ceil, comb

import numpy as np

from askless.errors import InputError
from askless.points import Indices
from askless.theory.exact import Coordinates, Point, rational
from askless.theory.sizes import require_count

_MOST_TABLE_WORK = 10**10


def block(k: int) -> range:
    """The k·2^k indices of B_k."""
    require_count(2, block=k)
    return range((k - 2) * 2**k + 1, (k - 1) * 2 ** (k + 1) + 1)


def bump_of(n: int) -> tuple[int, int]:
    """The block k of an index, and its bump number in 1, …, k."""
    require_count(index=n)
    k = next(k for k in count(2) if n < block(k).stop)
    return k, (n - block(k).start) % k + 1


def baseline(n: int) -> Fraction:
    return Fraction(1, 4) - Fraction(1, 8 * n)


def marker(t: int) -> Point:
    """z_t, which f_n holds exactly when n > t."""
    return Fraction(0), (baseline(t) + baseline(t + 1)) / 2


def peak(k: int, i: int) -> Point:
    """The test point of bump i. Block k's bumps are spread evenly between 2^-k and 2^(1-k)."""
    return (1 + Fraction(i, k + 1)) / 2**k, Fraction(1, 2)


@dataclass(frozen=True)
class Bump:
    """The concept f_n: all points on or under its graph."""

    n: int

    def __call__(self, point: Coordinates) -> bool:
        [(x, y)] = rational([point])
        return y <= baseline(self.n) + _height(bump_of(self.n), x)


def simulate(
    point: Coordinates, exceeds: Callable[[int], bool], has_bump: Callable[[tuple[int, int]], bool]
) -> bool:
    """A membership query from at most one Q query, `exceeds`, and one P query, `has_bump`."""
    [(x, y)] = rational([point])
    if (bump := _bump_at(x)) and has_bump(bump):
        y -= _height(bump, x)
    return y < Fraction(1, 4) and exceeds(_last_below(y))


def teaching_set(pool: Iterable[Coordinates], labelling: Callable[[Point], bool]) -> list[Point]:
    """At most two markers whose labels leave at most one labelling of the pool, for any h."""
    points = rational(pool)
    # Past this index, no bump touches the pool and the baseline crosses no more of it.
    bumped = [block(bump[0])[-1] for x, _ in points if (bump := _bump_at(x))]
    low, high = 0, max([1, *bumped, *(_last_below(y) for _, y in points if y < Fraction(1, 4))])
    if labelling(marker(high)):
        return [marker(high)]
    while high - low > 1:  # h is 0 at `high` and 1 at `low`, which stands for "n > 0" at first
        middle = (low + high) // 2
        low, high = (middle, high) if labelling(marker(middle)) else (low, middle)
    return [marker(t) for t in (low, high) if t]


def success_bound(k: int, queries: int) -> Fraction:
    """Lemma 3's bound on `best_success`."""
    return Fraction(queries + 1, k) + Fraction(2 ** (queries + 1) - 1, k * 2**k)


def best_success(k: int, queries: int) -> Fraction:
    """The exact chance that the best strategy of P and Q queries names a random index's bump."""
    require_count(0, queries=queries)
    size = block(k).stop - block(k).start
    queries = min(queries, k)  # k queries try every bump
    if size**2 > _MOST_TABLE_WORK / sum(comb(k, t) for t in range(min(queries, 20) + 1)):
        raise InputError(f"block {k} is too large to search with {queries} queries: use a smaller")
    hits = (np.arange(size + 1) + k - 1 - np.arange(k)[:, None]) // k

    @cache
    def wins(ruled_out: frozenset[int], left: int) -> Indices:
        """By length of an interval of indices, with bumps counted from the interval's start."""
        possible = [i for i in range(k) if i not in ruled_out]
        if not left or not possible:
            return hits[possible].max(axis=0, initial=0)
        best = np.max([hits[i] + wins(ruled_out | {i}, left - 1) for i in possible], axis=0)
        for cut in range(1, size):
            above = wins(frozenset((i - cut) % k for i in ruled_out), left - 1)
            split = wins(ruled_out, left - 1)[cut] + above[:-cut]
            best[cut:] = np.maximum(best[cut:], split)
        return best

    return Fraction(int(wins(frozenset(), queries)[size]), size)


def _height(bump: tuple[int, int], x: Fraction) -> Fraction:
    half_width = Fraction(1, 4 * (bump[0] + 1) * 2 ** bump[0])
    return max(Fraction(0), 1 - abs(x - peak(*bump)[0]) / half_width) / 2


def _bump_at(x: Fraction) -> tuple[int, int] | None:
    """The one bump, if any, that is raised at x."""
    if not 0 < x < Fraction(1, 2):
        return None
    k = (ceil(1 / x) - 1).bit_length()
    i = round((x * 2**k - 1) * (k + 1))
    return (k, i) if 1 <= i <= k and _height((k, i), x) else None


def _last_below(level: Fraction) -> int:
    """The last index whose baseline is below a level under 1/4, or 0."""
    return ceil(1 / (2 - 8 * level)) - 1
