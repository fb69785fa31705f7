"""An assumption holds for each criterion alone, and a point is a yes when all of them pass."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import Any

from askless.assumptions.combined.either import overlaps
from askless.assumptions.criteria import check
from askless.assumptions.criteria.choose import CriteriaGuide
from askless.assumptions.criteria.export import shared_inequalities
from askless.assumptions.criteria.prove import CriteriaClosure, CriteriaView
from askless.assumptions.protocol import (
    Assumption,
    Certificate,
    Closure,
    ClosureView,
    Export,
    Guide,
    Inequalities,
    Transcript,
    Verdicts,
)
from askless.errors import InputError
from askless.points import Bools, Floats
from askless.space import Space


class EachCriterion(Assumption):
    """`inners` is in the order of the columns of `headroom`."""

    def __init__(self, inners: Mapping[str, Assumption]) -> None:
        self.inners = dict(inners)

    def closure(self, space: Space) -> Closure:
        return CriteriaClosure(space, self.inners)

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        return check.check(list(self.inners.values()), transcript, points, verdicts, certificate)

    def guide(self, view: ClosureView) -> Guide:
        assert isinstance(view, CriteriaView)
        return CriteriaGuide(view, list(self.inners.values()))

    @property
    def exports(self) -> frozenset[Export]:
        return frozenset.intersection(*(inner.exports for inner in self.inners.values()))

    def exports_of(self, closure: Closure) -> frozenset[Export]:
        return frozenset.intersection(*(a.exports_of(own) for a, own in self._pairs(closure)))

    def inequalities(self, closure: Closure, max_rows: int, targets: Floats) -> list[Inequalities]:
        def each(rows: int) -> list[list[Inequalities]]:
            return [inner.inequalities(own, rows, targets) for inner, own in self._pairs(closure)]

        return shared_inequalities(each, max_rows)

    def boxes(self, closure: Closure) -> tuple[Floats, Floats]:
        return reduce(overlaps, (inner.boxes(own) for inner, own in self._pairs(closure)))

    def forces_box(self, closure: Closure, lower: Floats, upper: Floats) -> bool:
        return all(inner.forces_box(own, lower, upper) for inner, own in self._pairs(closure))

    def require_useful(self, space: Space, rows: Floats) -> None:
        for inner, name in self._distinct().items():
            try:
                inner.require_useful(space, rows)
            except InputError as error:
                raise InputError(f"for the criterion {name!r}: {error}") from None

    def outlook(self, space: Space) -> str | None:
        return next(filter(None, (inner.outlook(space) for inner in self._distinct())), None)

    def to_json(self) -> dict[str, Any]:
        return {name: inner.to_json() for name, inner in self.inners.items()}

    def __str__(self) -> str:
        if len(self._distinct()) == 1:
            return f"{next(iter(self._distinct()))} for each criterion"
        return "; ".join(f"{name}: {inner}" for name, inner in self.inners.items())

    def __repr__(self) -> str:
        return repr(self.inners)

    def _distinct(self) -> dict[Assumption, str]:
        """Each assumption, with the first criterion that has it."""
        return {inner: name for name, inner in reversed(self.inners.items())}

    def _pairs(self, closure: Closure) -> list[tuple[Assumption, Closure]]:
        assert isinstance(closure, CriteriaClosure)
        closures = [child.closure for child in closure.children]
        return list(zip(self.inners.values(), closures, strict=True))
