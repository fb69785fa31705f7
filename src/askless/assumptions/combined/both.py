"""`shape & monotone`: both hold."""

from __future__ import annotations

from typing import cast

import numpy as np

from askless.assumptions.combined.pair import Pair
from askless.assumptions.combined.prove import BothClosure
from askless.assumptions.monotone import Monotone
from askless.assumptions.protocol import (
    Assumption,
    Certificate,
    Closure,
    ClosureView,
    Export,
    Guide,
    Inequalities,
    Shape,
    Transcript,
    Verdicts,
)
from askless.errors import InputError
from askless.points import Bools, Floats
from askless.space import Space


class Both(Pair):
    """A shape that is monotone too. The shape is told the directions, and does most of the work."""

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

    def _directed(self, space: Space) -> Assumption:
        return self._shape.with_directions(self._monotone.directions_in(space))

    def closure(self, space: Space) -> BothClosure:
        return BothClosure(self._directed(space).closure(space), self._monotone.closure(space))

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        witnesses, of_shape = certificate
        confirmed = self._monotone.check(transcript, points, verdicts, witnesses)
        rest, shape = np.flatnonzero(witnesses < 0), self._directed(transcript.space)
        confirmed[rest] = shape.confirms(transcript, points[rest], verdicts[rest], of_shape)
        return confirmed

    def guide(self, view: ClosureView) -> Guide | None:
        return self._directed(view.space).guide(view)

    @property
    def exports(self) -> frozenset[Export]:
        return self._shape.exports

    def inequalities(self, closure: Closure, max_rows: int, targets: Floats) -> list[Inequalities]:
        of_shape = cast(BothClosure, closure).shape
        return self._directed(closure.space).inequalities(of_shape, max_rows, targets)

    def forces_box(self, closure: Closure, lower: Floats, upper: Floats) -> bool:
        both, shape = cast(BothClosure, closure), self._directed(closure.space)
        return both.dominance.forces_box(lower, upper) or shape.forces_box(both.shape, lower, upper)

    @property
    def shares_categories(self) -> bool:
        return self._shape.shares_categories

    def require_useful(self, space: Space, rows: Floats) -> None:
        self._shape.require_useful(space, rows)
