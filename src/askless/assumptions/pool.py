"""The rows to label, and what has been proved about them."""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import UNKNOWN, Closure, Verdicts
from askless.points import Floats, Indices, take

_BATCH_CELLS = 1 << 20


class Pool:
    """Rows, which may repeat, with a memory of their proofs: what is forced stays forced.

    `rows` may be mapped from disk: pass over it with `points.blocks` and `points.take`.
    """

    def __init__(self, rows: Floats, closure: Closure) -> None:
        self.rows = rows
        self.closure = closure
        self._verdicts = np.zeros(len(rows), dtype=np.int8)
        self._all_settled_at = -1

    def settle(self, positions: Indices) -> Verdicts:
        """The verdicts of these rows under the answers so far. Only open rows cost anything."""
        if self._all_settled_at != len(self.closure.points):
            open_rows = positions[self._verdicts[positions] == UNKNOWN]
            self._verdicts[open_rows] = self.closure.infer(take(self.rows, open_rows))
        return self._verdicts[positions]

    def settle_all(self) -> Verdicts:
        """The verdict of every row, as a copy."""
        size = max(1, _BATCH_CELLS // self.rows.shape[1])
        for start in range(0, len(self.rows), size):
            self.settle(np.arange(start, min(start + size, len(self.rows))))
        self._all_settled_at = len(self.closure.points)
        return self._verdicts.copy()
