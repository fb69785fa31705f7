"""What the layers share. A layer is an assumption that applies another to a part of the problem."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from askless.assumptions.protocol import (
    Assumption,
    Closure,
    ClosureView,
    Export,
    Pool,
    Proof,
    Verdicts,
)
from askless.points import Bools, Floats, Indices, in_turns


class Layer(Assumption):
    """It is shown and stored as the user's own assumption, and built again from the space."""

    def __init__(self, inner: Assumption) -> None:
        self.inner = inner

    @property
    def exports(self) -> frozenset[Export]:
        return self.inner.exports

    def to_json(self) -> dict[str, Any]:
        return self.inner.to_json()

    def __str__(self) -> str:
        return str(self.inner)

    def __repr__(self) -> str:
        return repr(self.inner)


class Child:
    """An inner closure, with the position in the outer one of each answer that it was told."""

    def __init__(self, closure: Closure) -> None:
        self.closure = closure
        self.positions: Indices = np.empty(0, dtype=np.intp)

    def record(self, positions: Indices, points: Floats, answers: Bools, headroom: Floats) -> None:
        if len(positions):
            self.positions = np.concatenate([self.positions, positions])
            self.closure.record(points, answers, headroom)

    def explain(self, point: Floats, verdict: int) -> Proof:
        return self._in_outer_terms(self.closure.explain(point, verdict))

    def conflict(self) -> Proof | None:
        proof = self.closure.conflict() if len(self.positions) else None
        return None if proof is None else self._in_outer_terms(proof)

    def _in_outer_terms(self, proof: Proof) -> Proof:
        return replace(proof, positions=self.positions[proof.positions])


def supports_of(children: Iterable[Child]) -> Indices:
    """The children's supports in turns, each once."""
    found = [
        child.positions[child.closure.supports()] for child in children if len(child.positions)
    ]
    merged = in_turns(np.empty(0, dtype=np.intp), *found)
    return merged[np.sort(np.unique(merged, return_index=True)[1])]


class InnerPool(Pool):
    """Rows as an inner closure sees them. `settle` is given, so that an outer memory serves too."""

    def __init__(
        self, rows: Floats, closure: ClosureView, settle: Callable[[Indices], Verdicts]
    ) -> None:
        super().__init__(rows, closure)
        self.__settle = settle
        self.__verdicts: tuple[int, Verdicts] | None = None

    def settle(self, positions: Indices) -> Verdicts:
        if self.__verdicts is not None and self.__verdicts[0] == len(self.closure.points):
            return self.__verdicts[1][positions]
        return self.__settle(positions)

    def settle_all(self) -> Verdicts:
        self.__verdicts = len(self.closure.points), self.settle(np.arange(len(self.rows)))
        return self.__verdicts[1].copy()
