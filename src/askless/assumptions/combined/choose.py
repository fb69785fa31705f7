"""Questions for `a | b`, by each side's own chooser."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from askless.assumptions.choosing.default import guide_of
from askless.assumptions.choosing.jitter import jittered
from askless.assumptions.combined.prove import EitherView
from askless.assumptions.protocol import (
    NO,
    UNKNOWN,
    YES,
    Assumption,
    Chooser,
    ClosureView,
    Guide,
    Pool,
    Turn,
)
from askless.points import Floats, in_turns, sample_positions, take

# The sides' progress is compared on so many points, so often: about 8 proofs a side for each call.
_SAMPLE_POINTS, _TURNS_PER_REVIEW = 128, 16


class EitherGuide(Guide):
    """Pools the guides of the surviving sides."""

    def __init__(self, view: EitherView, sides: Sequence[Assumption]) -> None:
        self._view = view
        self._guides = {own: guide_of(s, own) for s, own in zip(sides, view.sides, strict=True)}

    def estimate(self, points: Floats) -> Floats:
        scores = [self._guides[side].estimate(points) for side in self._view.survivors()]
        return np.mean(scores, axis=0) if scores else np.zeros(len(points))

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        return SideChooser(
            self._view.survivors,
            lambda side: self._guides[side].label_chooser(Pool(pool.rows, side), rng),
            take(pool.rows, sample_positions(len(pool.rows), _SAMPLE_POINTS)),
        )

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        space = self._view.space
        return SideChooser(
            self._view.survivors,
            lambda side: self._guides[side].region_chooser(targets, rng),
            space.snap(jittered(space, targets, _SAMPLE_POINTS, rng)),
            only=YES,
        )

    def probes(self, rng: np.random.Generator) -> Floats:
        return in_turns(*(self._guides[side].probes(rng) for side in self._view.survivors()))


class SideChooser:
    """Serves the surviving side that has forced the least of a sample.

    A verdict needs every side, and the answers that satisfy the weakest one go far toward the
    others. A point on which two sides force opposite verdicts comes first: it refutes one.
    """

    def __init__(
        self,
        survivors: Callable[[], list[ClosureView]],
        chooser_of: Callable[[ClosureView], Chooser],
        sample: Floats,
        only: int | None = None,
    ) -> None:
        self._survivors = survivors
        self._chooser_of = cache(chooser_of)
        self._sample, self._only = sample, only
        self._lag: dict[ClosureView, int] = {}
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

    def _review(self, sides: list[ClosureView]) -> Floats:
        """Note how far behind each side is, and return the points of the sample in dispute."""
        verdicts = np.array([side.infer(self._sample) for side in sides])
        behind = verdicts == UNKNOWN if self._only is None else verdicts != self._only
        self._lag = dict(zip(sides, behind.sum(axis=1).tolist(), strict=True))
        return self._sample[(verdicts == YES).any(axis=0) & (verdicts == NO).any(axis=0)]
