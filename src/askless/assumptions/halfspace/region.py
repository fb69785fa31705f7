"""Questions that force yes on the good points to come."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from askless.assumptions.halfspace import synthesis
from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.outlook import Outlook
from askless.assumptions.protocol import Closure, Turn
from askless.points import Floats

_DRAWS = 256
_SLID = 8


class RegionChooser:
    """Pins the plane down where points like the targets come nearest to it."""

    def __init__(
        self,
        chart: Chart,
        outlook: Callable[[Floats], Outlook],
        closure: Closure,
        targets: Floats,
        rng: np.random.Generator,
    ) -> None:
        self._chart, self._outlook, self._closure, self._rng = chart, outlook, closure, rng
        self._targets = chart.vectors(targets)

    def propose(self, turn: Turn) -> Floats | None:
        chart, outlook = self._chart, self._outlook(turn.pending)
        drawn = self._draw(_DRAWS)
        scores, bearings = outlook.place(drawn)
        near = np.argsort(np.abs(scores))[: max(32, 4 * chart.size)]
        focus = outlook.focus(bearings[near], 1.0)
        for vectors in self._candidates(outlook, focus, drawn[near[:_SLID]]):
            points, scores, _ = synthesis.appraise(chart, outlook, focus, vectors)
            point = synthesis.first_open(self._closure, turn, points[:_DRAWS], scores[:_DRAWS])
            if point is not None:
                return point
        return None

    def _candidates(self, outlook: Outlook, focus: Floats, near: Floats) -> Iterator[Floats]:
        """A few good ones; then many, since a coarse grid rounds most of them off the plane."""
        yield synthesis.in_box(self._chart, outlook, focus, near)
        drawn = self._draw(8 * _DRAWS)
        yield np.vstack([drawn, synthesis.slid_onto_plane(self._chart, outlook.rule, drawn)])

    def _draw(self, count: int) -> Floats:
        """Targets, jittered by their own spread and, when they are few, by that of the bounds."""
        targets, (low, high) = self._targets, self._chart.box
        centres, plus, minus = targets[self._rng.integers(len(targets), size=(3, count))]
        spread = self._rng.standard_normal(centres.shape) * (high - low) / (4 + len(targets))
        return np.clip(centres + (plus - minus) / 2 + spread, low, high)
