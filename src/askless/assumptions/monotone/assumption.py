"""The claim as the user states it."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Real
from typing import Any, Self, cast

import numpy as np

from askless.assumptions.monotone import text
from askless.assumptions.monotone.check import dominates
from askless.assumptions.monotone.choose.guide import MonotoneGuide
from askless.assumptions.monotone.prove import MonotoneClosure, MonotoneView
from askless.assumptions.protocol import (
    Assumption,
    Certificate,
    Closure,
    ClosureView,
    Export,
    Guide,
    Transcript,
    Verdicts,
)
from askless.errors import InputError
from askless.points import Bools, Floats, distinct, sample_positions, take
from askless.space import ByColumn, Space, directions_in

# Rows compare only where they agree in each column with no direction, so every group of such rows
# costs at least one call. Columns with so few values pass for categories, whatever that costs.
_FEW_VALUES = 12
_MOST_GROUPS_PER_ROW = 0.8
_ROWS_COUNTED = 100_000
_MANY_STEPS = 100  # a region is learned anew for each step of a column with no direction


class Monotone(Assumption):
    """A point at least as good as a yes in every column is a yes.

    `directions` holds +1 (more never hurts), -1 (more never helps) or 0 (no claim): one for each
    column, one for all, or by column name, where columns that are not named get 0.

    >>> print(Monotone({"memory": +1, "cores": +1, "load": -1}))
    monotone(memory up, cores up, load down)
    """

    name = "monotone"

    def __init__(self, directions: ByColumn) -> None:
        self.directions: text.Directions
        given = directions if isinstance(directions, Mapping) else np.asarray(directions, object)
        if isinstance(given, Mapping):
            self.directions = {str(k): _direction(v, f" of {k!r}") for k, v in given.items()}
        elif given.ndim:
            self.directions = [_direction(v, f" at position {k}") for k, v in enumerate(given)]
        else:
            self.directions = _direction(given.item(), "")

    def directions_in(self, space: Space) -> Floats:
        """One direction for each column of this space."""
        return directions_in(space, self.directions, "Monotone")

    def closure(self, space: Space) -> MonotoneClosure:
        return MonotoneClosure(space, self.directions_in(space))

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        directions = self.directions_in(transcript.space)
        return dominates(transcript, directions, points, verdicts, certificate)

    def guide(self, view: ClosureView) -> Guide:
        return MonotoneGuide(cast(MonotoneView, view))

    @property
    def exports(self) -> frozenset[Export]:
        return frozenset({"boxes", "ranges"})

    def boxes(self, closure: Closure) -> tuple[Floats, Floats]:
        least, space = closure.points[closure.supports()], closure.space
        directions = self.directions_in(space)
        lower = np.where(directions < 0, space.lower, least)
        return lower, np.where(directions > 0, space.upper, least)

    def forces_box(self, closure: Closure, lower: Floats, upper: Floats) -> bool:
        return cast(MonotoneClosure, closure).forces_box(lower, upper)

    def require_useful(self, space: Space, rows: Floats) -> None:
        loose = np.flatnonzero(self.directions_in(space) == 0)
        if not len(loose) or not len(rows):
            return
        sample = take(rows, sample_positions(len(rows), _ROWS_COUNTED))
        counts = np.array([len(np.unique(sample[:, column])) for column in loose])
        varied, most = loose[counts > _FEW_VALUES], _MOST_GROUPS_PER_ROW * len(distinct(sample))
        if len(varied) and len(distinct(sample[:, varied])) > most:
            alone = loose[counts > max(most, _FEW_VALUES)]
            names = ", ".join(repr(space.columns[at]) for at in (alone if len(alone) else varied))
            raise InputError(
                f"monotone has no direction for {names}, where nearly every row differs, so one "
                "row's answer would say nothing about another. Leave out a column that the "
                "oracle does not read, such as an id, with columns= (--columns). Otherwise give "
                'it a direction, or assume "convex & monotone(...)"'
            )

    def outlook(self, space: Space) -> str | None:
        loose = (self.directions_in(space) == 0) & (
            space.upper - space.lower > _MANY_STEPS * space.steps
        )
        if not loose.any():
            return None
        return (
            f"{space.columns[loose.argmax()]!r} has many values and no direction, so the region "
            "will hold only points that match a yes exactly in that column. Give it a direction, "
            "or assume Convex() & Monotone(...) if the yes-set is convex too."
        )

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "directions": self.directions}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["directions"])

    @classmethod
    def from_text(cls, arguments: str) -> Self:
        return cls(text.read(arguments))

    def __str__(self) -> str:
        return f"monotone({text.write(self.directions)})"

    def __repr__(self) -> str:
        return f"Monotone({self.directions!r})"


def _direction(value: object, where: str) -> int:
    if isinstance(value, str) and value.lower() in ("up", "down"):
        return 1 if value.lower() == "up" else -1
    # False would read as "no claim" where its writer meant "down".
    if isinstance(value, Real) and not isinstance(value, bool) and value in (1, -1, 0):
        return int(float(value))
    raise InputError(
        f"Monotone's direction{where} is {value!r}: use +1 (more never hurts), "
        "-1 (more never helps) or 0 (no claim)"
    )
