"""Questions that force every row of a table.

Real rows are asked while one has nearly even odds. After that a made-up point is asked whenever
it should decide more rows than the best row would, itself included.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.special import ndtr

from askless.assumptions.choosing.open_rows import OpenRows
from askless.assumptions.halfspace.choose import synthesis
from askless.assumptions.halfspace.choose.belief import SURELY_OPEN, Forecast, Forecaster, worth
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN, Turn
from askless.points import Bools, Floats, Indices

_EVEN = 0.25  # a score below this has nearly even odds
_REACH = 0.7  # times the root of the dimension: about how far the cone extends, as a score
_BEYOND = 1.3  # times the score of the nearest open row, when that is further still
# How many of the nearest rows are compared, paired up and slid onto the plane. More cost time,
# and save no calls.
_ROWS_COMPARED, _ROWS_PAIRED, _ROWS_SLID = 32, 16, 4
_OWN_WORTH = 0.8  # of a row's deciding itself, since other answers might have done that too
_RARE_SHARE = 0.05  # of the rows: below this, few segments between rows cross the plane
_ANSWERS_BEFORE_LEAVING = 5  # fewer rows than this can all miss a class that is not rare
_PULL = 1.0  # standard deviations toward the rows: further would spoil the even odds
_CROWD = 20  # open rows per column that are too many to ask one by one
_FIRST_SAMPLE, _GROWTH = 1024, 32  # rows; three samples reach a million, for 3% more than one pass


class LabelChooser:
    """Keeps a shortlist of the rows nearest the boundary, from a sample that grows as it clears."""

    def __init__(
        self, coords: Coordinates, forecast: Forecaster, pool: Pool, rng: np.random.Generator
    ) -> None:
        self._coords, self._forecast, self._pool, self._rng = coords, forecast, pool, rng
        # Rows that score within this are counted as open without a proof either way.
        self._reach = _REACH * np.sqrt(coords.size + 1.0)
        self._limit = 3 * self._reach  # rows beyond it leave the shortlist, until none is left
        self._shortlist = OpenRows(pool, rng, max(2 * _FIRST_SAMPLE, 64 * coords.size))
        self._visited = max(_FIRST_SAMPLE, 16 * coords.size)
        self._shortlist.rank(lambda rows: np.zeros(len(rows)), self._visited, prove=False)
        self._sample = coords.vectors(self._shortlist.rows[:: 1 + len(self._shortlist.rows) // 257])

    def propose(self, turn: Turn) -> Floats | None:
        forecast, shortlist = self._forecast(turn.pending, self._rng), self._shortlist
        score, count = partial(self._squared_scores, forecast), len(self._pool.rows)
        while (question := self._choose(forecast, turn)) is None:
            if shortlist.is_sample:
                self._visited *= _GROWTH
                shortlist.rank(
                    score, self._visited if 2 * self._visited < count else count, prove=False
                )
            else:
                self._limit = np.inf
                if (self._pool.settle_all() != UNKNOWN).all():
                    break
                shortlist.rank(score, count, turn.allows)
                if not len(shortlist.rows):
                    break
        return question

    def _squared_scores(self, forecast: Forecast, rows: Floats) -> Floats:
        placed = self._coords.placer(np.column_stack([forecast.rule, forecast.axes]))(rows)
        squared = placed[0] ** 2 / (np.einsum("ij,ij->j", placed[1:], placed[1:]) + 1e-200)
        return np.where(squared <= self._limit**2, squared, np.inf)

    def _choose(self, forecast: Forecast, turn: Turn) -> Floats | None:
        """The best question about the shortlist; None if that needs more rows."""
        shortlist, vectors = self._shortlist, self._coords.vectors(self._shortlist.rows)
        scores, bearings = forecast.place(vectors)
        distances = np.abs(scores)
        if not forecast.rule.any():  # nothing is known, so start from a typical row
            distances = _EVEN * np.tanh(np.abs(vectors).mean(axis=1))
        order = np.argsort(distances)[: np.count_nonzero(distances < self._limit)]
        too_few = 4 * self._coords.size + 16  # to show in which directions the doubt lies
        if shortlist.is_sample and np.count_nonzero(distances < self._reach) < too_few:
            return None
        batch = 1
        while len(order):
            nearest = distances[order[0]]
            live = order[distances[order] <= max(self._reach, _BEYOND * nearest)]
            focus = forecast.focus(bearings[live], shortlist.weight)
            near = order[: max(batch, min(len(live), _ROWS_COMPARED))]
            values = worth(scores[near], bearings[near], focus)
            # The best row is usually open. If not, many are forced: test ever more at once.
            tried, batch = np.argsort(-values)[:batch], 4 * batch
            usable = self._usable(turn, near[tried], distances[near[tried]])
            order = np.delete(order, tried[~usable])
            for best in tried[usable]:
                row, made_up = shortlist.rows[near[best]], None
                shortlist.keep(order)
                if turn.may_synthesize and nearest >= _EVEN:
                    made_up = self._make_up(
                        forecast, turn, focus, values[best] + _OWN_WORTH, nearest
                    )
                return row if made_up is None else made_up
        return None

    def _usable(self, turn: Turn, rows: Indices, distances: Floats) -> Bools:
        usable = turn.allows(self._shortlist.rows[rows])
        doubtful = usable & (distances >= SURELY_OPEN)
        if doubtful.any():
            positions = self._shortlist.positions[rows[doubtful]]
            usable[doubtful] = self._pool.settle(positions) == UNKNOWN
        return usable

    def _make_up(
        self, forecast: Forecast, turn: Turn, focus: Floats, to_beat: float, nearest: float
    ) -> Floats | None:
        """A made-up point that beats the best row. The shortlist has the nearest rows first.

        It lies between rows, unless the bounds were given or leaving the rows saves many calls:
        when a class is rare, or when a crowd of open rows has no even question between them.
        """
        coords, closure = self._coords, self._pool.closure
        rows = coords.vectors(self._shortlist.rows)
        open_rows = np.trace(focus)
        if np.log(2) * open_rows < to_beat:
            return None
        has_looked = len(closure.points) >= _ANSWERS_BEFORE_LEAVING
        is_lopsided = has_looked and self._is_lopsided(forecast)
        if is_lopsided:
            # The prior weighs rules by volume, but most labellings come from planes among rows.
            forecast = forecast.toward(rows, self._reach, _PULL)

        def best_of(*kinds: Floats) -> Floats | None:
            points, scores, values = synthesis.appraise(coords, forecast, focus, np.vstack(kinds))
            # When no question has even odds, `worth` is blind to what a likely answer proves.
            bolder = (np.abs(scores) > 2 * _EVEN) & (np.abs(scores) < nearest - 0.05)
            wanted = (values > to_beat) | (bolder & (open_rows > 2 * coords.size))
            return synthesis.first_open(closure, turn, points[wanted], scores[wanted])

        between = synthesis.between(forecast, focus, rows[:_ROWS_PAIRED])
        if not (is_lopsided or coords.space.bounds_given):
            point = best_of(between)
            is_stalled = has_looked and nearest > 1 and open_rows > _CROWD * coords.size
            if point is not None or not is_stalled:
                return point
        return best_of(between, synthesis.in_box(coords, forecast, focus, rows[:_ROWS_SLID]))

    def _is_lopsided(self, forecast: Forecast) -> bool:
        share = ndtr(forecast.place(self._sample)[0]).mean()
        return bool(min(share, 1 - share) < _RARE_SHARE)
