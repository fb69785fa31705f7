"""Theorem 4.4(2): a class with an infinite 1-star that queries make learnable."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable
from math import inf

from askless.theory.oracle import Ask, Oracle

SlicePoint = tuple[int, int]  # any integer, and the slice 0 or 1


def two_slice_concept(index: int) -> Callable[[SlicePoint], bool]:
    """Slice 0 lacks only the index. Slice 1 starts at it."""
    return lambda point: point[0] >= index if point[1] else point[0] != index


def two_slice_learner(
    sample: Iterable[SlicePoint], ask: Ask[SlicePoint]
) -> Callable[[SlicePoint], bool]:
    """Bisect slice 1 to put the index in a gap between examples, and leave that gap out."""
    oracle = Oracle(ask)
    seen = sorted({x for x, _ in sample})
    at = bisect_left(seen, True, key=lambda x: oracle((x, 1)))
    left, right = [-inf, *seen][at], [*seen, inf][at]
    if at < len(seen) and not oracle((seen[at], 0)):
        return two_slice_concept(seen[at])
    return lambda point: point[0] >= right if point[1] else not left < point[0] < right
