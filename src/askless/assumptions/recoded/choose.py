"""The inner guide's questions, taken back to the user's own values."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from askless.assumptions.choosing.default import guide_of
from askless.assumptions.choosing.open_rows import OpenRows
from askless.assumptions.protocol import Assumption, Chooser, Guide, Pool, Turn
from askless.assumptions.recoded.coding import Coding
from askless.assumptions.recoded.prove import RecodedView
from askless.assumptions.wrapping import InnerPool
from askless.points import Bools, Floats, Indices, locate, take
from askless.space import Space

_BATCH_CELLS = 1 << 22  # 32 MB


class RecodedGuide(Guide):
    def __init__(
        self, view: RecodedView, inner: Assumption, new_coding: Callable[[Space], Coding]
    ) -> None:
        self._view, self._new_coding = view, new_coding
        self._inner = guide_of(inner, view.inner)
        self._plain = new_coding(view.space)

    def estimate(self, points: Floats) -> Floats:
        return self._inner.estimate(self._plain.encode(points))

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        def chooser_for(positions: Indices) -> Chooser:
            rows = take(pool.rows, positions)
            coding = self._having_met(rows)
            coded = InnerPool(
                coding.encode(rows), self._view.inner, lambda at: pool.settle(positions[at])
            )
            return _Decoder(self._inner.label_chooser(coded, rng), coding, rows)

        most = max(_BATCH_CELLS, pool.rows.size) // self._plain.inner.width
        if len(pool.rows) <= most:
            return chooser_for(np.arange(len(pool.rows)))
        return _InBatches(chooser_for, OpenRows(pool, rng, most), most)

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        coding = self._having_met(targets)
        return _Decoder(self._inner.region_chooser(coding.encode(targets), rng), coding, targets)

    def probes(self, rng: np.random.Generator) -> Floats:
        return self._having_met(self._view.points).decode(self._inner.probes(rng))

    def _having_met(self, points: Floats) -> Coding:
        """A coding that gives these points back exactly, and also their values one by one."""
        coding = self._new_coding(self._view.space)
        coding.meet(points)
        coding.meet(self._view.points)
        return coding


class _Decoder:
    def __init__(self, inner: Chooser, coding: Coding, rows: Floats) -> None:
        self._inner, self._coding, self._rows = inner, coding, rows

    def propose(self, turn: Turn) -> Floats | None:
        coding = self._coding

        def allows(coded: Floats) -> Bools:
            return coding.inner.flat.holds(coded) & turn.allows(coding.decode(coded))

        coded = self._inner.propose(Turn(coding.encode(turn.pending), allows, turn.may_synthesize))
        if coded is None:
            return None
        point = coding.decode(coded[None])
        # Of two rows that differ in the last bits, a coding that rounds gives back only the first.
        is_usable = turn.may_synthesize or (locate(self._rows, point) >= 0).any()
        return point[0] if is_usable else None


class _InBatches:
    """Codes some open rows at a time, since all of them would take rows times levels of memory."""

    def __init__(
        self, chooser_for: Callable[[Indices], Chooser], open_rows: OpenRows, size: int
    ) -> None:
        self._chooser_for, self._open_rows, self._size = chooser_for, open_rows, size
        self._chooser: Chooser | None = None

    def propose(self, turn: Turn) -> Floats | None:
        while (question := self._chooser.propose(turn) if self._chooser else None) is None:
            if self._chooser is not None and len(turn.pending):
                break
            self._open_rows.keep(np.empty(0, dtype=np.intp))
            if not len(self._open_rows.fill(self._size)):
                break
            self._chooser = self._chooser_for(self._open_rows.positions)
        return question
