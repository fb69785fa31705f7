"""Questions for when measurements show the plane better than yes and no have proved it.

With d columns, d yeses just above the plane and one no just below their middle leave it no room
to move. That takes d + 1 calls, where each yes/no answer alone gains one bit. On a grid too coarse
for that, the best question is the one whose answer would most surprise the yes/no belief.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import qr

from askless.assumptions.halfspace.choose import synthesis
from askless.assumptions.halfspace.choose.belief import Forecast, Forecaster
from askless.assumptions.halfspace.choose.regression import Fit, fitted
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.protocol import UNKNOWN, Chooser, ClosureView, Turn
from askless.points import Floats, key, sample_positions, take

_SAMPLE, _CROSSINGS, _ROUNDINGS = 2048, 192, 96  # more cost time, and save no calls
_ERRORS, _MARGINS = 2.0, 3.0  # how many of each a question keeps from the fitted plane
_GAIN = 3.0  # the least factor by which d + 1 calls must narrow the belief
_DEEP = 0.3  # a score: a cut that is deeper beats one through the middle
_FINE_GRID = 0.5  # times one over the columns: a coarser step could round the middle astray
_DISTRUST, _FORGIVENESS = 8.0, 0.9  # factors on the fit's error: after a wrong side, and a right


class Pinning:
    """Takes over from another chooser whenever it can do better."""

    def __init__(
        self,
        inner: Chooser,
        coords: Coordinates,
        forecast: Forecaster,
        view: ClosureView,
        like: Floats,
        rng: np.random.Generator,
    ) -> None:
        self._inner, self._coords, self._forecast, self._view = inner, coords, forecast, view
        self._like, self._rng = like, rng
        self._fit: Fit | None = None
        self._seen = self._fitted_at = 0
        self._expected: dict[bytes, bool] = {}
        self._distrust = 1.0
        steps = (coords.space.steps / coords.space.scale)[coords.free]
        self._is_fine = bool(steps.max(initial=0) * np.sqrt(coords.size) < _FINE_GRID)

    def propose(self, turn: Turn) -> Floats | None:
        question = self._inner.propose(turn)
        if question is None or not turn.may_synthesize or (fit := self._caught_up()) is None:
            return question
        forecast, crossings = self._forecast(turn.pending[:0], self._rng), self._crossings(fit)
        point = self._next_pin(fit, forecast, crossings, turn) if self._is_fine else None
        if point is None and not len(turn.pending):
            point = self._deepest_cut(fit, forecast, crossings, turn)
        if point is None:
            return question
        self._expected[key(point)] = self._coords.vectors(point[None])[0] @ fit.rule > 0
        return point

    def _caught_up(self) -> Fit | None:
        view, count = self._view, len(self._view.points)
        for point, answer in zip(
            view.points[self._seen :], view.answers[self._seen :], strict=True
        ):
            if (expected := self._expected.pop(key(point), None)) is not None:
                factor = _FORGIVENESS if expected == answer else _DISTRUST
                self._distrust = max(1.0, self._distrust * factor)
        self._seen = count
        is_due = count > self._fitted_at + self._coords.size // 16  # a fit costs the columns cubed
        if is_due and self._coords.size > 1 and np.isfinite(view.headroom).any():
            self._fit = fitted(self._coords.vectors(view.points), view.headroom[:, 0])
            self._fitted_at = count
        return None if self._fit is None else Fit(self._fit.rule, self._fit.axes * self._distrust)

    def _crossings(self, fit: Fit) -> Floats:
        """Points of the plane between rows, or within the bounds if it passes by the rows."""
        like, rng = self._like, self._rng
        rows = self._coords.vectors(take(like, sample_positions(len(like), _SAMPLE)))
        above, count = rows @ fit.rule > 0, _CROSSINGS + 2 * self._coords.size
        if min(above.sum(), (~above).sum()) < self._coords.size:
            some = rows[rng.integers(len(rows), size=count)]
            return synthesis.slid_onto_plane(self._coords, fit.rule, some)
        ends = (rng.choice(rows[side], count) for side in (above, ~above))
        return synthesis.crossings(next(ends), next(ends), fit.rule)

    def _next_pin(
        self, fit: Fit, forecast: Forecast, crossings: Floats, turn: Turn
    ) -> Floats | None:
        coords, view = self._coords, self._view
        doubt = np.median(np.linalg.norm(crossings @ forecast.axes, axis=1))
        tolerance = doubt / (np.linalg.norm(forecast.rule) + 1e-300) / (_GAIN * coords.size)
        yeses = coords.vectors(np.vstack([view.points[view.answers], turn.pending]))
        pins = yeses[np.abs(yeses @ fit.rule - tolerance / 2) <= tolerance / 2]
        basis, triangle, order = qr(pins.T, mode="economic", pivoting=True)
        rank = min(coords.size - 1, np.count_nonzero(np.abs(triangle.diagonal()) > 0.01))
        if rank == coords.size - 1:
            aim, side = pins[order[:rank]].mean(axis=0), -1.0
        else:
            rest = crossings - crossings @ basis[:, :rank] @ basis[:, :rank].T
            aim, side = crossings[np.linalg.norm(rest, axis=1).argmax()], 1.0
        points, heights = self._beside(fit, aim[None].repeat(_ROUNDINGS, axis=0), side)
        for at in np.argsort(side * heights)[:1]:
            point = points[at, None]
            if side * heights[at] <= tolerance and turn.allows(point)[0]:
                return point[0] if view.infer(point)[0] == UNKNOWN else None
        return None

    def _deepest_cut(
        self, fit: Fit, forecast: Forecast, crossings: Floats, turn: Turn
    ) -> Floats | None:
        found = [self._beside(fit, crossings, side) for side in (1.0, -1.0)]
        points, heights = (np.concatenate(part) for part in zip(*found, strict=True))
        depths = -np.sign(heights) * forecast.place(self._coords.vectors(points))[0]
        best = np.argsort(-depths)[: min(4, np.count_nonzero(depths > _DEEP))]
        usable = turn.allows(points[best]) & (self._view.infer(points[best]) == UNKNOWN)
        return points[best[usable][0]] if usable.any() else None

    def _beside(self, fit: Fit, aims: Floats, side: float) -> tuple[Floats, Floats]:
        """Points of the grid near these that are surely on this side, and their heights."""
        coords, space = self._coords, self._coords.space
        margins = coords.margins(coords.points(aims)) @ np.abs(fit.rule)
        gaps = _ERRORS * fit.errors(aims) + _MARGINS * margins
        normal = np.append(fit.rule[:-1], 0.0)
        moves = (side * gaps - aims @ fit.rule) / (normal @ normal + 1e-300)
        points = coords.points(aims + moves[:, None] * normal)
        points = space.snap(points + space.steps * self._rng.uniform(-1, 1, points.shape))
        heights = coords.vectors(points) @ fit.rule
        is_sure = side * heights >= 0.8 * gaps
        return points[is_sure], heights[is_sure]
