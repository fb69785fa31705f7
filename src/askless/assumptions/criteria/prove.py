"""One inner closure for each criterion. Every answer feeds all those whose result it gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from askless.assumptions.criteria.check import told_about
from askless.assumptions.protocol import (
    NO,
    YES,
    Assumption,
    Certificate,
    Closure,
    ClosureView,
    Proof,
    Verdicts,
)
from askless.assumptions.wrapping import Child, supports_of
from askless.points import Bools, Floats, Indices, locate
from askless.space import Space


class CriteriaClosure(Closure):
    """Forces yes where every criterion does, and no where one does."""

    def __init__(self, space: Space, inners: Mapping[str, Assumption]) -> None:
        super().__init__(space, len(inners))
        self._names = list(inners)
        self.children = [Child(inner.closure(space)) for inner in inners.values()]
        vars(self)["has_margin"] = any(child.closure.has_margin for child in self.children)

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        start = len(self.points)
        super().record(points, answers, headroom)
        for criterion, child in enumerate(self.children):
            told, own = told_about(criterion, answers, self.headroom[start:])
            child.record(start + told, points[told], own[:, 0] > 0, own)

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)
        left, all_pass = np.arange(len(points)), np.full(len(points), only != NO)
        for criterion in self._strictest_first():
            # Once one criterion leaves a point open, only a no from another can decide it.
            closure, found = self.children[criterion].closure, np.zeros(len(left), dtype=np.int8)
            for hopeful, wanted in ((all_pass[left], only), (~all_pass[left], NO)):
                found[hopeful] = closure.infer(points[left[hopeful]], wanted)
            verdicts[left[found == NO]] = NO
            all_pass[left[found != YES]] = False
            left = left[found == YES if only == YES else found != NO]
        verdicts[all_pass] = YES
        return verdicts

    def failing(self, points: Floats) -> Indices:
        """A measured failure comes before an inferred one."""
        repeats = locate(points, self.points)
        fails = self.headroom[repeats[repeats >= 0]] < 0
        found = np.full(len(points), -1)
        found[repeats >= 0] = np.where(fails.any(axis=1), fails.argmax(axis=1), -1)
        for criterion in self._strictest_first():
            left = np.flatnonzero(found < 0)
            found[left[self.children[criterion].closure.infer(points[left], NO) == NO]] = criterion
        return found

    def explain(self, point: Floats, verdict: int) -> Proof:
        criterion = int(self.failing(point[None])[0]) if verdict == NO else -1
        if criterion < 0:
            return super().explain(point, verdict)
        proof = self.children[criterion].explain(point, NO)
        return replace(proof, criterion=self._names[criterion])

    def _explain(self, point: Floats, verdict: int) -> Proof:
        """A yes rests on a proof for each criterion, so its answers have no one set of weights."""
        proofs = [child.explain(point, YES) for child in self.children]
        return Proof(np.unique(np.concatenate([proof.positions for proof in proofs])))

    def certify(self, points: Floats, verdicts: Verdicts) -> Certificate:
        failing = np.full(len(points), -1)
        failing[verdicts == NO] = self.failing(points[verdicts == NO])
        certificate = []
        for criterion, child in enumerate(self.children):
            own = (verdicts == YES) | (failing == criterion)
            is_needed = own.any() and len(child.positions)
            support = child.closure.certify(points[own], verdicts[own]) if is_needed else None
            certificate.append((own, support))
        return certificate

    def conflict(self) -> Proof | None:
        for name, child in zip(self._names, self.children, strict=True):
            if (proof := child.conflict()) is not None:
                return replace(proof, criterion=name)
        # A no that names no criterion still says that they do not all pass.
        plain = np.flatnonzero(~self.answers & ~(self.headroom < 0).any(axis=1))
        for position in plain[self._infer(self.points[plain], YES) == YES][:1]:
            return Proof(
                np.union1d(self._explain(self.points[position], YES).positions, [position])
            )
        return None

    def supports(self) -> Indices:
        supports = supports_of(self.children)
        return supports[self.answers[supports]]

    def view(self) -> CriteriaView:
        return CriteriaView(self)

    def _strictest_first(self) -> Sequence[int]:
        """Those that fail most often settle most points, which the rest then need not try."""
        return list(np.argsort(-np.count_nonzero(self.headroom < 0, axis=0), kind="stable"))


class CriteriaView(ClosureView):
    def __init__(self, closure: CriteriaClosure) -> None:
        super().__init__(closure)
        self.criteria = tuple(child.closure.view() for child in closure.children)
