"""Sharing the calls among several choosers, by lazy greedy selection (Minoux, 1978)."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from askless.assumptions.protocol import Turn
from askless.points import Floats, Indices


class Rota:
    """Serves the chooser with the most promise for a stint of questions, and then looks again.

    `promise(k)` estimates what a call would gain chooser k, and is 0 once it has nothing left to
    do. That costs proofs, but it seldom rises, so only the leader's is brought up to date.
    `ceilings` stand in for it until then.
    """

    def __init__(
        self,
        ceilings: Floats,
        promise: Callable[[int], float],
        propose: Callable[[int, Turn], Floats | None],
        stint: Callable[[int], int],
    ) -> None:
        self._promises = np.array(ceilings, dtype=float)
        self._promise, self._propose, self._stint = promise, propose, stint
        self._serving, self._left = -1, 0

    def propose(self, turn: Turn, busy: Indices | None = None) -> Floats | None:
        """Choosers that are `busy` with a pending question come last."""
        ranks, is_fresh = self._promises.copy(), np.zeros(len(self._promises), dtype=bool)
        handicap = np.ones(len(ranks))
        if busy is not None:
            np.multiply.at(handicap, busy, 1e-6)
        while True:
            if self._left <= 0 or handicap[self._serving] < 1:
                self._serving, self._left = int(np.argmax(ranks * handicap)), 0
            leader = self._serving
            if not self._left:
                if ranks[leader] <= 0:
                    return None
                if not is_fresh[leader]:
                    ranks[leader] = self._promises[leader] = self._promise(leader)
                    is_fresh[leader] = True
                    continue
                self._left = self._stint(leader)
            if (question := self._propose(leader, turn)) is not None:
                self._left -= 1
                return question
            ranks[leader] = self._left = 0
            if not len(turn.pending):  # else it may only be waiting for an answer
                self._promises[leader] = 0
