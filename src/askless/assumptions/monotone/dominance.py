"""Which points are at least as great as which in every column. Comparisons only: no rounding."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from askless.points import Bools, Floats, Indices, distinct

Bits = NDArray[np.uint64]

_INDEX_WORDS = 1 << 19  # 4 MB of bit sets in one index, however many columns there are
_QUERY_WORDS = 1 << 15  # the bit sets of one batch of queries stay in the processor's cache
_FEW = 16  # with so few points on either side, comparing every pair beats building an index


def orient(points: Floats, directions: Floats) -> Floats:
    """Coordinates in which greater is better.

    A column with no direction appears with both signs, so that only equal values compare.
    """
    loose = directions == 0
    if not loose.any():
        return points * directions
    return np.concatenate([points * np.where(loose, 1, directions), -points[..., loose]], axis=-1)


class Corners:
    """An index that finds all corners below a point with one AND of bit sets per column."""

    def __init__(self, corners: Floats) -> None:
        count, width = corners.shape
        order = np.argsort(corners.T, axis=1)
        self._values = np.take_along_axis(corners.T, order, axis=1)
        # _least[column, k] is the set of the k corners that are least in that column.
        self._least = np.zeros((width, count + 1, -(-count // 64)), dtype=np.uint64)
        bits = np.uint64(1) << (order % 64).astype(np.uint64)
        self._least[np.arange(width)[:, None], np.arange(1, count + 1), order // 64] = bits
        np.bitwise_or.accumulate(self._least, axis=1, out=self._least)
        self.all: Bits = self._least[0, -1]

    def below(self, points: Floats) -> Bits:
        """For each point, the set of corners that it is at least as great as."""
        below = np.tile(self.all, (len(points), 1))
        for least, values, column in zip(self._least, self._values, points.T, strict=True):
            below &= least.take(values.searchsorted(column, side="right"), axis=0)
        return below

    def each_below(self, points: Floats) -> Bools:
        """The same sets, as the rows of a matrix."""
        octets = self.below(points).astype("<u8", copy=False).view(np.uint8)
        count = self._values.shape[1]
        return np.unpackbits(octets, axis=1, count=count, bitorder="little").view(bool)


def at_least(points: Floats, corners: Floats) -> Bools:
    """For each point and each corner, whether the point is at least as great in every column."""
    above = np.ones((len(points), len(corners)), dtype=bool)
    for mine, theirs in zip(points.T, np.ascontiguousarray(corners.T), strict=True):
        above &= mine[:, None] >= theirs
    return above


def _scan(points: Floats, corners: Floats, wanted: Bools) -> Iterator[tuple[Indices, int, Bits]]:
    """Yield (positions of points, first corner, sets below) for points that are still `wanted`."""
    # An index of n corners costs n * n to build, so few points are served best by small ones.
    words = int(min(np.sqrt(_INDEX_WORDS / 64 / points.shape[1]) + 1, 4 + len(points) / 512))
    for first in range(0, len(corners), 64 * words):
        if not len(rest := np.flatnonzero(wanted)):
            return
        index = Corners(corners[first : first + 64 * words])
        for part in np.array_split(rest, 1 + len(rest) * words // _QUERY_WORDS):
            yield part, first, index.below(points.take(part, axis=0))


def count_below(points: Floats, corners: Floats, enough: float = np.inf) -> Indices:
    """How many corners each point is at least as great as. A count may stop at `enough`."""
    if len(points) <= _FEW:
        return at_least(points, corners).sum(axis=1)
    if len(corners) <= _FEW:
        return at_least(-corners, -points).sum(axis=0)
    counts, wanted = np.zeros(len(points), dtype=np.intp), np.ones(len(points), dtype=bool)
    for part, _, below in _scan(points, corners, wanted):
        counts[part] += np.einsum("ij->i", np.bitwise_count(below), dtype=np.intp)
        wanted[part] = counts[part] < enough
    return counts


def covered(points: Floats, corners: Floats) -> Bools:
    """Whether each point is at least as great as some corner."""
    return count_below(points, corners, enough=1) > 0


def first_below(points: Floats, corners: Floats) -> Indices:
    """For each point, the position of the first corner that it is at least as great as, or -1."""
    found, wanted = np.full(len(points), -1), np.ones(len(points), dtype=bool)
    for part, first, below in _scan(points, corners, wanted):
        word = (below != 0).argmax(axis=1)
        bits = below[np.arange(len(part)), word]
        trailing_zeros = np.bitwise_count(~bits & (bits - np.uint64(1)))
        found[part] = np.where(bits != 0, first + 64 * word + trailing_zeros, -1)
        wanted[part] = bits == 0
    return found


def minimal(points: Floats) -> Indices:
    """The positions, in order, of the points with no other below them. Of copies, just one."""
    kept = np.arange(len(points))
    if len(kept) > 4096:  # the least of a sample rule out most of the others
        sample = 4 * minimal(points[::4])
        kept = np.union1d(sample, kept[~covered(points, points[sample])])
    kept = kept[distinct(points[kept])]
    return kept[count_below(points[kept], points[kept], enough=2) == 1]


class Front:
    """The least of the points added so far, which cover all that the others do."""

    def __init__(self, width: int) -> None:
        self.corners: Floats = np.empty((0, width))
        self.positions: Indices = np.empty(0, dtype=np.intp)

    def add(self, points: Floats, positions: Indices) -> None:
        new = np.flatnonzero(~covered(points, self.corners))
        if len(new) > 1:
            new = new[minimal(points[new])]
        if len(new):
            kept = ~covered(self.corners, points[new])
            self.corners = np.concatenate([self.corners[kept], points[new]])
            self.positions = np.concatenate([self.positions[kept], positions[new]])
