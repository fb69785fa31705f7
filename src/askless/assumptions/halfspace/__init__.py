"""The yes-set is one side of a plane."""

from __future__ import annotations

from typing import Any, Self, cast

from askless.assumptions import protocol
from askless.assumptions.halfspace import check, export
from askless.assumptions.halfspace.choose.guide import HalfspaceGuide
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.halfspace.prove.closure import HalfspaceClosure
from askless.assumptions.protocol import Closure, Inequalities, Transcript, Verdicts
from askless.errors import InputError
from askless.points import Bools, Floats
from askless.space import Space

__all__ = ["Halfspace"]


class Halfspace(protocol.Shape):
    """The oracle says yes exactly when some weighted sum of the columns reaches a threshold.

    Each combination of levels has a rule of its own. With `one_hot`, one rule spans them all, and
    each level adds its own weight to the sum.
    """

    name = "halfspace"
    _directions: Floats | None = None

    def __init__(self, *, one_hot: bool = False) -> None:
        if not isinstance(one_hot, bool):
            raise InputError(f"one_hot must be True or False, not {one_hot!r}")
        self.one_hot = one_hot

    @property
    def shares_categories(self) -> bool:
        return self.one_hot

    def with_directions(self, directions: Floats) -> Halfspace:
        directed = Halfspace(one_hot=self.one_hot)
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

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name} | ({"one_hot": True} if self.one_hot else {})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(one_hot=stored.get("one_hot", False))

    @classmethod
    def from_text(cls, arguments: str) -> Self:
        word = arguments.replace(" ", "").replace("-", "_").lower()
        if word not in ("", "one_hot", "one_hot=true"):
            raise InputError(f"halfspace takes only one_hot in brackets, not {arguments!r}")
        return cls(one_hot=bool(word))

    def __str__(self) -> str:
        return self.name + "(one_hot)" * self.one_hot

    def __repr__(self) -> str:
        return f"Halfspace({'one_hot=True' * self.one_hot})"
