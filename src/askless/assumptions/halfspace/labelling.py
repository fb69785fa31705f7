"""Questions that force every row of a table."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from askless.assumptions.halfspace import synthesis
from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.outlook import Outlook, worth
from askless.assumptions.halfspace.posterior import Posterior
from askless.assumptions.halfspace.shortlist import Shortlist
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN, Turn
from askless.points import Floats, Indices, locate

K = dict(reach=1.0, C=1.0, pairs=48, few=8, top=64, rare=0.03, w=0)
_SURELY_OPEN = 0.9  # a convex body reaches at least one standard deviation from its mean


class LabelChooser:
    def __init__(
        self, chart: Chart, posterior: Callable[[], Posterior], pool: Pool, rng: np.random.Generator
    ) -> None:
        self._chart, self._posterior, self._pool, self._rng = chart, posterior, pool, rng
        self._shortlist = Shortlist(chart, pool.rows)
        self._reach = K["reach"] * np.sqrt(chart.size + 1.0)
        self._refused = np.empty((0, chart.space.width))
        self._swept = False

    def propose(self, turn: Turn) -> Floats | None:
        outlook = Outlook(self._posterior().ellipsoid)
        if len(turn.pending):
            outlook.expect(self._chart.vectors(turn.pending), self._rng)
        while True:
            question = self._choose(outlook, turn)
            if question is not None or not self._restock(outlook, turn):
                return question

    def _restock(self, outlook: Outlook, turn: Turn) -> bool:
        shortlist = self._shortlist
        if shortlist.is_sample:
            shortlist.grow(outlook, 2 * self._reach)
            return True
        open_rows = np.flatnonzero(self._pool.settle_all() == UNKNOWN)
        while len(open_rows):
            shortlist.refill(outlook, np.inf, open_rows)
            refused = shortlist.positions
            shortlist.keep(turn.allows(shortlist.points))
            if len(shortlist):
                self._swept = True
                return True
            open_rows = np.setdiff1d(open_rows, refused, assume_unique=True)
        return False

    def _choose(self, outlook: Outlook, turn: Turn) -> Floats | None:
        shortlist = self._shortlist
        if not len(shortlist):
            return None
        scores, bearings = outlook.place(shortlist.vectors)
        distances = np.abs(scores)
        if not len(self._pool.closure.points):
            distances = np.abs(shortlist.vectors).sum(axis=1) * 1e-9
        order = np.argsort(distances)
        if (
            shortlist.is_sample
            and len(self._pool.closure.points) > 8
            and (np.count_nonzero(distances < self._reach) < 6 * self._chart.size + 24)
        ):
            return None
        dead = np.zeros(len(order), dtype=bool)
        question = self._best(outlook, turn, scores, bearings, distances, order, dead)
        if not self._swept:
            dead |= distances > 2 * self._reach
        if dead.any():
            shortlist.keep(~dead)
        return question

    def _best(self, outlook, turn, scores, bearings, distances, order, dead):
        shortlist = self._shortlist
        start, size = 0, K["top"]
        while True:
            near = order[start : start + size]
            if not len(near) or (not self._swept and distances[near[0]] > 2 * self._reach):
                return None
            sure = distances[near] < _SURELY_OPEN
            if sure.any():
                near = near[sure]
            else:
                near = near[:4]
                forced = self._pool.settle(shortlist.positions[near]) != UNKNOWN
                dead[near[forced]] = True
            start += len(near)
            near = near[~dead[near]]
            dead[near] = ~turn.allows(shortlist.points[near])
            near = near[~dead[near]]
            if len(near):
                break
        limit = max(self._reach, 1.3 * distances[near[0]])
        live = (distances < limit) & ~dead
        focus = outlook.focus(bearings, live * shortlist.weight)
        values = worth(scores[near], bearings[near], focus)
        if not len(self._pool.closure.points):
            values = -distances[near]
        best = near[np.argmax(values)]
        if turn.may_synthesize and len(self._pool.closure.points) and self._chart.size > 2:
            rows = order[~dead[order]][: K["pairs"]]
            made_up = self._made_up(
                outlook,
                turn,
                focus,
                shortlist.vectors[rows],
                values.max() + K["C"],
                distances[near[0]],
                live.sum() * shortlist.weight,
            )
            if made_up is not None:
                return made_up
        dead[best] = True
        return shortlist.points[best]

    def _made_up(self, outlook, turn, focus, rows, to_beat, nearest, count):
        chart = self._chart
        if np.trace(focus) * np.log(2) < to_beat:
            return None
        vectors = synthesis.between(outlook, focus, rows, 4)
        if self._may_roam(outlook):
            vectors = np.concatenate([vectors, synthesis.in_box(chart, outlook, focus, rows[:4])])
        if not len(vectors):
            return None
        points = chart.space.snap(chart.points(vectors))
        vectors = chart.vectors(points)
        scores, bearings = outlook.place(vectors)
        values = worth(scores, bearings, focus)
        for best in np.argsort(-values)[:3]:
            distance = abs(scores[best])
            if values[best] <= to_beat and not (
                0.5 < distance < nearest - 0.05 and count > 2 * chart.size
            ):
                break
            point = points[best : best + 1]
            if np.linalg.norm(vectors[best] @ outlook.axes) < chart.margins(point)[0] @ np.abs(
                outlook.rule
            ):
                break
            if turn.allows(point)[0] and (
                distance < _SURELY_OPEN or self._pool.closure.infer(point)[0] == UNKNOWN
            ):
                return point[0]
        return None

    def _may_roam(self, outlook: Outlook) -> bool:
        if self._chart.space.bounds_given:
            return True
        if len(self._pool.closure.points) < K["few"]:
            return False
        share = ndtr(outlook.place(self._shortlist.sample[::4])[0]).mean()
        return bool(min(share, 1 - share) < K["rare"])
