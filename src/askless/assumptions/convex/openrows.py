"""A fair sample of the rows that are still open, kept without a scan of the table each turn."""

from __future__ import annotations

import math

import numpy as np

from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN, Turn
from askless.points import Bools, Floats, Indices, take

_FULL, _LOW = 64, 40
_LONGEST_SCAN = 1 << 16


class OpenRows:
    """Visits each row of the pool once, in a scattered order, and keeps those that are open."""

    def __init__(self, pool: Pool, rng: np.random.Generator) -> None:
        self._pool, count = pool, len(pool.rows)
        self._positions: Indices = np.empty(0, dtype=np.intp)
        self.rows: Floats = np.empty((0, pool.rows.shape[1]))
        strides = range(int(0.618 * count), count + 2)
        self._stride = next(stride for stride in strides if math.gcd(stride, count) == 1)
        self._offset, self._scanned = int(rng.integers(count)), 0

    @property
    def weight(self) -> float:
        """How many open rows of the pool each of these stands for."""
        return len(self._pool.rows) / max(1, self._scanned)

    def still_open(self) -> Bools:
        return self._pool.settle(self._positions) == UNKNOWN

    def keep(self, kept: Bools) -> None:
        self._positions, self.rows = self._positions[kept], self.rows[kept]

    def refill(self, turn: Turn) -> Floats:
        """Scan on until there are enough that may be asked. Returns the new ones."""
        count, known = len(self._pool.rows), len(self.rows)
        while len(self.rows) < _LOW and self._scanned < count:
            size = min(_FULL + self._scanned // 2, _LONGEST_SCAN, count - self._scanned)
            positions = (self._offset + (self._scanned + np.arange(size)) * self._stride) % count
            found = np.flatnonzero(self._pool.settle(positions) == UNKNOWN)
            room = _FULL - len(self.rows)
            self._scanned += found[room] if len(found) > room else size
            rows = take(self._pool.rows, positions[found[:room]])
            allowed = turn.allows(rows)
            self._positions = np.append(self._positions, positions[found[:room]][allowed])
            self.rows = np.vstack([self.rows, rows[allowed]])
        return self.rows[known:]
