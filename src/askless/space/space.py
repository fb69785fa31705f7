"""The geometry that every assumption shares."""

from __future__ import annotations

from dataclasses import dataclass, fields
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from askless.points import Bools, Floats, Indices


@dataclass(frozen=True, eq=False)
class Flat:
    """The affine span of the data: `point = point[free] @ slopes + offset`, up to `tolerance`.

    Data that fills its columns has every column free. A constant column is never free.
    """

    free: Indices
    slopes: Floats
    offset: Floats
    tolerance: Floats

    @classmethod
    def full(cls, width: int) -> Flat:
        return cls(np.arange(width), np.eye(width), np.zeros(width), np.zeros(width))

    @property
    def is_full(self) -> bool:
        return len(self.free) == len(self.offset)

    def lift(self, free_values: Floats) -> Floats:
        """Whole points from the values of their free columns."""
        return free_values if self.is_full else free_values @ self.slopes + self.offset

    def holds(self, points: Floats) -> Bools:
        if self.is_full:
            return np.ones(len(points), dtype=bool)
        return np.all(np.abs(self.lift(points[:, self.free]) - points) <= self.tolerance, axis=1)


@dataclass(frozen=True, eq=False)
class Space:
    """Columns with bounds, steps (0: any value) and a margin.

    `centre` and `scale` (always positive) describe the data, for heuristics and conditioning.
    `given` marks the columns whose bounds the user gave; the others have those of the data.
    `single` marks those that the oracle gets as float32, like the rows that it is used to.
    """

    columns: tuple[str, ...]
    lower: Floats
    upper: Floats
    given: Bools
    steps: Floats
    single: Bools
    least_margin: Floats
    relative_margin: float
    flat: Flat
    centre: Floats
    scale: Floats

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def bounds_given(self) -> bool:
        """False if the bounds are the box of the data, whose corners may be physical nonsense."""
        return bool((self.given | (self.lower == self.upper)).all() and self.given.any())

    def margins(self, points: Floats) -> Floats:
        """How far each value may have moved before the oracle applied its rule."""
        return np.maximum(self.least_margin, self.relative_margin * np.abs(points))

    def inside(self, points: Floats) -> Bools:
        return np.all((points >= self.lower) & (points <= self.upper), axis=1)

    def standardize(self, points: Floats) -> Floats:
        offsets = points - self.centre
        return np.divide(offsets, self.scale, out=offsets)

    def snap(self, points: Floats) -> Floats:
        """The nearest points that look like real ones: in bounds and on each column's step.

        Free columns decide the others. Where that would leave the bounds or the steps, the
        result is off the flat, which `flat.holds` shows.
        """
        points = self._onto_grid(points)
        if self.flat.is_full:
            return points
        return self._onto_grid(self.flat.lift(points[..., self.flat.free]))

    def uniform(self, rng: np.random.Generator, count: int) -> Floats:
        """Up to `count` uniformly random points of the bounds, on the steps and the flat."""
        low, high = self.grid_bounds
        slack = self.steps / 2  # so that a column's end values are as likely as the others
        points = self.snap(rng.uniform(low - slack, high + slack, (count, self.width)))
        return points[self.flat.holds(points)]

    @cached_property
    def grid_bounds(self) -> tuple[Floats, Floats]:
        """The outermost values on each column's step; the bounds, if none lies within them."""
        low, high = self._round(self.lower), self._round(self.upper)
        finest = self.single * 2.0**-23 * np.abs([low, high])  # at least one float32 apart
        low = self._round(low + np.maximum(self.steps, finest[0]) * (low < self.lower))
        high = self._round(high - np.maximum(self.steps, finest[1]) * (high > self.upper))
        return np.where(low <= high, low, self.lower), np.where(low <= high, high, self.upper)

    def _onto_grid(self, points: Floats) -> Floats:
        low, high = self.grid_bounds
        return np.minimum(np.maximum(self._round(points), low), high) + 0.0

    def representable(self, points: Floats) -> Floats:
        """The values that the oracle would see."""
        if not self.single.any():
            return points
        with np.errstate(over="ignore"):
            return np.where(self.single, points.astype(np.float32), points)

    def _round(self, points: Floats) -> Floats:
        if self.steps.any():
            # One division of whole numbers gives the float that prints shortest: 0.3, not 3 * 0.1.
            above, below = self._step_fractions
            points = np.where(
                self.steps > 0, np.rint(points * below / above) * above / below, points
            )
        return self.representable(points)

    @cached_property
    def _step_fractions(self) -> Floats:
        ratios = [Decimal(repr(step or 1.0)).as_integer_ratio() for step in self.steps.tolist()]
        return np.array(ratios, dtype=float).T

    def to_json(self) -> dict[str, Any]:
        return _to_json(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Space:
        width, flat = len(stored["columns"]), stored["flat"]
        vectors = ("lower", "upper", "steps", "least_margin", "centre", "scale")
        return cls(
            columns=tuple(stored["columns"]),
            given=np.array(stored["given"], dtype=bool).reshape(width),
            single=np.array(stored["single"], dtype=bool).reshape(width),
            relative_margin=float(stored["relative_margin"]),
            flat=Flat(
                np.array(flat["free"], dtype=np.intp),
                np.array(flat["slopes"], dtype=float).reshape(len(flat["free"]), width),
                np.array(flat["offset"], dtype=float).reshape(width),
                np.array(flat["tolerance"], dtype=float).reshape(width),
            ),
            **{name: np.array(stored[name], dtype=float).reshape(width) for name in vectors},
        )


def _to_json(value: Any) -> Any:
    if isinstance(value, Space | Flat):
        return {field.name: _to_json(getattr(value, field.name)) for field in fields(value)}
    return np.asarray(value).tolist()
