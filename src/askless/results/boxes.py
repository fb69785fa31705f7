"""Parts of a region that are boxes: safe ranges, and the whole of a monotone region."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from askless.errors import InputError
from askless.points import Floats
from askless.results.evidence import Evidence
from askless.space import Space

_BISECTIONS = 12


@dataclass(frozen=True, eq=False)
class Boxes:
    """Every point between `lower[i]` and `upper[i]`, for any i, is proved yes."""

    space: Space
    lower: Floats
    upper: Floats

    def to_json(self) -> dict[str, Any]:
        corners = zip(self.lower.tolist(), self.upper.tolist(), strict=True)
        boxes = [{"lower": lower, "upper": upper} for lower, upper in corners]
        return {"columns": list(self.space.columns), "boxes": boxes}

    def to_text(self) -> str:
        """The bounds, then one box a line. On 0/1 columns each is a minimal sufficient set."""
        space = self.space
        limits = zip(space.columns, space.lower.tolist(), space.upper.tolist(), strict=True)
        bounds = ", ".join(f"{_text(low)} <= {name} <= {_text(high)}" for name, low, high in limits)
        boxes = [self._conditions(*corners) for corners in zip(self.lower, self.upper, strict=True)]
        return "".join(f"{line}\n" for line in [f"Within {bounds}, it is yes where:", *boxes])

    def to_lp(self) -> str:
        raise InputError("only inequalities have an LP file: export boxes as text or JSON")

    def _conditions(self, lower: Floats, upper: Floats) -> str:
        space, conditions = self.space, []
        for at in np.flatnonzero((lower > space.lower) | (upper < space.upper)):
            name, low, high = space.columns[at], _text(lower[at]), _text(upper[at])
            if low == high:
                conditions.append(f"{name} = {low}")
            elif upper[at] == space.upper[at]:
                conditions.append(f"{name} >= {low}")
            else:
                start = f"{low} <= " if lower[at] > space.lower[at] else ""
                conditions.append(f"{start}{name} <= {high}")
        return f"  {' and '.join(conditions) or 'always'}"


def _text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def widest_box(evidence: Evidence, nominal: Floats, together: bool) -> tuple[Floats, Floats]:
    """Find how far each side goes alone, grow all in that proportion, then each in turn."""
    space, width = evidence.space, len(nominal)
    point = np.concatenate([nominal, nominal])  # a box is its lower corner, then its upper one
    limits = np.concatenate([space.lower, space.upper])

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
    for _ in range(
        5 * _BISECTIONS
    ):  # halvings count once a first step has held: bounds can be vast
        middle = (safe + goal) / 2
        if forced(middle):
            safe, found = middle, found + 1
        else:
            goal, found = middle, found + (found > 0)
        if found == _BISECTIONS:
            break
    return safe
