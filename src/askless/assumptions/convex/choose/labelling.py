"""Questions that force the rows of a table: of three kinds, by which has lately settled most."""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from askless.assumptions.choosing.open_rows import OpenRows
from askless.assumptions.convex.choose.boundary import Boundary
from askless.assumptions.convex.choose.outward import Reach, Uncovered
from askless.assumptions.convex.subspace import Subspace
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import ClosureView, Turn
from askless.points import Bools, Floats, key, sample_positions, take

_SAMPLE = 2048
_LIKELY = 0.3  # the least chance of a yes that makes a row worth reaching for
_REACH_FOR_NO = 0.3  # a no forces more once the yeses are wide, so it too calls for reaching
_SURE = 0.7  # by the model, the chance that a stand-in settles its row
_RIGHT_SHARE = 0.75  # stand-ins stay nearer their rows until this share of them do

# Reaching settles nothing until the hull is wide, so it gets one call for this many open rows
# on trust.
_ROWS_PER_TRIAL = 16
_FIRST_YIELD = 1.5
_MEMORY = 0.93
_FORGIVENESS = 1.003  # every yield grows so each turn, and so every kind is tried again
_TEACHING = 1.3  # made-up points also teach the model, which pays later

# Proving the open rows again is the main cost of a turn. It waits until about this share of them
# may have been settled, or for this many answers.
_STALE_SHARE, _STALE_ANSWERS = 0.02, 8


class Kind(IntEnum):
    ROW = 0
    STAND_IN = 1  # on the ray through a row, and nearer the boundary
    REACH = 2


class LabelChooser:
    def __init__(
        self, view: ClosureView, subspace: Subspace, pool: Pool, rng: np.random.Generator
    ) -> None:
        self._closure, self._directions, self._rng = view, subspace.directions, rng
        like = take(pool.rows, sample_positions(len(pool.rows), _SAMPLE))
        self._boundary = Boundary(subspace, view.points, view.answers, like)
        self._open = OpenRows(pool, rng, 64)
        self._wanted = Uncovered(self._boundary)  # the open rows, in the same order
        self._reach = Reach(self._boundary, like)
        self._seen = len(view.points)
        self._asked: dict[bytes, tuple[Kind, bool]] = {}  # with the answer that was expected
        self._unjudged: list[tuple[Kind, bool]] = []  # with whether each settled its own row
        self._yields = np.full(len(Kind), _FIRST_YIELD)  # rows settled by one call
        self._stride = 1.0

    def propose(self, turn: Turn) -> Floats | None:
        self._follow(turn)
        rows, boundary = self._open.rows, self._boundary
        if not len(rows):
            return None
        if not boundary.has_yes or not len(boundary.backward):
            return self._first_yes(turn)
        chances = boundary.chance(self._wanted.points)
        pick, likely = int(self._rng.integers(len(rows))), chances > _LIKELY
        pays = self._paying() & turn.may_synthesize
        kind, point = Kind.REACH, None
        if pays[Kind.REACH] and (likely[pick] or self._rng.random() < _REACH_FOR_NO):
            point = self._reach.propose(self._wanted, likely, turn, self._rng)
        if point is None and pays[Kind.STAND_IN]:
            kind, point = Kind.STAND_IN, self._stand_in(pick, chances[pick] > 0.5, turn)
        if point is None:
            kind, point = Kind.ROW, self._best_row(chances)
        self._asked[key(point)] = kind, chances[pick] > 0.5
        return point

    def _paying(self) -> Bools:
        """For each kind, whether it is worth more than asking a row."""
        left = len(self._open.rows) * self._open.weight
        self._yields *= _FORGIVENESS
        pays = self._yields > max(1.0, self._yields[Kind.ROW] / _TEACHING)
        return pays | (self._seen * _ROWS_PER_TRIAL < left)

    def _first_yes(self, turn: Turn) -> Floats:
        """The most central row, moved as far as it can go in each good direction."""
        space = self._boundary.space
        row = self._open.rows[np.argmin(np.linalg.norm(self._wanted.points, axis=1))]
        if not turn.may_synthesize or not self._directions.any():
            return row
        best = np.where(self._directions > 0, space.upper, space.lower)
        point = space.snap(np.where(self._directions == 0, row, best)[None])
        return point[0] if turn.allows(point)[0] else row

    def _best_row(self, chances: Floats) -> Floats:
        """A yes helps the rows that it lies past, and a no those that lie past it."""
        gains = self._wanted.gains(self._wanted.points)
        promise = chances * (gains @ chances) + (1 - chances) * ((1 - chances) @ gains)
        return self._open.rows[np.argmax(promise)]

    def _stand_in(self, pick: int, likely_yes: bool, turn: Turn) -> Floats | None:
        boundary, start = self._boundary, self._wanted.points[pick]
        centre = boundary.generators[boundary.rays :, :-1].mean(axis=0)
        moves = np.linspace(0, 1 if likely_yes else -1, 65)[:, None] * (start - centre)
        points = boundary.space.snap(boundary.unwhiten(start + moves))
        snapped = boundary.whiten(points)
        chances = boundary.chance(snapped)
        sure = (chances if likely_yes else 1 - chances) >= _SURE
        # Rounding or the bounds can take a point so far off the ray that it misses the row.
        sure &= np.linalg.norm(snapped - start - moves, axis=1) < np.linalg.norm(moves, axis=1) / 4
        step = int(self._stride * np.flatnonzero(sure).max(initial=0))
        return points[step] if sure[step] and turn.allows(points[step, None])[0] else None

    def _follow(self, turn: Turn) -> None:
        boundary, closure = self._boundary, self._closure
        boundary.follow(closure.points, closure.answers)
        points, answers = closure.points[self._seen :], closure.answers[self._seen :]
        self._seen = len(closure.points)
        for point, said_yes in zip(points, answers, strict=True):
            self._learn(point, said_yes)
        self._keep(turn.allows(self._open.rows))
        left, waited = len(self._open.rows) * self._open.weight, len(self._unjudged)
        if waited >= _STALE_ANSWERS or waited * self._yields.max() > _STALE_SHARE * left:
            still_open = self._open.still_open()
            self._judge(int((~still_open).sum()))
            self._keep(still_open)
        self._wanted.refresh(boundary.whiten(points[answers]))
        if not self._unjudged or not len(self._open.rows):
            self._wanted.add(boundary.whiten(self._open.fill(40, turn.allows)))

    def _keep(self, kept: Bools) -> None:
        self._open.keep(kept)
        self._wanted.keep(kept)

    def _learn(self, point: Floats, said_yes: bool) -> None:
        self._reach.learn(point, said_yes)
        kind, expected = self._asked.pop(key(point), (Kind.ROW, said_yes))
        self._unjudged.append((kind, kind is Kind.STAND_IN and said_yes == expected))
        if kind is Kind.STAND_IN:
            change = np.exp(0.3 * ((said_yes == expected) - _RIGHT_SHARE))
            self._stride = min(1.0, self._stride * change)

    def _judge(self, settled: int) -> None:
        """Share out the rows just settled. One that was aimed at stands only for itself."""
        aimed_at = sum(own for _, own in self._unjudged)
        others = max(0, settled - aimed_at) * self._open.weight / len(self._unjudged)
        for kind, own in self._unjudged:
            earned = others + (own or kind is Kind.ROW)
            self._yields[kind] = _MEMORY * self._yields[kind] + (1 - _MEMORY) * earned
        self._unjudged.clear()
