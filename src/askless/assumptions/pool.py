"""The rows to label, and what has been proved about them."""

from __future__ import annotations

import numpy as np

from askless.assumptions.closure import UNKNOWN, ClosureView, Verdicts, read_only
from askless.points import Floats, Indices, take

_BATCH_CELLS = 1 << 20


class Pool:
    """Rows, which may repeat, with a memory of their proofs: what is forced stays forced.

    `rows` may be mapped from disk: pass over it with `points.blocks` and `points.take`. `proved`
    is a memory that outlives this pool. Only the closure's own verdicts are ever written to it.
    """

    def __init__(self, rows: Floats, closure: ClosureView, proved: Verdicts | None = None) -> None:
        self.__rows = read_only(rows.view()) if rows.flags.writeable else rows
        self.__closure = closure
        self.__proved = np.zeros(len(rows), dtype=np.int8) if proved is None else proved
        self.__all_settled_at = -1

    @property
    def rows(self) -> Floats:
        return self.__rows

    @property
    def closure(self) -> ClosureView:
        return self.__closure

    def settle(self, positions: Indices) -> Verdicts:
        """The verdicts of these rows under the answers so far. Only open rows cost anything."""
        if self.__all_settled_at != len(self.closure.points):
            open_rows = positions[self.__proved[positions] == UNKNOWN]
            self.__proved[open_rows] = self.closure.infer(take(self.rows, open_rows))
        return self.__proved[positions]

    def settle_all(self) -> Verdicts:
        """The verdict of every row, as a copy."""
        if self.__all_settled_at != len(self.closure.points):
            size = max(1, _BATCH_CELLS // self.rows.shape[1])
            for start in range(0, len(self.rows), size):
                self.settle(np.arange(start, min(start + size, len(self.rows))))
            self.__all_settled_at = len(self.closure.points)
        return self.__proved.copy()
