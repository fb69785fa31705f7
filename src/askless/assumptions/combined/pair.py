"""What `&` and `|` share: two assumptions, stored and shown side by side."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np

from askless.assumptions import registry
from askless.assumptions.monotone import Monotone
from askless.assumptions.protocol import Assumption
from askless.points import Floats
from askless.space import Space


class Pair(Assumption):
    """`&` binds tighter than `|` and cannot hold one, so no text needs brackets."""

    sign: ClassVar[str]

    def __init__(self, first: Assumption, second: Assumption) -> None:
        self.first, self.second = first, second

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "first": self.first.to_json(), "second": self.second.to_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(registry.from_json(stored["first"]), registry.from_json(stored["second"]))

    def __str__(self) -> str:
        return f"{self.first} {self.sign} {self.second}"

    def __repr__(self) -> str:
        return f"{self.first!r} {self.sign} {self.second!r}"


def stated_directions(assumption: Assumption, space: Space) -> Floats:
    """Each column's direction in the monotone parts, or 0 where they give none or disagree."""
    if isinstance(assumption, Pair):
        first, second = (stated_directions(a, space) for a in (assumption.first, assumption.second))
        return np.sign(first + second)
    if isinstance(assumption, Monotone):
        return assumption.directions_in(space)
    return np.zeros(space.width)
