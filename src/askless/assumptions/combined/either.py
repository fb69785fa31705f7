"""`a | b`: one of them holds."""

from __future__ import annotations

from functools import reduce
from typing import cast

import numpy as np

from askless.assumptions.combined.check import every_side_forces
from askless.assumptions.combined.choose import EitherGuide
from askless.assumptions.combined.pair import Pair
from askless.assumptions.combined.prove import EitherClosure, EitherView
from askless.assumptions.monotone.dominance import minimal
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
from askless.space import Bounds, Space

_MOST_BOXES = 1_000_000  # pairs of boxes that are intersected at once, in memory


class Either(Pair):
    """At least one side holds. A side that the answers refute drops out."""

    name = "either"
    sign = "|"

    @property
    def sides(self) -> list[Assumption]:
        """The alternatives, with nested ones spelled out."""
        pair = (self.first, self.second)
        return [side for one in pair for side in (one.sides if isinstance(one, Either) else [one])]

    def closure(self, space: Space) -> EitherClosure:
        return EitherClosure(space, self.sides)

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        return every_side_forces(self.sides, transcript, points, verdicts, certificate)

    def guide(self, view: ClosureView) -> Guide:
        return EitherGuide(cast(EitherView, view), self.sides)

    @property
    def exports(self) -> frozenset[Export]:
        return self.first.exports | self.second.exports

    def exports_of(self, closure: Closure) -> frozenset[Export]:
        """What every surviving side has."""
        return self.exports.intersection(*(side.exports for side, _ in _survivors(closure)))

    def inequalities(self, closure: Closure, max_rows: int, targets: Floats) -> list[Inequalities]:
        sides = _survivors(closure)
        each = max_rows // len(sides)
        parts = [side.inequalities(own, each, targets)[0] for side, own in sides]
        return [Inequalities(np.vstack([p.A for p in parts]), np.concatenate([p.b for p in parts]))]

    def boxes(self, closure: Closure) -> tuple[Floats, Floats]:
        return reduce(overlaps, (side.boxes(own) for side, own in _survivors(closure)))

    def forces_box(self, closure: Closure, lower: Floats, upper: Floats) -> bool:
        sides = _survivors(closure)
        return bool(sides) and all(side.forces_box(own, lower, upper) for side, own in sides)

    def default_bounds(self) -> Bounds | None:
        return self.first.default_bounds() or self.second.default_bounds()

    def default_steps(self) -> float | None:
        return self.first.default_steps() or self.second.default_steps()

    def require_useful(self, space: Space, rows: Floats) -> None:
        """A side that infers nothing is never refuted, and so holds back all the others."""
        for side in self.sides:
            side.require_useful(space, rows)

    def outlook(self, space: Space) -> str | None:
        return self.first.outlook(space) or self.second.outlook(space)


def _survivors(closure: Closure) -> list[tuple[Assumption, Closure]]:
    either = cast(EitherClosure, closure)
    return [(either.sides[own], own) for own in either.survivors()]


def overlaps(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    """What two unions of boxes share, as boxes none of which lies in another."""
    if len(first[0]) * len(second[0]) > _MOST_BOXES:
        raise InputError(
            f"the two parts' {len(first[0]):,} and {len(second[0]):,} boxes overlap in too many "
            "ways to list: use contains(), or learn each part alone"
        )
    width = first[0].shape[1]
    lower = np.maximum(first[0][:, None], second[0]).reshape(-1, width)
    upper = np.minimum(first[1][:, None], second[1]).reshape(-1, width)
    solid = np.flatnonzero((lower <= upper).all(axis=1))
    largest = solid[minimal(np.hstack([lower, -upper])[solid])]
    return lower[largest], upper[largest]
