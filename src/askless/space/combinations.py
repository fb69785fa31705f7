"""The combinations of levels that the data has, and which of them each point has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from askless.points import Bools, Floats, Indices, blocks
from askless.space.flat import freeze


@dataclass(frozen=True, eq=False)
class Combinations:
    """`codes` has a row for each combination, and a column for each categorical column."""

    categorical: Bools
    codes: Floats

    def __post_init__(self) -> None:
        freeze(self)

    @classmethod
    def among(cls, rows: Floats, categorical: Bools) -> Combinations:
        """Those of one or more rows, the most common first."""
        hashes = np.concatenate([_hashes(block[:, categorical]) for _, block in blocks(rows)])
        _, first, counts = np.unique(hashes, return_index=True, return_counts=True)
        return cls(categorical, rows[first[np.lexsort([first, -counts])]][:, categorical] + 0.0)

    def including(self, rows: Floats) -> Combinations:
        """These, in the same order, and then any others that the rows have."""
        others = rows[self.of(rows) < 0]
        if not len(others):
            return self
        more = Combinations.among(others, self.categorical).codes
        return Combinations(self.categorical, np.vstack([self.codes, more]))

    def of(self, points: Floats) -> Indices:
        """The position of each point's combination, or -1."""
        hashes, order = self._index
        found = np.empty(len(points), dtype=np.intp)
        for span, block in blocks(points):
            codes = block[:, self.categorical]
            nearest = order[np.minimum(hashes.searchsorted(_hashes(codes)), len(order) - 1)]
            found[span] = np.where((self.codes[nearest] == codes).all(axis=1), nearest, -1)
        return found

    def split(self, points: Floats) -> Iterator[tuple[int, Indices]]:
        """Each combination that these points have, with their positions in rising order."""
        found = self.of(points)
        # NumPy sorts the smallest integer types in linear time.
        order = np.argsort(found.astype(np.min_scalar_type(-len(self.codes))), kind="stable")
        for positions in np.split(order, np.flatnonzero(np.diff(found[order])) + 1):
            if len(positions) and found[positions[0]] >= 0:
                yield int(found[positions[0]]), positions

    def whole(self, combination: int, others: Floats) -> Floats:
        """Points with this combination, from the values of their other columns."""
        points = np.empty((*others.shape[:-1], len(self.categorical)))
        points[..., self.categorical] = self.codes[combination]
        points[..., ~self.categorical] = others
        return points

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint64], Indices]:
        hashes = _hashes(self.codes)
        order = np.argsort(hashes)
        return hashes[order], order


def _hashes(codes: Floats) -> NDArray[np.uint64]:
    """Random linear hashes in 64 bits. A collision would only leave a combination unknown."""
    with np.errstate(invalid="ignore"):  # NaN stands for a level that the data lacks
        return codes.astype(np.uint64) @ _factors(codes.shape[1])


@cache
def _factors(count: int) -> NDArray[np.uint64]:
    return np.random.default_rng(0).integers(1 << 64, size=count, dtype=np.uint64) | np.uint64(1)
