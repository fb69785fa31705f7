"""The inner closure, told the code of each answer and asked about the code of each point."""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import (
    Assumption,
    Certificate,
    Closure,
    ClosureView,
    Proof,
    Verdicts,
)
from askless.assumptions.recoded.coding import Coding
from askless.assumptions.wrapping import Child, supports_of
from askless.points import Bools, Floats, Indices, blocks

_BATCH_CELLS = 1 << 20


class RecodedClosure(Closure):
    def __init__(self, coding: Coding, inner: Assumption) -> None:
        super().__init__(coding.outer)
        self.coding, self.child = coding, Child(inner.closure(coding.inner))
        vars(self)["has_margin"] = self.child.closure.has_margin

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        told = len(self.points) + np.flatnonzero(self.coding.meet(points))
        super().record(points, answers, headroom)
        coded = self.coding.encode(self.points[told])
        self.child.record(told, coded, self.answers[told], self.headroom[told])

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)
        for span, block in blocks(points, _BATCH_CELLS):
            inside = self.space.inside(block)  # an unseen level has the code of the first one
            verdicts[span][inside] = self.child.closure.infer(
                self.coding.encode(block[inside]), only
            )
        return verdicts

    def _explain(self, point: Floats, verdict: int) -> Proof:
        return self.child.explain(self.coding.encode(point[None])[0], verdict)

    def certify(self, points: Floats, verdicts: Verdicts) -> Certificate:
        inside = self.space.inside(points)
        return self.child.closure.certify(self.coding.encode(points[inside]), verdicts[inside])

    def conflict(self) -> Proof | None:
        return self.child.conflict()

    def supports(self) -> Indices:
        return supports_of([self.child])

    def view(self) -> RecodedView:
        return RecodedView(self)


class RecodedView(ClosureView):
    def __init__(self, closure: RecodedClosure) -> None:
        super().__init__(closure)
        self.inner = closure.child.closure.view()
