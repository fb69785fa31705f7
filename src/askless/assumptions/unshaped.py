"""No shape is claimed, so an answer forces only its own point."""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import (
    Assumption,
    Certificate,
    Closure,
    Proof,
    Transcript,
    Verdicts,
)
from askless.points import Bools, Floats
from askless.space import Space


class Unshaped(Assumption):
    """`assume="none"`. Rows that are not asked get estimated labels, with a bound on the errors."""

    name = "none"

    def closure(self, space: Space) -> Closure:
        return _OnlyAnswers(space)

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        return np.zeros(len(points), dtype=bool)


class _OnlyAnswers(Closure):
    has_margin = False

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        return np.zeros(len(points), dtype=np.int8)

    def _explain(self, point: Floats, verdict: int) -> Proof:
        raise ValueError("with no shape, only an answered point is forced")

    def conflict(self) -> Proof | None:
        return None
