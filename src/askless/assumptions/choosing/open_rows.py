"""A working set of a table's open rows, so that no question costs a pass over the table."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import numpy as np

from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN
from askless.points import Bools, Floats, Indices, distinct, take

_GOLDEN = 0.618  # steps of this share of the table spread any stretch of them evenly over it
_BLOCK_CELLS = 1 << 19  # rows are read 4 MB at a time
_MOST_SCORES = 1 << 20  # kept while ranking, so that memory does not grow with the table
_LONGEST_STRETCH = 1 << 16  # rows proved at once, while looking for the last few open ones


class OpenRows:
    """Visits the rows in a scattered order, each once, and holds up to `size` of the open ones.

    `fill` holds a fair sample, and `rank` the best by some score. `positions` and `rows` are
    what is held. Rows do not leave when they become forced: call `keep(still_open())`.
    """

    def __init__(self, pool: Pool, rng: np.random.Generator, size: int) -> None:
        self._pool, self._size, count = pool, size, len(pool.rows)
        strides = range(int(_GOLDEN * count), count + 2)
        self._stride = next(stride for stride in strides if math.gcd(stride, count) == 1)
        self._offset, self._visited = int(rng.integers(count)), 0
        self.positions: Indices = np.empty(0, dtype=np.intp)
        self.rows: Floats = np.empty((0, pool.rows.shape[1]))

    @property
    def weight(self) -> float:
        """How many rows of the table each visited row stands for."""
        return len(self._pool.rows) / max(1, self._visited)

    @property
    def is_sample(self) -> bool:
        """Whether some rows have not been visited."""
        return self._visited < len(self._pool.rows)

    def still_open(self) -> Bools:
        return self._pool.settle(self.positions) == UNKNOWN

    def keep(self, kept: Bools | Indices) -> None:
        self.positions, self.rows = self.positions[kept], self.rows[kept]

    def fill(self, least: int, allows: Callable[[Floats], Bools] | None = None) -> Floats:
        """Visit more rows until `least` are held, or none is left. Returns the new ones."""
        held = len(self.rows)
        while len(self.rows) < least and self.is_sample:
            # Stretches grow, since open rows are the scarcer the further the visit has had to go.
            positions = self._next(min(self._size + self._visited // 2, _LONGEST_STRETCH))
            found = np.flatnonzero(self._pool.settle(positions) == UNKNOWN)
            room = self._size - len(self.rows)
            self._visited += found[room] if len(found) > room else len(positions)
            self._hold(positions[found[:room]], allows)
        return self.rows[held:]

    def rank(
        self,
        score: Callable[[Floats], Floats],
        among: int,
        allows: Callable[[Floats], Bools] | None = None,
        *,
        prove: bool = True,
    ) -> None:
        """Start a new visit of `among` rows, and hold the distinct open ones that score least.

        They are held in rising order, and a row that scores infinity is passed over. Without
        `prove`, forced rows are held too, which saves proofs where the score tells them apart.
        """
        self._offset, self._visited = self._offset + self._visited * self._stride, 0
        self._offset %= len(self._pool.rows)
        self.keep(np.empty(0, dtype=np.intp))
        count, size = len(self._pool.rows), max(1, _BLOCK_CELLS // self.rows.shape[1])
        if among >= count:
            parts = (np.arange(start, min(start + size, count)) for start in range(0, count, size))
        else:
            parts = (part for part in np.array_split(np.sort(self._next(among)), 1 + among // size))
        self._visited = min(among, count)
        positions, scores = self._best_scored(score, parts, prove)
        scored = len(positions)
        while len(positions) and len(self.rows) < self._size:
            # Each round takes the best few of the rest, so that a large table is never sorted.
            tried = max(2 * self._size, (scored - len(positions)) // 2)
            order = np.argpartition(scores, min(tried, len(scores) - 1))
            best = positions[order[:tried][np.argsort(scores[order[:tried]], kind="stable")]]
            positions, scores = positions[order[tried:]], scores[order[tried:]]
            self._hold(best[self._pool.settle(best) == UNKNOWN] if prove else best, allows)
            self.keep(distinct(self.rows)[: self._size])

    def _best_scored(
        self, score: Callable[[Floats], Floats], parts: Iterable[Indices], prove: bool
    ) -> tuple[Indices, Floats]:
        """The positions whose rows have a finite score, and those scores; of many, the least."""
        kept, scores, worst = [], [], np.inf
        for part in parts:
            found = score(take(self._pool.rows, part))
            kept.append(part[found < worst])
            scores.append(found[found < worst])
            if sum(map(len, kept)) > _MOST_SCORES:
                positions, found = np.concatenate(kept), np.concatenate(scores)
                if prove:  # forced rows must not crowd out the open ones
                    is_open = self._pool.settle(positions) == UNKNOWN
                    positions, found = positions[is_open], found[is_open]
                if len(found) > _MOST_SCORES // 2:
                    best = np.argpartition(found, _MOST_SCORES // 2)[: _MOST_SCORES // 2]
                    positions, found, worst = positions[best], found[best], found[best].max()
                kept, scores = [positions], [found]
        return np.concatenate(kept), np.concatenate(scores)

    def _next(self, most: int) -> Indices:
        count = len(self._pool.rows)
        steps = np.arange(self._visited, min(self._visited + most, count))
        return (self._offset + steps * self._stride) % count

    def _hold(self, positions: Indices, allows: Callable[[Floats], Bools] | None) -> None:
        rows = take(self._pool.rows, positions)
        allowed = slice(None) if allows is None else allows(rows)
        self.positions = np.append(self.positions, positions[allowed])
        self.rows = np.vstack([self.rows, rows[allowed]])
