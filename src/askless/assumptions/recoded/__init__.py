"""The assumption holds once each point is written another way: in logs, or one-hot."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from askless.assumptions.protocol import (
    Assumption,
    Certificate,
    Closure,
    ClosureView,
    Export,
    Guide,
    Inequalities,
    Transcript,
    Verdicts,
)
from askless.assumptions.recoded import check
from askless.assumptions.recoded.choose import RecodedGuide
from askless.assumptions.recoded.coding import Coding
from askless.assumptions.recoded.logs import LogCoding
from askless.assumptions.recoded.one_hot import one_hot_coding
from askless.assumptions.recoded.prove import RecodedClosure, RecodedView
from askless.assumptions.wrapping import Layer
from askless.points import Bools, Floats, sample_positions, take
from askless.space import Space

__all__ = ["LogCoding", "Recoded", "one_hot_coding"]

_JUDGED_ROWS = 4096


class Recoded(Layer):
    def __init__(self, inner: Assumption, new_coding: Callable[[Space], Coding]) -> None:
        super().__init__(inner)
        self._new_coding = new_coding

    def closure(self, space: Space) -> Closure:
        return RecodedClosure(self._new_coding(space), self.inner)

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        coding = self._new_coding(transcript.space)
        return check.check(self.inner, coding, transcript, points, verdicts, certificate)

    def guide(self, view: ClosureView) -> Guide:
        assert isinstance(view, RecodedView)
        return RecodedGuide(view, self.inner, self._new_coding)

    def require_useful(self, space: Space, rows: Floats) -> None:
        coding, sample = (
            self._new_coding(space),
            take(rows, sample_positions(len(rows), _JUDGED_ROWS)),
        )
        self.inner.require_useful(coding.inner, coding.encode(sample))

    def outlook(self, space: Space) -> str | None:
        return self.inner.outlook(self._new_coding(space).inner)

    def exports_of(self, closure: Closure) -> frozenset[Export]:
        assert isinstance(closure, RecodedClosure)
        return self.inner.exports_of(closure.child.closure)

    def inequalities(self, closure: Closure, max_rows: int, targets: Floats) -> list[Inequalities]:
        assert isinstance(closure, RecodedClosure)
        return closure.coding.inequalities(self.inner, closure.child.closure, max_rows, targets)

    def boxes(self, closure: Closure) -> tuple[Floats, Floats]:
        assert isinstance(closure, RecodedClosure)
        return closure.coding.boxes(*self.inner.boxes(closure.child.closure))

    def forces_box(self, closure: Closure, lower: Floats, upper: Floats) -> bool:
        """Codes keep the order of values. Levels have none, so a box must stay within one."""
        assert isinstance(closure, RecodedClosure)
        ends = np.array([lower, upper])
        if (lower != upper)[closure.space.categorical].any() or not closure.space.inside(
            ends
        ).all():
            return False
        return self.inner.forces_box(closure.child.closure, *closure.coding.encode(ends))
