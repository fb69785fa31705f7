"""The yes-set is one side of a plane."""

from __future__ import annotations

from askless.assumptions.halfspace.closure import HalfspaceClosure
from askless.assumptions.protocol import Closure, Shape
from askless.points import Floats
from askless.space import Space

__all__ = ["Halfspace"]


class Halfspace(Shape):
    """The oracle says yes exactly when some weighted sum of the columns reaches a threshold."""

    name = "halfspace"

    def closure(self, space: Space, directions: Floats | None = None) -> Closure:
        return HalfspaceClosure(space, directions)
