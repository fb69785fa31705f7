"""Questions that force every row of a table.

Real rows are asked while one has nearly even odds. After that a made-up point is asked whenever
it should decide more rows than the best row would, itself included.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from askless.assumptions.halfspace import synthesis
from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.outlook import SURELY_OPEN, Outlook, worth
from askless.assumptions.halfspace.shortlist import Shortlist
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN, Turn
from askless.points import Bools, Floats, Indices

_EVEN = 0.25  # a score below this has nearly even odds
_ROWS_COMPARED = 32
_ROWS_PAIRED = 16
_OWN_WORTH = 0.8  # of a row's deciding itself, since other answers might have done that too
_RARE_SHARE = 0.1
_ANSWERS_BEFORE_RARE = 3
_CROWD = 20  # open rows per column that are too many to ask one by one


class LabelChooser:
    def __init__(self, chart: Chart, outlook: Callable[[Floats], Outlook], pool: Pool) -> None:
        self._chart, self._outlook, self._pool = chart, outlook, pool
        # Rows that score within this are counted as open without a proof either way.
        self._reach = 0.7 * np.sqrt(chart.size + 1.0)
        self._shortlist = Shortlist(chart, pool.rows, 3 * self._reach)

    def propose(self, turn: Turn) -> Floats | None:
        outlook = self._outlook(turn.pending)
        while (question := self._choose(outlook, turn)) is None:
            if self._shortlist.is_sample:
                self._shortlist.grow(outlook)
            elif not self._shortlist.hold_open(outlook, self._pool.settle_all(), turn.allows):
                break
        return question

    def _choose(self, outlook: Outlook, turn: Turn) -> Floats | None:
        """The best question about the shortlist; None if that needs more rows."""
        shortlist = self._shortlist
        scores, bearings = outlook.place(shortlist.vectors)
        distances = np.abs(scores)
        if not outlook.rule.any():  # nothing is known, so start from a typical row
            distances = _EVEN * np.tanh(np.abs(shortlist.vectors).mean(axis=1))
        order = np.argsort(distances)
        live, held = np.searchsorted(distances[order], [self._reach, shortlist.limit])
        if shortlist.is_sample and live < 4 * self._chart.size + 16:
            return None
        order, batch = order[:held], 1
        while len(order):
            limit = max(self._reach, 1.3 * distances[order[0]])
            live = order[: np.searchsorted(distances[order], limit, side="right")]
            focus = outlook.focus(bearings[live], shortlist.weight)
            near = order[: min(len(live), _ROWS_COMPARED)]
            values = worth(scores[near], bearings[near], focus)
            # The best row is usually open. If not, many are forced: test ever more at once.
            tried = (
                np.argsort(-values)[:batch] if batch <= len(near) else np.arange(len(order))[:batch]
            )
            usable = self._usable(turn, order[tried], distances[order[tried]])
            best, nearest = tried[np.argmax(usable)], distances[order[0]]
            question = shortlist.points[order[best]]
            order, batch = np.delete(order, tried[~usable]), 4 * batch
            if usable.any():
                shortlist.keep(order)
                if nearest < _EVEN or not turn.may_synthesize:
                    return question
                to_beat = values[min(best, len(values) - 1)] + _OWN_WORTH
                made_up = self._make_up(outlook, turn, focus, to_beat, nearest)
                return question if made_up is None else made_up
        return None

    def _usable(self, turn: Turn, rows: Indices, distances: Floats) -> Bools:
        usable = turn.allows(self._shortlist.points[rows])
        doubtful = usable & (distances >= SURELY_OPEN)
        if doubtful.any():
            positions = self._shortlist.positions[rows[doubtful]]
            usable[doubtful] = self._pool.settle(positions) == UNKNOWN
        return usable

    def _make_up(
        self, outlook: Outlook, turn: Turn, focus: Floats, to_beat: float, nearest: float
    ) -> Floats | None:
        """A made-up point that beats the best row. The shortlist has the nearest rows first."""
        chart, rows = self._chart, self._shortlist.vectors[:_ROWS_PAIRED]
        open_rows = np.trace(focus)
        if np.log(2) * open_rows < to_beat:
            return None

        def best_of(vectors: Floats) -> Floats | None:
            points, scores, values = synthesis.appraise(chart, outlook, focus, vectors)
            # When no question has even odds, `worth` is blind to what a likely answer proves.
            bolder = (np.abs(scores) > 0.5) & (np.abs(scores) < nearest - 0.05)
            wanted = (values > to_beat) | (bolder & (open_rows > 2 * chart.size))
            return synthesis.first_open(self._pool.closure, turn, points[wanted], scores[wanted])

        between = synthesis.between(outlook, focus, rows)
        if chart.space.bounds_given or self._is_lopsided(outlook):
            return best_of(
                np.concatenate([between, synthesis.in_box(chart, outlook, focus, rows[:4])])
            )
        point = best_of(between)
        if point is None and nearest > 1 and open_rows > _CROWD * chart.size:
            return best_of(synthesis.in_box(chart, outlook, focus, rows[:4]))
        return point

    def _is_lopsided(self, outlook: Outlook) -> bool:
        """Whether a class is so rare that it pays to leave the rows for the corners of the box."""
        if len(self._pool.closure.points) < _ANSWERS_BEFORE_RARE:
            return False
        share = ndtr(outlook.place(self._shortlist.sample)[0]).mean()
        return bool(min(share, 1 - share) < _RARE_SHARE)
