"""The geometry that every assumption shares."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from askless.points import Bools, Floats, extent
from askless.space import stored as json_form
from askless.space.combinations import Combinations
from askless.space.flat import Flat, freeze


@dataclass(frozen=True, eq=False)
class Space:
    """Columns with bounds, steps (0: any value) and a margin.

    `centre` and `scale` (always positive) describe the data, for heuristics and conditioning.
    `given` marks the columns whose bounds the user gave; the others have those of the data.
    `single` marks those that the oracle gets as float32, like the rows that it is used to.

    Only the layers look further. With `categorical` columns, the space holds just the
    `combinations` of levels that the data has, and `parts` describes the other columns within them.
    With `log` columns and no categories, `logs` describes the data after taking logarithms.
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
    categorical: Bools = field(default_factory=lambda: np.empty(0, dtype=bool))
    log: Bools = field(default_factory=lambda: np.empty(0, dtype=bool))
    combinations: Combinations | None = None
    parts: tuple[Space, ...] = ()
    logs: Space | None = None
    table_columns: tuple[str, ...] = ()  # where a layer has removed or encoded the categories

    def __post_init__(self) -> None:
        for name in ("categorical", "log"):
            if not len(getattr(self, name)):
                object.__setattr__(self, name, np.zeros(self.width, dtype=bool))
        freeze(self)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def bounds_given(self) -> bool:
        """False if the bounds are the box of the data, whose corners may be physical nonsense."""
        fixed = self.categorical | (self.lower == self.upper)
        return bool((self.given | fixed).all() and self.given.any())

    def part(self, combination: int) -> Space:
        """The other columns within one combination of levels. Rare ones share the last part."""
        return self.parts[min(combination, len(self.parts) - 1)]

    def levels(self, point: Floats) -> dict[int, float]:
        """The code of each of a point's levels, by the position of its column."""
        return {at: float(point[at]) for at in np.flatnonzero(self.categorical).tolist()}

    def widened(self, examples: Floats) -> Space:
        """With default bounds, and combinations of levels, that hold these examples too."""
        if not len(examples):
            return self
        low, high = extent(examples)
        corners = np.array([low, high])[:, ~self.categorical]
        return replace(
            self,
            lower=np.where(self.given, self.lower, np.minimum(self.lower, low)),
            upper=np.where(self.given, self.upper, np.maximum(self.upper, high)),
            combinations=self.combinations and self.combinations.including(examples),
            parts=tuple(part.widened(corners) for part in self.parts),
        )

    def margins(self, points: Floats) -> Floats:
        """How far each value may have moved before the oracle applied its rule."""
        return np.maximum(self.least_margin, self.relative_margin * np.abs(points))

    def inside(self, points: Floats) -> Bools:
        inside = np.all((points >= self.lower) & (points <= self.upper), axis=1)
        return inside if self.combinations is None else inside & (self.combinations.of(points) >= 0)

    def standardize(self, points: Floats) -> Floats:
        offsets = points - self.centre
        return np.divide(offsets, self.scale, out=offsets)

    def snap(self, points: Floats) -> Floats:
        """The nearest points that look like real ones: in bounds and on each column's step.

        Free columns decide the others. Where that would leave the bounds or the steps, the
        result is off the flat, which `flat.holds` shows.
        """
        points = self.onto_grid(points)
        if self.combinations is not None:
            rows = np.atleast_2d(points)
            for combination, at in self.combinations.split(rows) if self.parts else ():
                cells = at[:, None], np.flatnonzero(~self.categorical)
                rows[cells] = self.part(combination).snap(rows[cells])
            return points
        if self.flat.is_full:
            return points
        return self.onto_grid(self.flat.lift(points[..., self.flat.free]))

    def uniform(self, rng: np.random.Generator, count: int) -> Floats:
        """Up to `count` uniformly random points of the bounds, on the steps and the flat."""
        low, high = self.grid_bounds
        slack = self.steps / 2  # so that a column's end values are as likely as the others
        points = rng.uniform(low - slack, high + slack, (count, self.width))
        if self.combinations is not None:
            points[:, self.categorical] = rng.choice(self.combinations.codes, count)
        points = self.snap(points)
        return points[self.flat.holds(points)]

    @cached_property
    def grid_bounds(self) -> tuple[Floats, Floats]:
        """The outermost values on each column's step; the bounds, if none lies within them."""
        low, high = self._round(self.lower), self._round(self.upper)
        finest = self.single * 2.0**-23 * np.abs([low, high])  # at least one float32 apart
        low = self._round(low + np.maximum(self.steps, finest[0]) * (low < self.lower))
        high = self._round(high - np.maximum(self.steps, finest[1]) * (high > self.upper))
        return np.where(low <= high, low, self.lower), np.where(low <= high, high, self.upper)

    def onto_grid(self, points: Floats) -> Floats:
        """Each value in bounds and on its step, whatever the other columns hold."""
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
        """With no categories and no logs this is as in format 1, so that old tasks still match."""
        stored = json_form.plain_json(self)
        if self.log.any():
            stored |= {"log": self.log.tolist(), "logs": self.logs and self.logs.to_json()}
        if self.combinations is not None:
            stored["categorical"] = self.categorical.tolist()
            stored["combinations"] = self.combinations.codes.tolist()
            stored["parts"] = [json_form.shortened(part.to_json()) for part in self.parts]
        return stored

    @classmethod
    def from_json(cls, stored: Any) -> Space:
        """Raises `ValueError`, with the cause, for anything that is malformed."""
        return json_form.read(cls, stored)
