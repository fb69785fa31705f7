"""Questions that force every row of a table.

Real rows are asked while one has nearly even odds. After that a made-up point is asked whenever
it should decide more rows than the best row would, itself included.
"""

from __future__ import annotations

import numpy as np
from scipy.special import ndtr

from askless.assumptions.halfspace.choose import synthesis
from askless.assumptions.halfspace.choose.belief import SURELY_OPEN, Forecast, Forecaster, worth
from askless.assumptions.halfspace.choose.shortlist import Shortlist
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN, Turn
from askless.points import Bools, Floats, Indices

_EVEN = 0.25  # a score below this has nearly even odds
_REACH = 0.7  # times the root of the dimension: about how far the cone extends, as a score
_BEYOND = 1.3  # times the score of the nearest open row, when that is further still
_ROWS_COMPARED = 32
_ROWS_PAIRED = 16
_ROWS_SLID = 4
_OWN_WORTH = 0.8  # of a row's deciding itself, since other answers might have done that too
_RARE_SHARE = 0.05
_ANSWERS_BEFORE_LEAVING = 5  # fewer rows than this can all miss a class that is not rare
_PULL = 1.0  # standard deviations
_CROWD = 20  # open rows per column that are too many to ask one by one


class LabelChooser:
    def __init__(
        self, coords: Coordinates, forecast: Forecaster, pool: Pool, rng: np.random.Generator
    ) -> None:
        self._coords, self._forecast, self._pool, self._rng = coords, forecast, pool, rng
        # Rows that score within this are counted as open without a proof either way.
        self._reach = _REACH * np.sqrt(coords.size + 1.0)
        self._shortlist = Shortlist(coords, pool.rows, 3 * self._reach)

    def propose(self, turn: Turn) -> Floats | None:
        forecast = self._forecast(turn.pending, self._rng)
        while (question := self._choose(forecast, turn)) is None:
            if self._shortlist.is_sample:
                self._shortlist.grow(forecast)
            elif not self._shortlist.hold_open(forecast, self._pool.settle_all(), turn.allows):
                break
        return question

    def _choose(self, forecast: Forecast, turn: Turn) -> Floats | None:
        """The best question about the shortlist; None if that needs more rows."""
        shortlist = self._shortlist
        scores, bearings = forecast.place(shortlist.vectors)
        distances = np.abs(scores)
        if not forecast.rule.any():  # nothing is known, so start from a typical row
            distances = _EVEN * np.tanh(np.abs(shortlist.vectors).mean(axis=1))
        order = np.argsort(distances)[: np.count_nonzero(distances < shortlist.limit)]
        too_few = 4 * self._coords.size + 16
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
                row, made_up = shortlist.points[near[best]], None
                shortlist.keep(order)
                if turn.may_synthesize and nearest >= _EVEN:
                    made_up = self._make_up(
                        forecast, turn, focus, values[best] + _OWN_WORTH, nearest
                    )
                return row if made_up is None else made_up
        return None

    def _usable(self, turn: Turn, rows: Indices, distances: Floats) -> Bools:
        usable = turn.allows(self._shortlist.points[rows])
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
        coords, closure, rows = self._coords, self._pool.closure, self._shortlist.vectors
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
        share = ndtr(forecast.place(self._shortlist.sample)[0]).mean()
        return bool(min(share, 1 - share) < _RARE_SHARE)
