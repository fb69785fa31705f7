"""Homogeneous coordinates: a rule is one vector, and a point is a yes if `vector @ rule >= 0`.

That product is the point's *height*.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askless.points import Bools, Floats, Indices
from askless.space import Space

# Every margin includes this share of its vector's size, and a sum may miss its target by a
# quarter of it. Errs toward "unknown".
NOISE = 2.0**-40
# In standard units. The slack of an envelope in a narrower margin decides next to no point.
_WIDE_MARGIN = 1e-5
_LEAST_UNIT = 1 / 20  # of a column's deviation: smaller would make its tail dwarf the others
# In standard units. Errs toward keeping a column free, which only leaves more points unknown.
_NO_SLOPE = 1e-9
_FLOAT64_ROUNDING = 2.0**-50  # of a value before it is centred; errs toward "unknown"


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The free columns of a flat, in standard units, followed by a 1.

    `slopes[i]` is how every column moves with free column i. `directions` holds the known sign of
    each column's weight, or 0. In a slice, the `fixed` columns are constant.
    """

    space: Space
    directions: Floats
    free: Indices
    slopes: Floats
    fixed: Indices

    @classmethod
    def of(cls, space: Space, directions: Floats | None) -> Coordinates:
        """The coordinates of the whole flat.

        A long tail on one side inflates a column's deviation, and the prior would then put the
        plane far from most rows. So the unit is at most the distance to the nearer bound.
        """
        nearer = np.minimum(space.centre - space.lower, space.upper - space.centre)
        skewed = np.clip(nearer, _LEAST_UNIT * space.scale, space.scale)
        space = replace(space, scale=np.where(nearer > 0, skewed, space.scale))
        free = space.flat.free
        slopes = space.flat.slopes * space.scale[free, None] / space.scale
        directions = np.zeros(space.width) if directions is None else directions
        return cls(space, directions, free, slopes, free[:0])

    @property
    def size(self) -> int:
        return len(self.free) + 1

    @cached_property
    def moves(self) -> Bools:
        """Which columns are not constant."""
        return np.any(self.slopes, axis=0)

    def fixing(self, columns: Indices) -> Coordinates:
        """The coordinates of a slice in which these columns are constant."""
        free, slopes = self.free, self.slopes
        for column in columns:
            moves = slopes[:, column]
            if np.abs(moves).max(initial=0) > _NO_SLOPE:
                pivot = np.argmax(free == column) if column in free else np.argmax(np.abs(moves))
                others = np.arange(len(free)) != pivot
                slopes = (slopes - np.outer(moves / moves[pivot], slopes[pivot]))[others]
                free = free[others]
            slopes = slopes * (np.abs(slopes) > _NO_SLOPE)
        return replace(self, free=free, slopes=slopes, fixed=np.append(self.fixed, columns))

    def vectors(self, points: Floats) -> Floats:
        vectors = np.ones((len(points), self.size))
        vectors[:, :-1] = self.space.standardize(points)[:, self.free]
        return vectors

    def signed(self, points: Floats, yes: Bools) -> Floats:
        """The vectors of the yeses, and the opposites of those of the noes."""
        return self.vectors(points) * np.where(yes, 1.0, -1.0)[:, None]

    def exact_cuts(self, points: Floats, answers: Bools) -> Floats:
        """All that is known of the rule if there is no margin: the directions, then the answers."""
        return np.concatenate([self.harmless_moves, self.signed(points, answers)])

    def system(self, points: Floats, answers: Bools) -> tuple[Floats, Floats]:
        """The exact cuts, and the margins of each."""
        margins = np.concatenate([np.full(self.harmless_moves.shape, NOISE), self.margins(points)])
        return self.exact_cuts(points, answers), margins

    def targets(self, points: Floats, yes: Bools, envelope: Floats) -> Floats:
        """What must be a sum of cuts for each point to have this verdict: see `check.py`."""
        return self.signed(points, yes) - self.margins(points) @ envelope

    def points(self, vectors: Floats) -> Floats:
        """The points that these vectors stand for. In a slice, only the free columns are right."""
        space, free = self.space, self.free
        points = np.zeros((len(vectors), space.width))
        points[:, free] = vectors[:, :-1] * space.scale[free] + space.centre[free]
        return points if space.flat.is_full else space.flat.lift(points[:, space.flat.free])

    def on_columns(self, rules: Floats) -> tuple[Floats, Floats]:
        """(A, b) such that `points @ A + b` is `vectors(points) @ rules`."""
        slopes = np.zeros((self.space.width, rules.shape[1]))
        slopes[self.free] = rules[:-1] / self.space.scale[self.free, None]
        return slopes, rules[-1] - self.space.centre @ slopes

    def placer(self, rules: Floats) -> Callable[[Floats], Floats]:
        """A function that gives `(vectors(points) @ rules).T` in one product, for long tables."""
        slopes, offsets = self.on_columns(rules)
        slopes = np.ascontiguousarray(slopes.T)

        def place(points: Floats) -> Floats:
            placed = slopes @ points.T
            placed += offsets[:, None]
            return placed

        return place

    def margins(self, points: Floats) -> Floats:
        """How far each entry of each point's vector is trusted. Always positive."""
        space = self.space
        moved = space.margins(points) + _FLOAT64_ROUNDING * np.abs(points) + space.flat.tolerance
        size = np.abs(space.standardize(points)[:, self.free]).max(axis=1, initial=1.0)
        return moved @ self._margin_shares + NOISE * size[:, None]

    @cached_property
    def box(self) -> tuple[Floats, Floats]:
        """The least and the greatest vector within the bounds."""
        low, high = self.vectors(np.array([self.space.lower, self.space.upper]))
        return low, high

    @cached_property
    def widest_margins(self) -> Floats:
        return self.margins(np.array([self.space.lower, self.space.upper])).max(axis=0)

    @cached_property
    def wide_margins(self) -> Floats:
        """The margins of a typical point where they are wide, as for a timestamp; elsewhere 0."""
        typical: Floats = self.margins(self.space.centre[None])[0]
        return typical * (typical > _WIDE_MARGIN)

    @cached_property
    def harmless_moves(self) -> Floats:
        """Vectors along which, by the directions, a yes stays a yes."""
        moves = np.vstack([self.slopes, -self.slopes])
        harmless = ((moves == 0) | (moves * self.directions > 0)).all(axis=1)
        axes = np.eye(self.size)[:-1]
        return np.vstack([axes, -axes])[harmless]

    @cached_property
    def _margin_shares(self) -> Floats:
        """Passes a dependent column's margin to the free columns that decide it."""
        total = np.abs(self.slopes).sum(axis=0) * self.space.scale
        shares = np.zeros((self.space.width, self.size))
        shares[:, :-1] = ((self.slopes != 0) / np.where(total > 0, total, 1.0)).T
        return shares
