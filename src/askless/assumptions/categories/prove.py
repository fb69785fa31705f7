"""One inner closure for each combination of levels, made when it is first needed."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from askless.assumptions.categories.check import by_combination, inner_space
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


class CategoriesClosure(Closure):
    """A question costs work in its own combination only, however many there are."""

    def __init__(self, space: Space, inner: Assumption) -> None:
        super().__init__(space)
        self._inner = inner
        self._children: dict[int, Child] = {}
        self._unchecked: dict[int, None] = {}  # those with news since the last look for a conflict
        self._strays: Indices = np.empty(0, dtype=np.intp)  # answers that no child was told

    def child(self, combination: int) -> Child:
        if combination not in self._children:
            closure = self._inner.closure(inner_space(self.space, combination))
            self._children[combination] = Child(closure)
        return self._children[combination]

    def answered(self) -> Iterator[tuple[int, Child]]:
        """The combinations that have answers, the most common first."""
        return ((at, child) for at, child in sorted(self._children.items()) if len(child.positions))

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        start, is_stray = len(self.points), np.ones(len(points), dtype=bool)
        super().record(points, answers, headroom)
        for combination, at, values in by_combination(self.space, points):
            self.child(combination).record(
                start + at, values, answers[at], self.headroom[start + at]
            )
            self._unchecked[combination], is_stray[at] = None, False
        self._strays = np.concatenate([self._strays, start + np.flatnonzero(is_stray)])

    def infer(self, points: Floats, only: int | None = None) -> Verdicts:
        """Each child knows its own repeats, which saves a search of all the answers."""
        verdicts = self._infer(points, only)
        repeats = locate(points, self.points[self._strays])
        said_yes = self.answers[self._strays[repeats[repeats >= 0]]]
        verdicts[repeats >= 0] = np.where(said_yes, YES, NO)
        return verdicts

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)
        for combination, at, values in by_combination(self.space, points):
            if combination in self._children:
                verdicts[at] = self._children[combination].closure.infer(values, only)
        return verdicts

    def _explain(self, point: Floats, verdict: int) -> Proof:
        ((combination, _, values),) = by_combination(self.space, point[None])
        return self._children[combination].explain(values[0], verdict)

    def certify(self, points: Floats, verdicts: Verdicts) -> Certificate:
        answered = dict(self.answered())
        return {
            combination: answered[combination].closure.certify(values, verdicts[at])
            for combination, at, values in by_combination(self.space, points)
            if combination in answered
        }

    def conflict(self) -> Proof | None:
        for combination in list(self._unchecked):
            if (proof := self._children[combination].conflict()) is not None:
                return proof
            del self._unchecked[combination]
        return None

    def supports(self) -> Indices:
        inner = supports_of(child for _, child in self.answered())
        return np.concatenate([inner, self._strays[self.answers[self._strays]]])

    def view(self) -> CategoriesView:
        return CategoriesView(self)


class CategoriesView(ClosureView):
    def __init__(self, closure: CategoriesClosure) -> None:
        super().__init__(closure)
        self.__categories = closure

    def within(self, combination: int) -> ClosureView:
        return self.__categories.child(combination).closure.view()
