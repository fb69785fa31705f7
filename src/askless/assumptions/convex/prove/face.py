"""A *face*: the yeses that agree exactly in some pinned columns.

A point that shares the yeses' least or greatest value in a column is judged within that face, one
dimension down. Nothing is lost: no yes off the face could have had any weight.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from askless.assumptions.convex.prove.hull import ANY_AXIS, NOTHING, THINNEST, Hull
from askless.assumptions.convex.subspace import Subspace
from askless.points import Floats, Indices, extent

_PRUNED_COLUMNS = 16  # with more, nearly every yes is a vertex, and finding out is slow
_ON_SPAN = 1e-7  # in scales. It errs toward trying a proof


class Face:
    """The yeses at `positions` among the `answered` points.

    `inner` are more yeses that add nothing to the hull, though they may to that of a smaller face.
    """

    def __init__(
        self, subspace: Subspace, answered: Floats, positions: Indices, inner: Indices | None = None
    ) -> None:
        self.subspace, self._answered, self.positions = subspace, answered, positions
        self.inner = positions[:0] if inner is None else inner
        self.yeses = answered.take(positions, axis=0)
        self._pinned: dict[tuple[int, float], Face] = {}

    @cached_property
    def hull(self) -> Hull | None:
        return Hull.of(self.subspace.generators(self.yeses), self.subspace.scale)

    def without_inner(self) -> Face:
        """The same hull from fewer yeses."""
        if self.hull is None or len(self.subspace.axes) > _PRUNED_COLUMNS:
            return self
        outer = np.isin(np.arange(len(self.positions)), self.hull.outer())
        inner = np.append(self.inner, self.positions[~outer])
        return Face(self.subspace, self._answered, self.positions[outer], inner)

    @cached_property
    def normals(self) -> Floats:
        """For yeses with no solid hull: orthonormal rows, in scales, across all that they span."""
        subspace = self.subspace
        offsets = subspace.generators(self.yeses - self.yeses[0])[:, :-1] / subspace.scale
        _, widths, axes = np.linalg.svd(np.linalg.qr(offsets, mode="r"))
        return axes[min(np.count_nonzero(widths > 10 * THINNEST), len(axes) - 1) :]

    def bearings(self, points: Floats) -> Floats:
        """Unit vectors: the way each point lies off that span, or a last axis if it lies on it."""
        offsets = (points - self.yeses[0])[:, self.subspace.axes] / self.subspace.scale
        offsets = offsets @ self.normals.T
        lengths = np.linalg.norm(offsets, axis=1, keepdims=True)
        return np.hstack(
            [offsets / np.where(lengths > _ON_SPAN, lengths, np.inf), lengths <= _ON_SPAN]
        )

    @cached_property
    def extremes(self) -> list[tuple[int, float, int]]:
        """(column, value, outward sign) for each end of a column that no direction leads past."""
        if not len(self.yeses):
            return []
        moves, varying = self.subspace.signs[:, None] * self.subspace.slopes, self.subspace.varying
        return [
            (int(column), float(values[column]), side)
            for side, values in zip((-1, 1), extent(self.yeses), strict=True)
            for column in varying[np.all(side * moves[:, varying] <= 0, axis=0)]
        ]

    def pin(self, column: int, value: float) -> Face:
        """The face on which this varying column has this value."""
        if (column, value) not in self._pinned:
            positions = np.append(self.positions, self.inner)
            positions = positions[self._answered[positions, column] == value]
            self._pinned[column, value] = Face(self.subspace.pin(column), self._answered, positions)
        return self._pinned[column, value]

    def least(self) -> Face:
        """The least face that holds every yes and every good direction."""
        lows = {(column, value) for column, value, side in self.extremes if side < 0}
        for column, value, side in self.extremes:
            if side > 0 and (column, value) in lows:
                return self.pin(column, value).least()
        return self

    def split(self, points: Floats, chosen: Indices) -> Iterator[tuple[Face, Indices]]:
        """Each of the chosen points, with the least face at the ends of columns that it is on."""
        generators = len(self.yeses) + np.count_nonzero(self.subspace.signs)
        if not len(chosen) or not len(self.yeses) or generators < 2:
            return
        columns = np.ascontiguousarray(points.take(chosen, axis=0).T)
        left = np.ones(len(chosen), dtype=bool)
        for column, value, side in self.extremes:
            if (on := left & (columns[column] == value)).any():
                yield from self.pin(column, value).split(points, chosen[on])
            left &= columns[column] > value if side < 0 else columns[column] < value
        if left.any() and len(self.subspace.axes):
            yield self, chosen[left]

    def split_pairs(
        self, answered: Floats, noes: Indices, points: Floats, chosen: Indices, first: int = 0
    ) -> Iterator[tuple[Face, Indices, Indices]]:
        """The faces on which one of these noes could be in the hull of the yeses and a point.

        If a no is at the end of a column, only a point at that end or past it can help.
        """
        if not len(noes) or not len(chosen) or not len(self.yeses):
            return
        for after, (column, value, side) in enumerate(self.extremes[first:], first + 1):
            if (on := answered[noes, column] == value).any():
                past = side * (points[chosen, column] - value)
                if (past == 0).any():
                    face = self.pin(column, value)
                    yield from face.split_pairs(answered, noes[on], points, chosen[past == 0])
                yield from self.split_pairs(answered, noes[on], points, chosen[past > 0], after)
                noes = noes[~on]
        if len(noes) and len(self.subspace.axes):
            yield self, noes, chosen

    def smaller(
        self, points: Floats, chosen: Indices, blocked: Indices, first: int
    ) -> Iterator[tuple[Face, Indices, int]]:
        """The faces, one pin down, where points that are `blocked` here could still have room.

        Such a face may have been at the end of its column before later yeses came. An axis that
        blocks a point must be pinned. Otherwise any column from `first` on may help, and the third
        item is the `first` for the next pin, so that no set of pins is tried twice.
        """
        chosen, blocked = chosen[blocked != NOTHING], blocked[blocked != NOTHING]
        for column in map(int, self.subspace.varying if len(chosen) else ()):
            values = points[chosen, column]
            needed = (blocked != ANY_AXIS) & (self.subspace.slopes[blocked, column] != 0)
            optional = (blocked == ANY_AXIS) & (column >= first)
            for tried, after in ((needed, first), (optional, column + 1)):
                if tried.any():
                    held = self._answered[np.append(self.positions, self.inner), column]
                    for value in np.intersect1d(values[tried], held).tolist():
                        on = np.unique(chosen[tried & (values == value)])
                        yield self.pin(column, value), on, after
