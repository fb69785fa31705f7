"""The coordinates of a proof, and the room that a point needs in them. The checker trusts this.

A column in which a point and all the answers used agree exactly carries no margin. Such a column
is *pinned*, and the proof is made in the subspace of the others.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askless.points import Floats, Indices
from askless.space import Space

_FLOAT64_NOISE = 2.0**-48  # the relative rounding of a mixture; errs toward "unknown"
_FARTHEST = 256.0  # in typical magnitudes: see `_overhang`
_DIRECTION_LENGTH = 8.0  # in scales: longer than most hulls, so that solvers try directions first
_CANCELLED = 1e-9  # a slope that elimination leaves this small, in scales, is zero


@dataclass(frozen=True, eq=False)
class Subspace:
    """`axes` are the columns that vary freely, and `slopes` say how all columns follow them.

    `directions` holds +1 for a column in which more never hurts, -1 if less never does, else 0.
    """

    space: Space
    directions: Floats
    axes: Indices
    slopes: Floats
    pins: tuple[int, ...] = ()

    @classmethod
    def of(cls, space: Space, directions: Floats | None) -> Subspace:
        """With nothing pinned."""
        known = np.zeros(space.width) if directions is None else directions
        return cls(space, known, space.flat.free, space.flat.slopes)

    def pin(self, column: int) -> Subspace:
        """One dimension down, with this varying column held still."""
        if column not in self.varying:
            raise ValueError(f"column {column} does not vary")
        along = self.slopes[:, column]
        gone = np.abs(along * self.scale).argmax()
        kept = np.arange(len(along)) != gone
        slopes = (self.slopes - np.outer(along / along[gone], self.slopes[gone]))[kept]
        slopes[np.abs(slopes) * self.scale[kept, None] < _CANCELLED * self.space.scale] = 0
        return replace(self, axes=self.axes[kept], slopes=slopes, pins=(*self.pins, column))

    @cached_property
    def scale(self) -> Floats:
        return self.space.scale[self.axes]

    @cached_property
    def varying(self) -> Indices:
        return np.flatnonzero(self._room_per_margin)

    @cached_property
    def signs(self) -> Floats:
        """The good direction of each axis: one in which every column that moves gets better."""
        moving, better = self.slopes != 0, np.sign(self.slopes) * self.directions
        return 1.0 * (better == moving).all(axis=1) - (-better == moving).all(axis=1)

    def generators(self, points: Floats) -> Floats:
        """On the axes: a row (point, 1) for each point, then (direction, 0) for each good one."""
        rays = np.diag(self.signs * self.scale * _DIRECTION_LENGTH)[self.signs != 0]
        kinds = np.arange(len(points) + len(rays)) < len(points)
        return np.column_stack([np.vstack([points[:, self.axes], rays]), kinds])

    def room_needed(self, points: Floats) -> Floats:
        """The room that holds the margins of each point, and of any mixture that lands on it."""
        space = self.space
        growth = (space.relative_margin + _FLOAT64_NOISE) * (np.abs(points) + 2 * self._overhang)
        margins = space.margins(points) + growth + (space.least_margin + 2 * space.flat.tolerance)
        return margins @ self._room_per_margin

    def usable(self, points: Floats) -> Indices:
        """The positions of the points that may take part in a proof."""
        space = self.space
        usable = space.flat.holds(points)
        for column in np.flatnonzero(np.minimum(-space.lower, space.upper) > self._overhang):
            side = -1.0 if space.centre[column] >= 0 else 1.0
            usable &= side * points[:, column] <= self._overhang[column]
        return np.flatnonzero(usable)

    @cached_property
    def _overhang(self) -> Floats:
        """How far each column reaches on its shorter side of zero.

        A mixture's margin is the same mixture of its answers' margins, which grow with magnitude.
        It exceeds the margin at its own place only if it mixes signs, by at most that of twice the
        overhang. So that huge bounds cannot make every margin huge, answers far out are not used.
        """
        space = self.space
        cap = _FARTHEST * (np.abs(space.centre) + space.scale)
        return np.clip(np.minimum(-space.lower, space.upper), 0.0, cap)

    @cached_property
    def _room_per_margin(self) -> Floats:
        rates = np.abs(self.slopes * self.scale[:, None]).max(axis=0, initial=0.0)
        return np.divide(1.0, rates, out=np.zeros(len(rates)), where=rates > 0)
