"""Questions that force the rows of a table."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.boundary import Boundary
from askless.assumptions.convex.face import Ground
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN, Turn
from askless.points import Floats, Indices, sample_positions, take

_WORKING = 64


class LabelChooser:
    def __init__(self, pool: Pool, ground: Ground, rng: np.random.Generator) -> None:
        self._pool, self._rng = pool, rng
        closure, like = pool.closure, take(pool.rows, sample_positions(len(pool.rows), 2048))
        self._boundary = Boundary(ground, closure.points, closure.answers, like)
        self._working: Indices = np.empty(0, dtype=np.intp)
        self._scanned = 0

    def propose(self, turn: Turn) -> Floats | None:
        pool = self._pool
        self._boundary.follow(pool.closure.points, pool.closure.answers)
        working = self._working[pool.settle(self._working) == UNKNOWN]
        working = working[turn.allows(take(pool.rows, working))]
        while len(working) < _WORKING / 2 and self._scanned < len(pool.rows):
            size = _WORKING + min(self._scanned // 8, 1 << 16)
            more = np.arange(self._scanned, min(len(pool.rows), self._scanned + size))
            more = more[pool.settle(more) == UNKNOWN]
            self._scanned = more[_WORKING] if len(more) > _WORKING else self._scanned + size
            more = more[:_WORKING]
            working = np.append(working, more[turn.allows(take(pool.rows, more))])
        self._working, rows = working, take(pool.rows, working)
        return rows[np.argmin(np.abs(self._boundary.lean(rows)))] if len(rows) else None
