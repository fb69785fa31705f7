"""The answers and examples behind a result, and the few of them that force one point."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from askless.answers import VALUE
from askless.assumptions import registry
from askless.assumptions.choosing.default import guide_of
from askless.assumptions.closure import unmeasured
from askless.assumptions.layers import layered
from askless.assumptions.protocol import (
    NO,
    UNKNOWN,
    YES,
    Assumption,
    Closure,
    Guide,
    Transcript,
    Verdicts,
)
from askless.blas import one_thread
from askless.columns import Columns
from askless.criteria import Criteria
from askless.points import Bools, Floats, Indices, blocks, locate
from askless.results.explanation import LABELS, Explanation
from askless.space import Space

_STORED = {"points": float, "answers": bool, "asked": bool, "held_out": bool, "rows": np.intp}
_BATCH_CELLS = 1 << 21
_NEAREST = 5


@one_thread
def infer_anywhere(closure: Closure, points: Floats, only: int | None = None) -> Verdicts:
    """Verdicts for any points. Outside the bounds nothing is claimed."""
    verdicts = np.zeros(len(points), dtype=np.int8)
    for span, block in blocks(points, _BATCH_CELLS):
        inside = closure.space.inside(block)
        verdicts[span][inside] = closure.infer(block[inside], only)
    return verdicts


@dataclass(frozen=True, eq=False)
class Evidence:
    """Distinct points within the bounds: examples first, then answers in order of arrival.

    `assume` is what the user stated. `headroom` is as in a `Transcript`. `asked` marks the points
    that the oracle judged, and `rows` gives each example's row (-1 for other points). `held_out`
    marks those that played no part in choosing questions.
    """

    assume: Assumption | registry.ByCriterion
    criteria: Criteria
    columns: Columns
    space: Space
    points: Floats
    answers: Bools
    headroom: Floats
    asked: Bools
    held_out: Bools
    rows: Indices

    @cached_property
    def assumption(self) -> Assumption:
        """What is stated, for each criterion, level by level and in logs where asked."""
        return layered(self.assume, self.space, self.criteria.names)

    @cached_property
    def closure(self) -> Closure:
        closure = self.assumption.closure(self.space)
        closure.record(self.points, self.answers, self.headroom)
        return closure

    @cached_property
    def guide(self) -> Guide:
        return guide_of(self.assumption, self.closure.view())

    @property
    def is_unshaped(self) -> bool:
        return self.assume.name == "none"

    @property
    def named_criteria(self) -> tuple[str, ...]:
        return () if self.criteria.names == (VALUE,) else self.criteria.names

    def subset(self, kept: Bools | Indices) -> Evidence:
        return replace(self, **{name: getattr(self, name)[kept] for name in (*_STORED, "headroom")})

    def infer(self, points: Floats, only: int | None = None) -> Verdicts:
        return infer_anywhere(self.closure, points, only)

    def confirms(self, points: Floats, verdicts: Verdicts) -> Bools:
        """Whether the checker accepts each YES or NO. The closure only offers certificates."""
        confirmed, inside = np.zeros(len(points), dtype=bool), self.space.inside(points)
        if len(self.points) and inside.any():
            points, verdicts = points[inside], verdicts[inside]
            transcript = Transcript(self.space, self.points, self.answers, self.headroom)
            certificate = self.closure.certify(points.copy(), verdicts.copy())
            confirmed[inside] = self.assumption.confirms(transcript, points, verdicts, certificate)
        return confirmed

    @one_thread
    def failing(self, points: Floats) -> Indices:
        """For points labelled no, the position of a criterion that each is known to fail, or -1."""
        at, failing = locate(points, self.points), np.full(len(points), -1)
        fails = self.headroom[at[at >= 0]] < 0
        failing[at >= 0] = np.where(fails.any(axis=1), fails.argmax(axis=1), -1)
        if not self.is_unshaped and (at < 0).any():
            failing[at < 0] = self.closure.failing(points[at < 0])
        return failing

    @one_thread
    def explain(self, point: Floats, verdict: int) -> Explanation:
        if verdict == UNKNOWN:
            unknown = self.cite(self.points[:0])
            outside = "it is outside the bounds, or has levels that were never seen together"
            return (
                unknown if self.space.inside(point[None])[0] else replace(unknown, reason=outside)
            )
        if self.is_unshaped and locate(point[None], self.points)[0] < 0:
            return replace(self.cite(self._nearest(point)), label=LABELS[verdict], estimated=True)
        on_trust = not self.asked.all() and self._checked.infer(point[None])[0] != verdict
        closure = (self if on_trust else self._checked).closure
        proof, criterion = closure.explain(point, verdict), None
        if verdict == NO and self.named_criteria:
            criterion = (
                proof.criterion or [*self.named_criteria, None][self.failing(point[None])[0]]
            )
        cited = self.cite(closure.points[proof.positions])
        cited = replace(cited, by_criterion=len(self.named_criteria) > 1)
        return replace(cited, label=LABELS[verdict], weights=proof.weights, criterion=criterion)

    @cached_property
    def trusted(self) -> int:
        """How many examples are taken on trust: never asked, nor forced by what was asked."""
        return int(np.count_nonzero(self._checked.infer(self.points[~self.asked], YES) != YES))

    @cached_property
    def _checked(self) -> Evidence:
        return self if self.asked.all() else self.subset(self.asked)

    def cite(self, points: Floats) -> Explanation:
        """What is on record about some of these points."""
        at = locate(points, self.points)
        answers, trusted = self.answers[at], ~self.asked[at]
        return Explanation("unknown", self.columns, points, answers, trusted, self.rows[at])

    def _nearest(self, point: Floats) -> Floats:
        """Another level of a category counts as two standard deviations away."""
        gaps = (self.points - point) / self.space.scale
        gaps = np.where(self.space.categorical, 2.0 * (gaps != 0), gaps)
        return self.points[np.argsort(np.square(gaps).sum(axis=1), kind="stable")[:_NEAREST]]

    def facts(self) -> dict[str, Any]:
        return {
            "assume": str(self.assume),
            "passes": str(self.criteria) or None,
            "left_out": list(self.columns.left_out),
        }

    def to_json(self) -> dict[str, Any]:
        """Proofs rest on pass or fail alone, so of the measurements only those are kept."""
        passed = np.nan_to_num(np.sign(self.headroom)).astype(int)
        return {
            "assumption": self.assume.to_json(),
            "criteria": self.criteria.to_json(),
            "columns": self.columns.to_json(),
            "space": self.space.to_json(),
            "passed": passed.tolist() if len(self.criteria.names) > 1 else None,
            **{name: getattr(self, name).tolist() for name in _STORED},
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Evidence:
        space, count = Space.from_json(stored["space"]), len(stored["points"])
        columns, criteria = (
            Columns.from_json(stored["columns"]),
            Criteria.from_json(stored["criteria"]),
        )
        arrays: dict[str, Any] = {
            name: np.array(stored[name], kind).reshape(
                (count, space.width) if name == "points" else count
            )
            for name, kind in _STORED.items()
        }
        if columns.names != space.columns or not space.inside(arrays["points"]).all():
            raise ValueError("its points do not fit its columns and bounds")
        headroom = unmeasured(arrays["answers"])
        if len(criteria.names) > 1:
            passed = np.array(stored["passed"], dtype=int).reshape(count, len(criteria.names))
            headroom = np.select([passed > 0, passed < 0], [np.inf, -np.inf], np.nan)
        assume = registry.from_json(stored["assumption"])
        return cls(assume, criteria, columns, space, headroom=headroom, **arrays)
