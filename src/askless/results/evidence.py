"""The answers and examples behind a result, and the few of them that force one point."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from askless.assumptions import registry
from askless.assumptions.choosing.default import guide_of
from askless.assumptions.protocol import NO, UNKNOWN, YES, Assumption, Closure, Guide, Verdicts
from askless.blas import one_thread
from askless.points import Bools, Floats, Indices, blocks, locate
from askless.space import Space

Label = Literal["yes", "no", "unknown"]
LABELS: dict[int, Label] = {YES: "yes", NO: "no", UNKNOWN: "unknown"}

_ARRAYS = {"points": float, "answers": bool, "asked": bool, "held_out": bool, "rows": np.intp}
_BATCH_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class Explanation:
    """The few points, with their answers, that force a label. None do for an unknown one.

    `weights` combine them into the point, where the assumption has weights. `trusted` marks the
    examples that were never asked, and `rows` gives each example's row (-1 for other points).
    """

    label: Label
    columns: tuple[str, ...]
    points: Floats
    answers: Bools
    weights: Floats | None
    trusted: Bools
    rows: Indices

    def __str__(self) -> str:
        if self.label == "unknown":
            return "unknown: the answers so far do not force it"
        return "\n".join([f"{self.label}, forced by:", *self.lines()])

    def lines(self) -> list[str]:
        lines = []
        for at, point in enumerate(self.points):
            line = f"  {'yes' if self.answers[at] else 'no '} at {describe(point, self.columns)}"
            if self.weights is not None:
                line += f", weight {self.weights[at]:.4g}"
            if self.trusted[at]:
                line += f" (example in row {self.rows[at]}, taken on trust)"
            lines.append(line)
        return lines


@one_thread
def infer_anywhere(closure: Closure, points: Floats, only: int | None = None) -> Verdicts:
    """Verdicts for any points. Outside the bounds nothing is claimed."""
    verdicts = np.zeros(len(points), dtype=np.int8)
    for span, block in blocks(points, _BATCH_CELLS):
        inside = closure.space.inside(block)
        verdicts[span][inside] = closure.infer(block[inside], only)
    return verdicts


def describe(point: Floats, columns: Sequence[str]) -> str:
    return ", ".join(f"{name}={value:.15g}" for name, value in zip(columns, point, strict=True))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Distinct points within the bounds: examples first, then answers in order of arrival.

    `asked` marks those that the oracle judged, and `rows` gives each example's row (-1 for other
    points). `held_out` marks those that played no part in choosing questions.
    """

    assumption: Assumption
    space: Space
    points: Floats
    answers: Bools
    asked: Bools
    held_out: Bools
    rows: Indices

    @cached_property
    def closure(self) -> Closure:
        closure = self.assumption.closure(self.space)
        closure.record(self.points, self.answers)
        return closure

    @cached_property
    def guide(self) -> Guide:
        return guide_of(self.assumption, self.closure.view())

    def subset(self, kept: Bools | Indices) -> Evidence:
        return replace(self, **{name: getattr(self, name)[kept] for name in _ARRAYS})

    def infer(self, points: Floats, only: int | None = None) -> Verdicts:
        return infer_anywhere(self.closure, points, only)

    @one_thread
    def explain(self, point: Floats, verdict: int) -> Explanation:
        if verdict == UNKNOWN:
            return self.cite(np.empty((0, self.space.width)))
        on_trust = not self.asked.all() and self._checked.infer(point[None])[0] != verdict
        closure = (self if on_trust else self._checked).closure
        proof = closure.explain(point, verdict)
        return self.cite(closure.points[proof.positions], LABELS[verdict], proof.weights)

    @cached_property
    def trusted(self) -> int:
        """How many examples are taken on trust: never asked, nor forced by what was asked."""
        return int(np.count_nonzero(self._checked.infer(self.points[~self.asked], YES) != YES))

    @cached_property
    def _checked(self) -> Evidence:
        return self if self.asked.all() else self.subset(self.asked)

    def cite(
        self, points: Floats, label: Label = "unknown", weights: Floats | None = None
    ) -> Explanation:
        """What is on record about some of these points."""
        at = locate(points, self.points)
        columns, trusted = self.space.columns, ~self.asked[at]
        return Explanation(
            label, columns, points, self.answers[at], weights, trusted, self.rows[at]
        )

    def to_json(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name).tolist() for name in _ARRAYS}
        return {"assumption": self.assumption.to_json(), "space": self.space.to_json(), **arrays}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Evidence:
        space, count = Space.from_json(stored["space"]), len(stored["points"])
        arrays = {
            name: np.array(stored[name], kind).reshape(
                (count, space.width) if name == "points" else count
            )
            for name, kind in _ARRAYS.items()
        }
        if not space.inside(arrays["points"]).all():
            raise ValueError("a point is outside the bounds")
        return cls(registry.from_json(stored["assumption"]), space, **arrays)
