"""Parts of a result that are boxes: safe ranges, and the whole of a monotone one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from askless.columns import Columns, Number
from askless.points import Bools, Floats, sample_positions
from askless.results.evidence import Evidence
from askless.space import Space

_BISECTIONS = 12
_LISTED_COLUMNS = 8  # with more, those that share their bounds are not named one by one
_MOST_PAIRS = 1 << 24  # of a box and a target; a sample of the targets ranks boxes as well
_RANKED = 200  # boxes; the order of later ones matters to no reader


@dataclass(frozen=True, eq=False)
class Boxes:
    """Every point between `lower[i]` and `upper[i]`, for any i, is proved yes.

    The boxes that cover the most come first. In the arrays, levels and dates are numbers.
    """

    columns: Columns
    space: Space
    lower: Floats
    upper: Floats
    coverage: float | None = None

    def covering(self, coverage: float) -> Boxes:
        return replace(self, coverage=coverage)

    def holds(self, points: Floats) -> Bools:
        return np.logical_or.reduce(_within(self.lower, self.upper, points))

    def to_json(self) -> dict[str, Any]:
        corners = zip(map(self._values, self.lower), map(self._values, self.upper), strict=True)
        boxes = [{"lower": lower, "upper": upper} for lower, upper in corners]
        coverage = {} if self.coverage is None else {"coverage": self.coverage}
        return {"columns": list(self.columns.names), "boxes": boxes, **coverage}

    def to_text(self) -> str:
        """The bounds, then one box a line. On 0/1 columns each is a minimal sufficient set."""
        boxes = [self._conditions(*corners) for corners in zip(self.lower, self.upper, strict=True)]
        return "".join(f"{line}\n" for line in [self._heading(), *boxes])

    def _heading(self) -> str:
        space = self.space
        ends = {
            space.columns[at]: (self._text(at, space.lower), self._text(at, space.upper))
            for at in np.flatnonzero(~space.categorical).tolist()
        }
        for usual, count in Counter(ends.values()).most_common(1):
            if count > _LISTED_COLUMNS:
                ends = {name: own for name, own in ends.items() if own != usual}
                ends["every other column" if ends else "every column"] = usual
        bounds = ", ".join(f"{low} <= {name} <= {high}" for name, (low, high) in ends.items())
        return f"Within {bounds}, it is yes where:" if bounds else "It is yes where:"

    def _conditions(self, lower: Floats, upper: Floats) -> str:
        space, conditions = self.space, []
        for at in np.flatnonzero((lower > space.lower) | (upper < space.upper)).tolist():
            name, low, high = space.columns[at], self._text(at, lower), self._text(at, upper)
            if low == high:
                conditions.append(f"{name} = {low}")
            elif upper[at] == space.upper[at]:
                conditions.append(f"{name} >= {low}")
            else:
                start = f"{low} <= " if lower[at] > space.lower[at] else ""
                conditions.append(f"{start}{name} <= {high}")
        return f"  {' and '.join(conditions) or 'always'}"

    def _values(self, point: Floats) -> list[Any]:
        cells = zip(self.columns.kinds, point.tolist(), strict=True)
        return [x if isinstance(kind, Number) else kind.json_value(x) for kind, x in cells]

    def _text(self, at: int, point: Floats) -> str:
        kind, number = self.columns.kinds[at], float(point[at])
        return repr(number).removesuffix(".0") if isinstance(kind, Number) else kind.text(number)


def most_covering(
    lower: Floats, upper: Floats, targets: Floats, most: int | None = None
) -> tuple[Floats, Floats]:
    """Greedy set cover: each next box holds the most targets that no earlier one does."""
    targets = targets[sample_positions(len(targets), _MOST_PAIRS // max(1, len(lower)))]
    holds = _within(lower, upper, targets)
    gains, left, order = holds.sum(axis=1), np.ones(len(targets), dtype=bool), []
    for _ in range(min(len(lower), most or _RANKED)):
        order.append(best := int(gains.argmax()))
        gains -= holds[:, holds[best] & left].sum(axis=1)
        gains[best], left = -1, left & ~holds[best]
    kept = [*order, *np.flatnonzero(gains >= 0)][:most]
    return lower[kept], upper[kept]


def _within(lower: Floats, upper: Floats, points: Floats) -> Bools:
    """By box and point."""
    holds = np.ones((len(lower), len(points)), dtype=bool)
    for low, high, values in zip(lower.T, upper.T, np.ascontiguousarray(points.T), strict=True):
        holds &= (values >= low[:, None]) & (values <= high[:, None])
    return holds


def widest_box(evidence: Evidence, nominal: Floats, together: bool) -> tuple[Floats, Floats]:
    """Find how far each side goes alone, grow all in that proportion, then each in turn."""
    space, width = evidence.space, len(nominal)
    point = np.concatenate([nominal, nominal])  # a box is its lower corner, then its upper one
    limits = np.where(space.categorical, nominal, [space.lower, space.upper]).ravel()

    def forced(box: Floats) -> bool:
        return evidence.assumption.forces_box(evidence.closure, box[:width], box[width:])

    stretch = partial(_stretch, forced)
    sides = np.eye(2 * width, dtype=bool)
    alone = np.array([stretch(point, np.where(side, limits, point))[side][0] for side in sides])
    box = alone
    if together:
        box = stretch(point, alone)
        for side in sides:
            box = stretch(box, np.where(side, alone, box))
    # People set values on the steps, so end there. Moving inward keeps the box forced.
    lower, upper = replace(space, lower=box[:width], upper=box[width:]).grid_bounds
    return np.minimum(lower, nominal), np.maximum(upper, nominal)


def _stretch(forced: Callable[[Floats], bool], safe: Floats, goal: Floats) -> Floats:
    """The box furthest along the way from `safe` to `goal` that is still forced."""
    if (safe == goal).all() or forced(goal):
        return goal
    found = 0
    # Halvings count once a first step has held, since bounds can be vast.
    for _ in range(5 * _BISECTIONS):
        middle = (safe + goal) / 2
        if forced(middle):
            safe, found = middle, found + 1
        else:
            goal, found = middle, found + (found > 0)
        if found == _BISECTIONS:
            break
    return safe
