"""What labels and regions share: the proved-yes set in shapes that people and solvers can read."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from askless.assumptions.protocol import YES, Export
from askless.blas import one_thread
from askless.columns import Number, column_position
from askless.errors import InputError
from askless.points import Bools, Floats
from askless.results.boxes import Boxes, most_covering, widest_box
from askless.results.constraints import Constraints
from askless.results.evidence import Evidence
from askless.results.limits import Limits, limits_of
from askless.results.run import Result
from askless.results.wording import assumption

Holds = Callable[[Floats], Bools]

_SPELLED = {"inequalities": "inequalities", "boxes": "boxes", "ranges": "safe ranges"}


class Exportable(Result):
    """Each export is a part of what is proved yes, and says how much that part covers.

    For a region, that is a lower bound like its own `coverage`. For labels, it is the share of the
    rows labelled yes. `where` gives some columns one value each, such as {"dtype": "fp16"}.
    """

    evidence: Evidence

    @property
    def columns(self) -> tuple[str, ...]:
        return self.evidence.space.columns

    @property
    def exports(self) -> frozenset[Export]:
        """Which of "inequalities", "boxes" and "ranges" this result has."""
        return self.evidence.assumption.exports_of(self.evidence.closure)

    def inequalities(
        self, *, max_rows: int = 50, where: Mapping[str, Any] | None = None
    ) -> tuple[Floats, Floats]:
        """(A, b), such that every x with `A @ x <= b` is within the bounds and good.

        In x, a `log` column is a natural logarithm, and an ordered one is a rank from 0. With
        categories, `where` must name one combination of levels.
        """
        constraints = self.constraints(max_rows=max_rows, where=where)
        return constraints.A, constraints.b

    @one_thread
    def constraints(
        self, *, max_rows: int = 50, where: Mapping[str, Any] | None = None
    ) -> Constraints:
        """At most `max_rows` inequalities for each combination of levels, ready to write out."""
        self._require("inequalities", max_rows)
        basis, targets = self._to_cover()
        levels = self._fixed(where)
        for at, code in levels.items():
            if not basis.space.categorical[at]:
                raise InputError(f"where picks levels, and {self.columns[at]!r} is no category")
            targets = targets[targets[:, at] == code]
        parts = basis.assumption.inequalities(basis.closure, int(max_rows), targets)
        parts = [part for part in parts if levels.items() <= part.levels.items()]
        if not parts:
            raise InputError("nothing is proved yes there, so it has no inequalities")
        found = Constraints.of(self.evidence.columns, self.evidence.space, parts)
        return found.covering(self._coverage_of(basis, found.holds))

    @one_thread
    def boxes(self, *, max_rows: int | None = None) -> Boxes:
        """A monotone result as a union of boxes: all, or the `max_rows` that cover the most."""
        self._require("boxes", 1 if max_rows is None else max_rows, may_be_empty=True)
        evidence, (basis, targets) = self.evidence, self._to_cover()
        corners = evidence.assumption.boxes(evidence.closure)
        if max_rows is not None and len(corners[0]) > max_rows:
            corners = basis.assumption.boxes(basis.closure)
            corners = most_covering(*corners, targets, int(max_rows))
            found = Boxes(evidence.columns, evidence.space, *corners)
            return found.covering(self._coverage_of(basis, found.holds))
        found = Boxes(evidence.columns, evidence.space, *most_covering(*corners, targets))
        return found.covering(self._whole_coverage())

    @one_thread
    def limits(
        self, column: str, *, where: Mapping[str, Any] | None = None, max_rows: int = 50
    ) -> Limits:
        """How far a column with a direction may go, for each value of the other columns.

        If those have more than `max_rows` combinations, it lists the ones that cover the most.
        """
        self._require(None, max_rows)
        at = column_position(column, self.columns, "limits")
        return limits_of(self.evidence, self._rows(), at, self._fixed(where), int(max_rows))

    @one_thread
    def safe_ranges(self, nominal: Any, *, together: bool = True) -> dict[str, tuple[Any, Any]]:
        """A range for each column around a nominal point, which cannot be widened.

        All columns may move at once, corners included. With `together=False` the ranges are wider,
        and hold while one column moves and the others stay nominal.
        """
        box = self.box_around(self._nominal(nominal), together=together)
        ends = zip(box.lower[0].tolist(), box.upper[0].tolist(), strict=True)
        return {
            kind.name: pair if isinstance(kind, Number) else tuple(map(kind.value, pair))
            for kind, pair in zip(self.evidence.columns.kinds, ends, strict=True)
        }

    def box_around(self, point: Floats, *, together: bool = True) -> Boxes:
        evidence = self.evidence
        self._require("ranges", may_be_empty=True)
        if evidence.infer(point[None], YES)[0] != YES:
            raise InputError(
                f"the nominal point ({evidence.columns.describe(point)}) is not proved to be a "
                "yes: choose one that is"
            )
        lower, upper = widest_box(evidence, point, together)
        return Boxes(evidence.columns, evidence.space, lower[None], upper[None])

    @abstractmethod
    def _to_cover(self) -> tuple[Evidence, Floats]:
        """The evidence that a part may be chosen from, and points like those it should hold."""

    @abstractmethod
    def _coverage_of(self, basis: Evidence, holds: Holds) -> float: ...

    @abstractmethod
    def _whole_coverage(self) -> float: ...

    @abstractmethod
    def _rows(self) -> Floats:
        """The points that the user is likely to ask about."""

    def _nominal(self, given: Any) -> Floats:
        return self.evidence.columns.point(given)

    def _fixed(self, where: Mapping[str, Any] | None) -> dict[int, float]:
        number, names = self.evidence.columns.number, self.columns
        return {column_position(k, names, "where"): number(k, v) for k, v in (where or {}).items()}

    def _require(self, form: Export | None, max_rows: int = 1, may_be_empty: bool = False) -> None:
        if not isinstance(max_rows, int | np.integer) or max_rows < 1:
            raise InputError(f"max_rows must be a positive whole number, not {max_rows!r}")
        if self.evidence.is_unshaped:
            raise InputError('with "none" the labels are estimates, so no rule is proved')
        if form is not None and form not in self.exports:
            others = " and ".join(_SPELLED[other] for other in sorted(self.exports))
            raise InputError(
                f"a result under {assumption(self.evidence.facts())} has no {_SPELLED[form]}"
                + f": it has {others}" * bool(others)
            )
        if not may_be_empty and not self.evidence.answers.any():
            raise InputError("the result is empty: nothing is proved yes, so it has no rule")
