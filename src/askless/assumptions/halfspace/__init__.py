"""The yes-set is one side of a plane."""

from __future__ import annotations

from typing import cast

from askless.assumptions import protocol
from askless.assumptions.halfspace import check, export
from askless.assumptions.halfspace.choose.guide import HalfspaceGuide
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.halfspace.prove.closure import HalfspaceClosure
from askless.assumptions.protocol import Closure, Inequalities, Transcript, Verdicts
from askless.points import Bools, Floats
from askless.space import Space

__all__ = ["Halfspace"]


class Halfspace(protocol.Shape):
    """The oracle says yes exactly when some weighted sum of the columns reaches a threshold."""

    name = "halfspace"
    _directions: Floats | None = None

    def with_directions(self, directions: Floats) -> Halfspace:
        directed = Halfspace()
        directed._directions = directions
        return directed

    def closure(self, space: Space) -> Closure:
        return HalfspaceClosure(Coordinates.of(space, self._directions))

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: object
    ) -> Bools:
        return check.check(transcript, self._directions, points, verdicts, certificate)

    def guide(self, view: protocol.ClosureView) -> protocol.Guide:
        return HalfspaceGuide(view, Coordinates.of(view.space, self._directions))

    @property
    def exports(self) -> frozenset[protocol.Export]:
        return frozenset({"inequalities", "ranges"})

    def inequalities(self, closure: Closure, max_rows: int, targets: Floats) -> list[Inequalities]:
        return [export.inequalities(cast(HalfspaceClosure, closure), max_rows, targets)]

    def forces_box(self, closure: Closure, lower: Floats, upper: Floats) -> bool:
        return export.forces_box(cast(HalfspaceClosure, closure), lower, upper)
