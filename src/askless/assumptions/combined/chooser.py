"""Questions for `a | b`, by each side's own chooser."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from askless.assumptions.protocol import NO, UNKNOWN, YES, Chooser, Closure, Turn
from askless.points import Floats

_TURNS_PER_REVIEW = 16


class SideChooser:
    """Serves the surviving side that has forced the least of a sample.

    A verdict needs every side, and the answers that satisfy the weakest one go far toward the
    others. A point on which two sides force opposite verdicts comes first: it refutes one.
    """

    def __init__(
        self,
        survivors: Callable[[], list[Closure]],
        chooser_of: Callable[[Closure], Chooser],
        sample: Floats,
        only: int | None = None,
    ) -> None:
        self._survivors = survivors
        self._chooser_of = cache(chooser_of)
        self._sample, self._only = sample, only
        self._lag: dict[Closure, int] = {}
        self._turns = 0

    def propose(self, turn: Turn) -> Floats | None:
        sides = self._survivors()
        self._turns += 1
        if len(sides) > 1 and self._turns % _TURNS_PER_REVIEW == 1:
            disputed = self._review(sides)
            for point in disputed[turn.allows(disputed)]:
                return point
        for side in sorted(sides, key=lambda side: -self._lag.get(side, 0)):
            if (question := self._chooser_of(side).propose(turn)) is not None:
                return question
        return None

    def _review(self, sides: list[Closure]) -> Floats:
        """Note how far behind each side is, and return the points of the sample in dispute."""
        verdicts = np.array([side.infer(self._sample) for side in sides])
        behind = verdicts == UNKNOWN if self._only is None else verdicts != self._only
        self._lag = dict(zip(sides, behind.sum(axis=1).tolist(), strict=True))
        return self._sample[(verdicts == YES).any(axis=0) & (verdicts == NO).any(axis=0)]
