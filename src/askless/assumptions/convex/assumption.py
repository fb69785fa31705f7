"""The assumption itself, which joins the prover, the checker, the guide and the exports."""

from __future__ import annotations

from askless.assumptions.convex.check import check
from askless.assumptions.convex.choose.guide import ConvexGuide
from askless.assumptions.convex.export.box import forces_box
from askless.assumptions.convex.export.polytope import inscribe
from askless.assumptions.convex.prove.closure import ConvexClosure
from askless.assumptions.convex.subspace import Subspace
from askless.assumptions.protocol import (
    Certificate,
    Closure,
    ClosureView,
    Export,
    Inequalities,
    Shape,
    Transcript,
    Verdicts,
)
from askless.errors import InputError
from askless.points import Bools, Floats
from askless.space import Space

_ROOMY_COLUMNS = 12  # past this, a hull of practical size holds a small share of its points' kind
_MOST_COLUMNS = 200  # a pivot costs the square of the columns, and buys next to nothing here


class Convex(Shape):
    """Every point between two yeses is a yes: any intersection of halfspaces, or a smooth body."""

    name = "convex"
    _directions: Floats | None = None

    def with_directions(self, directions: Floats) -> Convex:
        directed = Convex()
        directed._directions = directions
        return directed

    def closure(self, space: Space) -> ConvexClosure:
        if (columns := len(space.flat.free)) > _MOST_COLUMNS:
            raise InputError(
                f"convex takes at most {_MOST_COLUMNS} columns, not {columns}: in so many it "
                "forces next to nothing. Drop columns, or assume halfspace or Monotone(...)"
            )
        return ConvexClosure(self._subspace(space))

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        return check(self._subspace(transcript.space), transcript, points, verdicts, certificate)

    def guide(self, view: ClosureView) -> ConvexGuide:
        return ConvexGuide(view, self._subspace(view.space))

    @property
    def exports(self) -> frozenset[Export]:
        return frozenset({"inequalities", "ranges"})

    def inequalities(self, closure: Closure, max_rows: int, targets: Floats) -> list[Inequalities]:
        assert isinstance(closure, ConvexClosure)
        return [Inequalities(*inscribe(closure.whole().without_inner(), max_rows, targets))]

    def forces_box(self, closure: Closure, lower: Floats, upper: Floats) -> bool:
        return forces_box(closure, self._subspace(closure.space).directions, lower, upper)

    def outlook(self, space: Space) -> str | None:
        if (columns := len(space.flat.free)) <= _ROOMY_COLUMNS:
            return None
        return (
            f"A convex region in {columns} columns may cover little: the calls that it needs grow "
            "steeply with the columns, and faster if the boundary is curved. Fewer columns help, "
            "and so does Convex() & Monotone(...)."
        )

    def _subspace(self, space: Space) -> Subspace:
        return Subspace.of(space, self._directions)
