"""Another way to write each point, in which the assumption holds."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from askless.assumptions.protocol import Assumption, Closure, Inequalities
from askless.points import Bools, Floats
from askless.space import Space


class Coding(ABC):
    """Takes points of the `outer` space to the `inner` one, and back.

    A coding that rounds must remember the points that it has met, so each user makes its own.
    """

    outer: Space
    inner: Space

    @abstractmethod
    def encode(self, points: Floats) -> Floats: ...

    @abstractmethod
    def decode(self, coded: Floats) -> Floats:
        """Exactly a point that it has met, for that point's code."""

    def meet(self, points: Floats) -> Bools:
        """Take note of these points. False for one whose code may not stand for it in a proof."""
        return np.ones(len(points), dtype=bool)

    @abstractmethod
    def inequalities(
        self, inner: Assumption, closure: Closure, max_rows: int, targets: Floats
    ) -> list[Inequalities]:
        """Those of the inner closure, for the outer columns."""

    @abstractmethod
    def boxes(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """Boxes of the outer space whose points all have codes within these inner boxes."""


@dataclass(frozen=True, eq=False)
class RecodedSpace(Space):
    """Its grid holds the codes of the outer grid, so a chooser plans just what is asked."""

    coding: Any = field(default=None, repr=False)

    @classmethod
    def of(cls, space: Space, coding: Coding) -> RecodedSpace:
        return cls(**{f.name: getattr(space, f.name) for f in fields(Space)}, coding=coding)

    def onto_grid(self, points: Floats) -> Floats:
        near = super().onto_grid(points).reshape(-1, self.width)
        snapped = self.coding.outer.snap(self.coding.decode(near))
        return np.reshape(self.coding.encode(snapped), points.shape)
