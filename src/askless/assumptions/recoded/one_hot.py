"""Categories as columns of 0 and 1, so that one rule can span all their levels."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from askless.assumptions.protocol import Assumption, Closure, Inequalities
from askless.assumptions.recoded.coding import Coding, RecodedSpace
from askless.points import Floats, blocks
from askless.space import Space
from askless.space.detect import detect_flat

_ROUNDING = 2.0**-48  # of a sum of weights, relative to their sizes; errs toward a smaller region
_SPANNING_CELLS = 1 << 22


@lru_cache(maxsize=4)  # it remembers no points, and its space is slow to describe
def one_hot_coding(outer: Space) -> OneHotCoding:
    return OneHotCoding(outer)


class OneHotCoding(Coding):
    """The other columns come first. Then each level but a category's first has an indicator."""

    def __init__(self, outer: Space) -> None:
        assert outer.combinations is not None
        self.outer, self._combinations = outer, outer.combinations
        self._others = np.flatnonzero(~outer.categorical)
        levels = zip(np.flatnonzero(outer.categorical), outer.combinations.codes.T, strict=True)
        pairs = [(column, code) for column, codes in levels for code in np.unique(codes)[1:]]
        self._columns = np.array([column for column, _ in pairs], dtype=np.intp)
        self._codes = np.array([code for _, code in pairs])
        self.inner = RecodedSpace.of(self._inner_space(), self)

    def encode(self, points: Floats) -> Floats:
        return np.hstack([points[:, self._others], points[:, self._columns] == self._codes])

    def decode(self, coded: Floats) -> Floats:
        """With the nearest combination of levels that the data has."""
        known, points = self._indicators, np.empty((len(coded), self.outer.width))
        points[:, self._others] = coded[:, : len(self._others)]
        for span, block in blocks(coded, (1 << 20) * coded.shape[1] // len(known)):
            nearness = block[:, len(self._others) :] @ known.T - known.sum(axis=1) / 2
            points[span, self.outer.categorical] = self._combinations.codes[nearness.argmax(axis=1)]
        return points

    def inequalities(
        self, inner: Assumption, closure: Closure, max_rows: int, targets: Floats
    ) -> list[Inequalities]:
        found, count = [], len(self._others)
        for combination, at in self._combinations.split(targets):
            for part in inner.inequalities(closure, max_rows, self.encode(targets[at])):
                terms = part.A[:, count:] * self._indicators[combination]
                ends, moves = part.b - terms.sum(axis=1), part.A[:, :count].any(axis=1)
                if (ends[~moves] >= 0).all():
                    slopes = np.zeros((len(ends), self.outer.width))
                    slopes[:, self._others] = part.A[:, :count]
                    ends -= _ROUNDING * np.abs(terms).sum(axis=1) * (1 + terms.shape[1])
                    levels = self.outer.levels(targets[at[0]])
                    found.append(Inequalities(slopes[moves], ends[moves], levels))
        return found

    def boxes(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        count, corners = len(self._others), []
        for combination, row in enumerate(self._indicators):
            holds = ((lower[:, count:] <= row) & (row <= upper[:, count:])).all(axis=1)
            ends = np.array([lower[holds, :count], upper[holds, :count]])
            corners.append(self._combinations.whole(combination, ends))
        lower, upper = np.concatenate(corners, axis=1)
        return lower, upper

    @cached_property
    def _indicators(self) -> Floats:
        """A row for each combination."""
        points = np.zeros((len(self._combinations.codes), self.outer.width))
        points[:, self.outer.categorical] = self._combinations.codes
        return self.encode(points)[:, len(self._others) :]

    def _inner_space(self) -> Space:
        outer = self.outer
        space = self._extended(outer, list(outer.parts))
        if not outer.log.any():
            return space
        parts = [part.logs for part in outer.parts if part.logs is not None]
        in_logs: dict[str, Any] = {
            name: self._combinations.whole(0, getattr(parts[-1], name))
            for name in ("lower", "upper", "centre", "scale")
        }
        return replace(space, logs=self._extended(replace(outer, **in_logs), parts))

    def _extended(self, outer: Space, parts: list[Space]) -> Space:
        """The outer space's other columns, followed by the indicators."""
        known = self._indicators

        def joined(name: str, indicators: float | Floats) -> Any:
            own = getattr(outer, name)[self._others]
            return np.concatenate([own, np.broadcast_to(indicators, known.shape[1:])])

        lower, upper = joined("lower", 0.0), joined("upper", 1.0)
        sample = self._spanning(parts)
        flat = detect_flat(sample, sample, lower, upper)
        tolerance = flat.tolerance.copy()
        tolerance[: len(self._others)] += (
            np.max([p.flat.tolerance for p in parts], axis=0) if parts else 0
        )
        pairs = zip(self._columns, self._codes, strict=True)
        indicators = [f"{outer.columns[column]} is level {code:.0f}" for column, code in pairs]
        return Space(
            columns=(*(outer.columns[at] for at in self._others), *indicators),
            lower=lower,
            upper=upper,
            given=joined("given", outer.bounds_given),
            steps=joined("steps", 1.0),
            single=joined("single", False),
            least_margin=joined("least_margin", outer.relative_margin),
            relative_margin=outer.relative_margin,
            flat=replace(flat, tolerance=tolerance),
            centre=joined("centre", known.mean(axis=0)),
            scale=joined("scale", known.std(axis=0)),
            log=joined("log", False),
            table_columns=outer.columns,
        )

    def _spanning(self, parts: list[Space]) -> Floats:
        """Points that span what the data does, as when one category decides another column."""
        known, rng, count = self._indicators, np.random.default_rng(0), len(self._others)
        if not parts:
            return np.repeat(known, 2, axis=0)
        most = _SPANNING_CELLS // ((count + 8) * (count + known.shape[1]))
        if len(known) > most:  # none, which leaves every column free
            return np.empty((0, count + known.shape[1]))
        sample = []
        for combination, indicators in enumerate(known):
            part = parts[min(combination, len(parts) - 1)]
            values = rng.uniform(part.lower, part.upper, (count + 8, count))
            values = part.flat.lift(values[:, part.flat.free])
            sample.append(np.hstack([values, np.tile(indicators, (len(values), 1))]))
        return np.vstack(sample)
