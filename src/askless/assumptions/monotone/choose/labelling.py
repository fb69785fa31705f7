"""Questions that force the rows of a table: greedy set cover, with a model for the answers.

Finding candidates is costly, so one *plan* of them serves for a few questions.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from askless.assumptions.choosing.open_rows import OpenRows
from askless.assumptions.monotone.choose.meets import meets
from askless.assumptions.monotone.choose.model import REFERENCE_POINTS, BoundaryModel
from askless.assumptions.monotone.dominance import Corners, at_least, count_below
from askless.assumptions.monotone.prove import MonotoneView
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import NO, UNKNOWN, YES, Turn
from askless.points import Bools, Floats, Indices, distinct, key, sample_positions, take

# Questions are planned for so many open rows, so that none costs a pass over the table.
_WORKING_ROWS = 2048
_ROWS_PER_ANSWER, _MOST_CELLS = 32, 1 << 20  # ranking these takes under 1 ms for each question

# These trade calls for time, and hold a question to a few milliseconds.
_SEEDS = 24  # rows of each verdict that a plan's meets start from; fewer beyond eight columns
_SHORTLIST, _RESCORED = 96, 24  # candidates that a plan keeps, and that are scored again each turn
_TURNS_PER_PLAN = 6

_STALE = 0.3  # a plan is dropped when its best question is worth this share of its first
_NEARLY_HALF = 0.4  # cutting off this share is within a third of the speed of bisection
_TRUST = 4.0  # made-up points start with this many promises kept


@dataclass
class _Plan:
    """Candidate questions. `forces[0]` holds the rows that a yes forces, `forces[1]` a no."""

    points: Floats
    made_up: Bools
    forces: NDArray[np.float32]
    chances: Floats
    usable: Bools
    first_value: float = 0.0
    turns: int = 0

    def yields(self, worth: Floats) -> Floats:
        return (self.forces @ worth.astype(np.float32)).astype(float)

    def expected(self, yields: Floats) -> Floats:
        return self.chances * yields[0] + (1 - self.chances) * yields[1]


class LabelChooser:
    """Asks the row, meet of likely yeses or join of likely noes expected to force the most worth.

    Hard rows are worth most: those near the boundary that no other row would force. They cost a
    large share of a call whenever they are taken, and taken early they teach the model the most
    and force the easy rows in passing. Made-up points are discounted by how far their yield has
    fallen short of the model's promise, so where the model is no use, only rows are asked.
    """

    def __init__(self, view: MonotoneView, pool: Pool, rng: np.random.Generator) -> None:
        self._view, self._pool, self._rng = view, pool, rng
        sample = take(pool.rows, sample_positions(len(pool.rows), REFERENCE_POINTS))
        self._model = BoundaryModel(view, sample, rng)
        self._rows: Floats = sample[:0]
        self._oriented: Floats = view.toward(YES, self._rows)
        self._open: Bools = np.empty(0, dtype=bool)
        self._worth: Floats = np.empty(0)
        self._refill_below = 1
        self._plan: _Plan | None = None
        self._promises: dict[bytes, Floats] = {}  # a yes's and a no's yield, over the expected one
        self._promised = self._kept = _TRUST

    def propose(self, turn: Turn) -> Floats | None:
        self._catch_up()
        if self._open.sum() < self._refill_below:
            self._rows, more = _working_set(self._pool, self._rng)
            self._oriented = self._view.toward(YES, self._rows)
            self._open, self._plan = np.ones(len(self._rows), dtype=bool), None
            self._refill_below = max(1, len(self._rows) // 2) if more else 0
        if not self._open.any():
            return None
        question = self._bisector(turn)
        if question is None and self._plan is not None and self._plan.turns < _TURNS_PER_PLAN:
            question = self._pick(self._plan, turn)
        if question is None:
            self._plan = self._new_plan(turn)
            question = self._pick(self._plan, turn)
        return question

    def _bisector(self, turn: Turn) -> Floats | None:
        """The middle row, if either answer forces nearly half of the rows: that needs no model."""
        rows = self._oriented[self._open]
        middle = np.argpartition(rows.sum(axis=1), len(rows) // 2)[[len(rows) // 2]]
        sure = min(at_least(side * rows, side * rows[middle]).mean() for side in (YES, NO))
        row = self._rows[self._open][middle]
        useful = len(rows) > 2 and sure >= _NEARLY_HALF and not len(turn.pending)
        return row[0] if useful and turn.allows(row)[0] else None

    def _catch_up(self) -> None:
        view, fresh = self._view, slice(self._model.known, None)
        for point, yes in zip(view.points[fresh], view.answers[fresh], strict=True):
            verdict = YES if yes else NO
            corner = view.toward(verdict, point[None])
            self._model.learn_next()
            self._open &= ~at_least(verdict * self._oriented, corner)[:, 0]
            if self._plan is not None:
                self._plan.usable &= (view.toward(verdict, self._plan.points) < corner).any(1)
            if (shares := self._promises.pop(key(point), None)) is not None:
                self._promised += 1
                self._kept += shares[0 if yes else 1]

    def _new_plan(self, turn: Turn) -> _Plan:
        self._rows, self._oriented = self._rows[self._open], self._oriented[self._open]
        self._open = np.ones(len(self._rows), dtype=bool)
        scores = self._model.scores(self._oriented)
        worths = {side: _worth(side * self._oriented, side * scores) for side in (YES, NO)}
        self._worth = worths[YES] + worths[NO]
        unclaimed = self._unclaimed(turn.pending)
        rows, made_up = [], []
        if self._plan is not None:
            made_up.append(self._plan.points[self._plan.usable & self._plan.made_up])
        for verdict, worth in worths.items():
            worth = worth * unclaimed + 1e-12
            seeds = self._seeds(worth, turn)
            rows.append(self._rows[seeds])
            if turn.may_synthesize and len(seeds):
                made_up.append(self._made_up(verdict, worth, seeds))
        points = np.vstack([*rows, *made_up])
        kept = distinct(points)
        return self._shortlist(points[kept], kept >= sum(map(len, rows)), self._worth * unclaimed)

    def _seeds(self, worth: Floats, turn: Turn) -> Indices:
        """Rows that may be asked, drawn in proportion to their worth."""
        count = max(2, min(_SEEDS, 8 * _SEEDS // self._oriented.shape[1]))
        order = np.argsort(self._rng.exponential(size=len(worth)) / worth)
        seeds = order[:count][turn.allows(self._rows[order[:count]])]
        return seeds if len(seeds) else order[turn.allows(self._rows[order])][:count]

    def _made_up(self, verdict: int, worth: Floats, seeds: Indices) -> Floats:
        view, space = self._view, self._view.space
        found = meets(
            verdict * self._oriented,
            worth,
            seeds,
            scores=lambda points: verdict * self._model.scores(verdict * points),
            scale=np.abs(view.toward(YES, space.scale)),
            fixed=view.toward(YES, view.directions) == 0,
        )
        better = verdict * view.directions
        points = found[:, : space.width] * np.where(better == 0, verdict, better)
        snapped = space.snap(points)
        # Rounding the wrong way would let go of the very rows that a point was made for.
        snapped = space.snap(snapped - (better * (snapped - points) > 0) * better * space.steps)
        return snapped[space.flat.holds(snapped)]

    def _shortlist(self, points: Floats, made_up: Bools, worth: Floats) -> _Plan:
        oriented = self._view.toward(YES, points)
        forces = np.array(
            [Corners(side * self._oriented).each_below(side * oriented) for side in (NO, YES)],
            dtype=np.float32,
        )
        chances = _chances(self._model.scores(oriented))
        plan = _Plan(points, made_up, forces, chances, np.ones(len(points), dtype=bool))
        order = np.argsort(-plan.expected(plan.yields(worth)), kind="stable")
        best = np.union1d(order[:_SHORTLIST], order[~made_up[order]][:_RESCORED])
        usable = self._view.infer(points[best]) == UNKNOWN
        return _Plan(points[best], made_up[best], forces[:, best], chances[best], usable)

    def _unclaimed(self, pending: Floats) -> Floats:
        """For each row, the chance that it is still open once these questions are answered."""
        if not len(pending):
            return self._open.astype(float)
        asked = self._view.toward(YES, pending)
        chances = _chances(self._model.scores(asked))[:, None]
        above, below = (at_least(side * asked, side * self._oriented) for side in (NO, YES))
        stays = np.where(above, 1 - chances, 1) * np.where(below, chances, 1) * ~(above & below)
        return self._open * stays.prod(axis=0)

    def _pick(self, plan: _Plan, turn: Turn) -> Floats | None:
        yields = plan.yields(self._worth * self._unclaimed(turn.pending))
        trust = min(1.0, self._kept / self._promised) * turn.may_synthesize
        weights = np.where(plan.made_up, trust, 1.0) * plan.usable
        if plan.turns:
            best = np.argsort(-weights * plan.expected(yields), kind="stable")[:_RESCORED]
            scores = self._model.scores(self._view.toward(YES, plan.points[best]))
            plan.chances[best] = _chances(scores)
        expected = plan.expected(yields)
        values = weights * expected
        for choice in np.argsort(-values, kind="stable"):
            if values[choice] <= _STALE * plan.first_value:
                break
            point, plan.usable[choice] = plan.points[choice], False
            if turn.allows(point[None])[0]:
                plan.first_value = plan.first_value or values[choice]
                plan.turns += 1
                if plan.made_up[choice]:
                    self._promises[key(point)] = yields[:, choice] / expected[choice]
                return point
        return None


def _working_set(pool: Pool, rng: np.random.Generator) -> tuple[Floats, bool]:
    """Distinct open rows, and whether there may be more.

    They are the nearest to one open row, in a sample that grows with the answers. So early
    questions roam the whole table, and late ones see every row that they could force.
    """
    found, space = OpenRows(pool, rng, _WORKING_ROWS), pool.closure.space
    found.fill(_WORKING_ROWS)
    more, visited = found.is_sample, len(pool.rows) / found.weight
    among = min(_ROWS_PER_ANSWER * len(pool.closure.points), _MOST_CELLS // space.width)
    if more and among > visited:
        anchor = found.rows[0]
        found.rank(lambda rows: np.square((rows - anchor) / space.scale).sum(axis=1), among)
    return found.rows[distinct(found.rows)], more


def _chances(scores: Floats) -> Floats:
    return ndtr(scores).clip(0.002, 0.998)  # no model is surer than that


def _worth(rows: Floats, scores: Floats) -> Floats:
    """Each row's chance of a yes, times how hard that yes is to force in passing."""
    return ndtr(scores) * _few_rows_below(rows, scores) * _near_the_boundary(scores)


def _few_rows_below(rows: Floats, scores: Floats) -> Floats:
    """Favours rows that no likely yes would force: each one below leaves a tenth of the worth.

    A little is always left, so that easy rows still break ties.
    """
    likely, below = scores > 0.5, np.zeros(len(rows))
    below[likely] = count_below(rows[likely], rows[likely], enough=4) - 1
    return 0.1 ** np.minimum(below, 3) + 0.02


def _near_the_boundary(scores: Floats) -> Floats:
    """Favours rows with little room below them for a yes. That room grows as a power of depth."""
    return (1 + np.abs(scores)) ** -2.5
