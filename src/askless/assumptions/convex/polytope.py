"""A few inequalities whose polytope lies within the hull."""

from __future__ import annotations

from askless.assumptions.convex.face import Face
from askless.errors import InputError
from askless.points import Floats


def inscribe(face: Face, max_rows: int, targets: Floats) -> tuple[Floats, Floats]:
    raise InputError("convex regions cannot be written as inequalities yet")
