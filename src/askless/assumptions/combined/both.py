"""`a & b`: both hold."""

from __future__ import annotations

from askless.assumptions.combined.pair import Pair
from askless.assumptions.monotone import Monotone
from askless.assumptions.protocol import Assumption, Closure, Shape
from askless.errors import InputError
from askless.space import Space


class Both(Pair):
    """A shape that is monotone too. The shape's own closure takes the directions."""

    name = "both"
    sign = "&"

    def __init__(self, first: Assumption, second: Assumption) -> None:
        shape, monotone = (second, first) if isinstance(first, Monotone) else (first, second)
        if not (isinstance(shape, Shape) and isinstance(monotone, Monotone)):
            raise InputError(
                f"({first!r}) & ({second!r}) is not supported. The pairs that & can join are "
                "Convex() & Monotone(directions) and Halfspace() & Monotone(directions)"
            )
        super().__init__(shape, monotone)  # one order, so that a journal fits either spelling
        self._shape, self._monotone = shape, monotone

    def closure(self, space: Space) -> Closure:
        return self._shape.closure(space, self._monotone.directions_in(space))
