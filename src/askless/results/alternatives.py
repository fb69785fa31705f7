"""An assumption taken apart, for readers that need its shapes and directions as data."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from askless.points import Floats
from askless.space import Space


class Alternative(NamedTuple):
    """One side of a `|`. Under `&`, it is the shape with the directions of the monotone part."""

    shape: Any
    directions: Floats


def alternatives(assume: Any, space: Space) -> list[Alternative]:
    """At least one of them holds."""
    if assume.name == "either":
        return [one for side in assume.sides for one in alternatives(side, space)]
    if assume.name == "both":
        return [Alternative(assume.first, assume.second.directions_in(space))]
    is_monotone = assume.name == "monotone"
    directions = assume.directions_in(space) if is_monotone else np.zeros(space.width)
    return [Alternative(assume, directions)]


def sure_directions(assume: Any, space: Space) -> Floats:
    """Each column's direction where every criterion, and every alternative, has the same."""
    stated = assume.values() if isinstance(assume, dict) else [assume]
    each = np.array([one.directions for part in stated for one in alternatives(part, space)])
    return each[0] * (each == each[0]).all(axis=0)
