"""Questions that force yes on the good points to come."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from askless.assumptions.halfspace import synthesis
from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.outlook import Outlook, worth
from askless.assumptions.halfspace.posterior import Posterior
from askless.assumptions.protocol import UNKNOWN, Closure, Turn
from askless.points import Floats

_DRAWS = 256


class RegionChooser:
    def __init__(
        self,
        chart: Chart,
        posterior: Callable[[], Posterior],
        closure: Closure,
        targets: Floats,
        rng: np.random.Generator,
    ) -> None:
        self._chart, self._posterior, self._closure, self._rng = chart, posterior, closure, rng
        self._targets = chart.vectors(targets)

    def propose(self, turn: Turn) -> Floats | None:
        chart, rng = self._chart, self._rng
        outlook = Outlook(self._posterior().ellipsoid)
        if len(turn.pending):
            outlook.expect(chart.vectors(turn.pending), rng)
        drawn = self._draw()
        scores, bearings = outlook.place(drawn)
        order = np.argsort(np.abs(scores))[: max(32, 4 * chart.size)]
        focus = outlook.focus(bearings[order], np.ones(len(order)))
        vectors = np.concatenate(
            [synthesis.in_box(chart, outlook, focus, drawn[order[:8]]), drawn[order[:16]]]
        )
        points = chart.space.snap(chart.points(vectors))
        vectors = chart.vectors(points)
        scores, bearings = outlook.place(vectors)
        clear = np.linalg.norm(vectors @ outlook.axes, axis=1) > chart.margins(points) @ np.abs(
            outlook.rule
        )
        usable = clear & turn.allows(points)
        for best in np.argsort(-worth(scores, bearings, focus)):
            if usable[best] and (
                abs(scores[best]) < 0.9
                or self._closure.infer(points[best : best + 1])[0] == UNKNOWN
            ):
                return points[best]
        return None

    def _draw(self) -> Floats:
        rng, targets = self._rng, self._targets
        picks = targets[rng.integers(len(targets), size=(3, _DRAWS))]
        low, high = self._chart.box
        jitter = (picks[1] - picks[2]) / 2 + rng.standard_normal(picks[0].shape) * (high - low) / (
            4 + len(targets)
        )
        return np.clip(picks[0] + jitter, low, high)
