"""Questions that force the rows of a table."""

from __future__ import annotations

import math

import numpy as np

from askless.assumptions.convex.boundary import Boundary
from askless.assumptions.convex.face import Ground
from askless.assumptions.convex.reach import Reach, Wanted
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN, Turn
from askless.points import Floats, Indices, sample_positions, take

_WORKING = 64
_SAMPLE = 2048
_LONGEST_SCAN = 1 << 16
_LIKELY = 0.3  # the least chance of a yes that makes a row worth reaching for
_SURE = 0.7  # a question that stands in for a row has this chance of settling it
_REACH_FOR_NO = 0.3  # noes force more once the yeses are wide, so they too call for reaching

# Reaching settles nothing until the hull is wide. It gets one call for this many open rows on
# trust, and after that only while it settles more than a row a call.
_ROWS_PER_TRIAL = 8
_MEMORY = 0.9
_FORGIVENESS = 0.02  # added to its yield each turn, so that it is tried again now and then


class OpenRows:
    """A few open rows, which are a fair sample of all that are left."""

    def __init__(self, pool: Pool, rng: np.random.Generator) -> None:
        self._pool, count = pool, len(pool.rows)
        self.positions: Indices = np.empty(0, dtype=np.intp)
        # A stride that shares no factor with the count visits each row once, in a scattered order.
        self._stride = next(
            s for s in range(int(0.618 * count), count + 2) if math.gcd(s, count) == 1
        )
        self._offset, self._scanned = int(rng.integers(count)), 0

    @property
    def weight(self) -> float:
        """How many open rows each of these stands for."""
        return len(self._pool.rows) / max(1, self._scanned)

    def refill(self, turn: Turn) -> Indices:
        """Scan on until there are enough that may be asked. Returns the new ones."""
        count, known = len(self._pool.rows), len(self.positions)
        while len(self.positions) < _WORKING * 3 / 4 and self._scanned < count:
            size = min(_WORKING + self._scanned // 4, _LONGEST_SCAN, count - self._scanned)
            steps = self._scanned + np.arange(size)
            positions = (self._offset + steps * self._stride) % count
            found = np.flatnonzero(self._pool.settle(positions) == UNKNOWN)
            room = _WORKING - len(self.positions)
            self._scanned += found[room] if len(found) > room else size
            positions = positions[found[:room]]
            allowed = turn.allows(take(self._pool.rows, positions))
            self.positions = np.append(self.positions, positions[allowed])
        return self.positions[known:]


class LabelChooser:
    """Reaches for the likely yeses while that pays, and otherwise settles one open row at least."""

    def __init__(self, pool: Pool, ground: Ground, rng: np.random.Generator) -> None:
        self._pool, self._directions, self._rng = pool, ground.directions, rng
        closure, like = pool.closure, take(pool.rows, sample_positions(len(pool.rows), _SAMPLE))
        self._boundary = Boundary(ground, closure.points, closure.answers, like)
        self._open = OpenRows(pool, rng)
        self._wanted = Wanted(self._boundary)
        self._reach = Reach(self._boundary, like)
        self._seen = len(closure.points)
        self._yield = 2.0

    def propose(self, turn: Turn) -> Floats | None:
        self._follow(turn)
        rows = take(self._pool.rows, self._open.positions)
        if not len(rows):
            return None
        if not self._boundary.has_yes:
            return self._first_yes(rows, turn)
        chances = self._boundary.chance(self._wanted.points)
        if not turn.may_synthesize or not len(self._boundary.backward):
            return rows[np.argmax(self._row_promise(chances))]
        pick, likely = self._rng.integers(len(rows)), chances > _LIKELY
        self._yield += _FORGIVENESS
        pays = self._yield > 1 or self._seen * _ROWS_PER_TRIAL < len(rows) * self._open.weight
        if pays and (likely[pick] or self._rng.random() < _REACH_FOR_NO):
            point = self._reach.propose(self._wanted, likely, turn, self._rng)
            if point is not None:
                return point
        return self._stand_in(rows[pick], chances[pick] > 0.5, turn)

    def _first_yes(self, rows: Floats, turn: Turn) -> Floats:
        """The most central row, moved as far as it can go in each good direction."""
        space = self._boundary.space
        row = rows[np.argmin(np.linalg.norm(self._wanted.points, axis=1))]
        if not turn.may_synthesize or not self._directions.any():
            return row
        best = np.where(self._directions > 0, space.upper, space.lower)
        point = space.snap(np.where(self._directions == 0, row, best)[None])
        return point[0] if turn.allows(point)[0] else row

    def _row_promise(self, chances: Floats) -> Floats:
        """A yes settles most from far outside the hull, and a no from just outside it."""
        as_yes = self._wanted.gains(self._wanted.points) @ chances
        as_no = (1 - chances) @ self._wanted.gains(self._wanted.points)
        return chances * as_yes + (1 - chances) * as_no

    def _stand_in(self, row: Floats, likely_yes: bool, turn: Turn) -> Floats:
        """A point on the ray through a row, nearer the boundary: its likely answer settles more."""
        boundary = self._boundary
        start = boundary.whiten(row[None])[0]
        centre = boundary.generators[boundary.rays :, :-1].mean(axis=0)
        path = start + np.linspace(0, 1 if likely_yes else -1, 65)[:, None] * (start - centre)
        points = boundary.space.snap(boundary.unwhiten(path))
        chances = boundary.chance(boundary.whiten(points))
        sure = (chances if likely_yes else 1 - chances) >= _SURE
        # Rounding or the bounds can take a point off the ray, and then it may miss the row.
        sure &= (
            np.linalg.norm(boundary.whiten(points) - path, axis=1)
            <= np.linalg.norm(path - start, axis=1) / 4
        )
        point = points[np.flatnonzero(sure).max(initial=0), None]
        return point[0] if sure[1:].any() and turn.allows(point)[0] else row

    def _follow(self, turn: Turn) -> None:
        pool, boundary, closure = self._pool, self._boundary, self._pool.closure
        boundary.follow(closure.points, closure.answers)
        points, answers = closure.points[self._seen :], closure.answers[self._seen :]
        self._seen = len(closure.points)
        still_open = pool.settle(self._open.positions) == UNKNOWN
        for point, said_yes in zip(points, answers, strict=True):
            if self._reach.learn(point, said_yes):
                settled = np.count_nonzero(~still_open) * self._open.weight / len(points)
                self._yield = _MEMORY * self._yield + (1 - _MEMORY) * settled
        still_open &= turn.allows(take(pool.rows, self._open.positions))
        self._open.positions = self._open.positions[still_open]
        self._wanted.keep(still_open)
        self._wanted.refresh(boundary.whiten(points[answers]))
        self._wanted.add(boundary.whiten(take(pool.rows, self._open.refill(turn))))
