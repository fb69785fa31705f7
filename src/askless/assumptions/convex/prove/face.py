"""The yeses that agree exactly in some columns, and what they force among such points.

A column in which a point and all the answers used agree carries no margin. So a point that shares
the yeses' least or greatest value in a column is judged within that *face*, one dimension down.
Nothing is lost: no yes off the face could have had any weight.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.assumptions.convex.prove.hull import Demand, Hull
from askless.points import Floats, Indices, extent
from askless.space import Space

# All three err toward "unknown". `infer` asks for two gaps more room than `verify` does, so that
# no difference in rounding between them can leave a verdict unconfirmed.
_FLOAT64_NOISE = 2.0**-48
_GAP = 1e-9
_GAP_SHARE = 0.005

_FARTHEST = 256.0  # in typical magnitudes: see Ground
_DIRECTION_LENGTH = 8.0  # in scales: longer than most hulls, so that walks try directions first
_MOST_FACES = 256
_CANCELLED = 1e-9  # a slope that elimination leaves this small, in scales, is zero


@dataclass(frozen=True, eq=False)
class Ground:
    """What all faces share: the space, the good directions, and the margin of a mixture.

    A mixture's margin is the same mixture of its answers' margins, which grow with magnitude. It
    exceeds the margin at its own place only if it mixes signs, by at most twice the `swing`: how
    far a column reaches on its shorter side of zero. So that huge bounds cannot make every margin
    huge, answers far out on that side are not used.
    """

    space: Space
    directions: Floats

    @cached_property
    def _swing(self) -> Floats:
        space = self.space
        cap = _FARTHEST * (np.abs(space.centre) + space.scale)
        return np.clip(np.minimum(-space.lower, space.upper), 0.0, cap)

    def usable(self, points: Floats) -> Indices:
        """The positions of the points that may take part in a proof."""
        space = self.space
        usable = space.flat.holds(points)
        for column in np.flatnonzero(np.minimum(-space.lower, space.upper) > self._swing):
            side = -1.0 if space.centre[column] >= 0 else 1.0
            usable &= side * points[:, column] <= self._swing[column]
        return np.flatnonzero(usable)

    def margins(self, points: Floats) -> Floats:
        """By column: the margin of each point, plus that of any mixture that lands on it."""
        space = self.space
        growth = (space.relative_margin + _FLOAT64_NOISE) * (np.abs(points) + 2 * self._swing)
        return space.margins(points) + growth + (space.least_margin + 2 * space.flat.tolerance)


class Face:
    """The yeses at `positions` among `points`, which agree in the columns `pins`.

    `axes` are the columns that still vary freely, and `slopes` how all columns follow them.
    """

    def __init__(
        self,
        ground: Ground,
        points: Floats,
        positions: Indices,
        flat: tuple[Indices, Floats] | None = None,
        pins: tuple[int, ...] = (),
    ) -> None:
        axes, slopes = flat or (ground.space.flat.free, ground.space.flat.slopes)
        self.ground, self._points, self.positions, self.pins = ground, points, positions, pins
        self.yeses, self.axes, self.slopes = points.take(positions, axis=0), axes, slopes
        self.scale = ground.space.scale[axes]
        self._pinned: dict[tuple[int, float], Face] = {}
        reach = np.abs(slopes * self.scale[:, None]).max(axis=0, initial=0.0)
        self.varying = np.flatnonzero(reach)
        self._room_per_margin = np.divide(1.0, reach, out=np.zeros(len(reach)), where=reach > 0)
        # An axis has a good direction if every column that moves with it gets better.
        moving, better = slopes != 0, np.sign(slopes) * ground.directions
        self.signs = 1.0 * (better == moving).all(axis=1) - (-better == moving).all(axis=1)

    def generators(self, points: Floats) -> Floats:
        """These points and the good directions, on the axes, as `checker` takes them."""
        rays = np.diag(self.signs * self.scale * _DIRECTION_LENGTH)[self.signs != 0]
        kinds = np.arange(len(points) + len(rays)) < len(points)
        return np.column_stack([np.vstack([points[:, self.axes], rays]), kinds])

    @cached_property
    def hull(self) -> Hull | None:
        return self.hull_of(self.yeses)

    def hull_of(self, points: Floats) -> Hull | None:
        return Hull.of(self.generators(points), self.scale) if len(self.axes) else None

    def demand(self, points: Floats, verifying: bool = False) -> Demand:
        """The room that holds the whole box of margins around each point."""
        room = self.ground.margins(points) @ self._room_per_margin
        gap = _GAP + _GAP_SHARE * room
        room += gap if verifying else 3 * gap
        return Demand(room, room + gap)

    @cached_property
    def extremes(self) -> list[tuple[int, float, int]]:
        """(column, value, outward sign) for each end of a column that no direction leads past."""
        if not len(self.yeses):
            return []
        moves = self.signs[:, None] * self.slopes
        return [
            (int(column), float(values[column]), side)
            for side, values in zip((-1, 1), extent(self.yeses), strict=True)
            for column in self.varying[(side * moves <= 0).all(axis=0)[self.varying]]
        ]

    def pin(self, column: int, value: float) -> Face:
        """The face on which this varying column has this value."""
        if (column, value) not in self._pinned:
            along = self.slopes[:, column]
            gone = np.abs(along * self.scale).argmax()
            kept = np.arange(len(along)) != gone
            slopes = (self.slopes - np.outer(along / along[gone], self.slopes[gone]))[kept]
            slopes[
                np.abs(slopes) * self.scale[kept, None] < _CANCELLED * self.ground.space.scale
            ] = 0
            positions = self.positions[self.yeses[:, column] == value]
            self._pinned[column, value] = Face(
                self.ground,
                self._points,
                positions,
                (self.axes[kept], slopes),
                (*self.pins, column),
            )
        return self._pinned[column, value]

    def least(self) -> Face:
        """The least face that holds every yes and every good direction."""
        lows = {(column, value) for column, value, side in self.extremes if side < 0}
        for column, value, side in self.extremes:
            if side > 0 and (column, value) in lows:
                return self.pin(column, value).least()
        return self

    def split(self, points: Floats, chosen: Indices) -> Iterator[tuple[Face, Indices]]:
        """Each of the chosen points, with the least face that it is on."""
        if len(self.yeses) + np.count_nonzero(self.signs) < 2:
            return
        columns = np.ascontiguousarray(points.take(chosen, axis=0).T)
        left = np.ones(len(chosen), dtype=bool)
        for column, value, side in self.extremes:
            if (on := left & (columns[column] == value)).any():
                yield from self.pin(column, value).split(points, chosen[on])
            left &= columns[column] > value if side < 0 else columns[column] < value
        if left.any():
            yield self, chosen[left]

    def split_pairs(
        self, noes: Floats, points: Floats, chosen: Indices, others: Indices, first: int = 0
    ) -> Iterator[tuple[Face, Indices, Indices]]:
        """The faces on which some chosen no could be in the hull of the yeses and another point.

        If a no is at the end of a column, only a point at that end or past it can help.
        """
        if not len(chosen) or not len(others) or not len(self.yeses):
            return
        for after, (column, value, side) in enumerate(self.extremes[first:], first + 1):
            if (on := noes[chosen, column] == value).any():
                past = side * (points[others, column] - value)
                if (past == 0).any():
                    face = self.pin(column, value)
                    yield from face.split_pairs(noes, points, chosen[on], others[past == 0])
                yield from self.split_pairs(noes, points, chosen[on], others[past > 0], after)
                chosen = chosen[~on]
        if len(chosen):
            yield self, chosen, others

    def all_through(self, point: Floats) -> Iterator[Face]:
        """The faces that a point shares with some yes, extreme or not: the first few hundred."""
        queue = [self]
        for face in queue:
            yield face
            shared = (face.yeses == point).any(axis=0)
            for column in face.varying[face.varying > max(face.pins, default=-1)]:
                if shared[column] and len(queue) < _MOST_FACES:
                    queue.append(face.pin(column, point[column]))

    def without_inner(self) -> Face:
        """The same hull from fewer yeses."""
        if self.hull is None:
            return self
        outer = self.hull.outer()
        positions = self.positions[outer[outer < len(self.positions)]]
        return Face(self.ground, self._points, positions, (self.axes, self.slopes), self.pins)
