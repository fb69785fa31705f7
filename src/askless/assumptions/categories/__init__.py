"""The assumption holds within each combination of levels, and says nothing across them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from askless.assumptions.categories import check
from askless.assumptions.categories.choose import CategoriesGuide
from askless.assumptions.categories.prove import CategoriesClosure, CategoriesView
from askless.assumptions.protocol import (
    Certificate,
    Closure,
    ClosureView,
    Export,
    Guide,
    Inequalities,
    Transcript,
    Verdicts,
)
from askless.assumptions.wrapping import Layer
from askless.points import Bools, Floats
from askless.space import Space, space_of


class Categories(Layer):
    def closure(self, space: Space) -> Closure:
        closure = CategoriesClosure(space, self.inner)
        if space.parts:
            margin = closure.child(0).closure.has_margin
        else:  # it must still fit the table, as by giving no direction to a category
            blank = space_of(np.zeros((1, 1)), [""])
            margin = self.inner.closure(replace(blank, table_columns=space.columns)).has_margin
        vars(closure)["has_margin"] = margin
        return closure

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        return check.check(self.inner, transcript, points, verdicts, certificate)

    def guide(self, view: ClosureView) -> Guide:
        assert isinstance(view, CategoriesView)
        return CategoriesGuide(view, self.inner)

    def require_useful(self, space: Space, rows: Floats) -> None:
        """Judged on all levels together: a small one proves little, and blames no column."""
        if space.parts:
            whole = check.inner_space(space, len(space.parts))
            self.inner.require_useful(whole, rows[:, ~space.categorical])

    def outlook(self, space: Space) -> str | None:
        return self.inner.outlook(check.inner_space(space, 0)) if space.parts else None

    def exports_of(self, closure: Closure) -> frozenset[Export]:
        assert isinstance(closure, CategoriesClosure)
        each = [self.inner.exports_of(child.closure) for _, child in closure.answered()]
        return frozenset.intersection(*each or [self.exports])

    def inequalities(self, closure: Closure, max_rows: int, targets: Floats) -> list[Inequalities]:
        assert isinstance(closure, CategoriesClosure)
        space, found = closure.space, []
        if not space.parts:
            nothing = np.empty((0, space.width)), np.empty(0)
            return [
                Inequalities(*nothing, space.levels(p)) for p in closure.points[closure.answers]
            ]
        for combination, at, own in check.by_combination(space, targets):
            child = closure.child(combination).closure
            for part in (
                self.inner.inequalities(child, max_rows, own) if child.answers.any() else ()
            ):
                slopes = np.zeros((len(part.b), space.width))
                slopes[:, ~space.categorical] = part.A
                found.append(Inequalities(slopes, part.b, space.levels(targets[at[0]])))
        return found

    def boxes(self, closure: Closure) -> tuple[Floats, Floats]:
        assert isinstance(closure, CategoriesClosure)
        combinations, yeses = closure.space.combinations, closure.points[closure.answers]
        if combinations is None or not closure.space.parts or not len(yeses):
            return yeses, yeses
        corners = [
            combinations.whole(combination, np.array(self.inner.boxes(child.closure)))
            for combination, child in closure.answered()
            if child.closure.answers.any()
        ]
        lower, upper = np.concatenate(corners, axis=1)
        return lower, upper

    def forces_box(self, closure: Closure, lower: Floats, upper: Floats) -> bool:
        """Levels have no order, so a box that spans several is never claimed."""
        assert isinstance(closure, CategoriesClosure)
        if (lower == upper).all():
            return bool(closure.infer(lower[None])[0] > 0)
        for combination, at, ends in check.by_combination(closure.space, np.array([lower, upper])):
            child = closure.child(combination).closure
            if len(at) == 2 and len(child.points):
                return self.inner.forces_box(child, ends[0], ends[1])
        return False
