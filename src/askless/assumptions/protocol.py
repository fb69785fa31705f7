"""What an assumption provides. All that one needs can be imported from here.

A `Closure` proves, and may never be wrong. `Assumption.check` judges its certificates afresh, and
trusts none of them. A `Guide` chooses questions by any heuristic, and has only a read-only view.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self, final

import numpy as np

from askless.assumptions import registry
from askless.assumptions.closure import (
    NO,
    UNKNOWN,
    YES,
    Certificate,
    Closure,
    ClosureView,
    Proof,
    Transcript,
    Verdicts,
)
from askless.assumptions.guide import Chooser, Guide, Turn
from askless.assumptions.pool import Pool
from askless.errors import InputError
from askless.points import Bools, Floats, locate
from askless.space import Bounds, Space

__all__ = [
    "NO",
    "UNKNOWN",
    "YES",
    "Assumption",
    "Certificate",
    "Chooser",
    "Closure",
    "ClosureView",
    "Export",
    "Guide",
    "Inequalities",
    "Pool",
    "Proof",
    "Shape",
    "Transcript",
    "Turn",
    "Verdicts",
]

Export = Literal["inequalities", "boxes", "ranges"]


@dataclass(frozen=True, eq=False)
class Inequalities:
    """Every x with `A @ x <= b` and these `levels` is within the bounds and forced yes.

    `levels` gives the code of each categorical column, by position; `A` is 0 there. In a log
    column, x stands for the natural logarithm of the value.
    """

    A: Floats
    b: Floats
    levels: Mapping[int, float] = field(default_factory=dict)


class Assumption(ABC):
    """A claim about the shape of the yes-set. Join two with `&` (both hold) or `|` (one does).

    A subclass needs a `name`, a `closure` and a `check`. The rest has defaults.
    """

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            registry.remember(cls.name, cls)

    @abstractmethod
    def closure(self, space: Space) -> Closure:
        """An empty closure. Raises `InputError` if the assumption does not fit the space."""

    @abstractmethod
    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        """Whether the certificate shows that the answers force each YES or NO.

        It uses no solver and no closure, and a bad certificate can only fail.
        """

    @final
    def confirms(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        """`check`, except that a point which was answered must have that answer."""
        if not len(transcript.points) or not len(points):
            return np.zeros(len(points), dtype=bool)
        repeats = locate(points, transcript.points)
        agrees = transcript.answers[repeats] == (verdicts == YES)
        return np.where(repeats >= 0, agrees, self.check(transcript, points, verdicts, certificate))

    def guide(self, view: ClosureView) -> Guide | None:
        """How to choose questions. None leaves it to the default: see `choosing.guide_of`."""
        return None

    @property
    def exports(self) -> frozenset[Export]:
        """Which of `inequalities`, `boxes` and (for ranges) `forces_box` it has."""
        return frozenset()

    def exports_of(self, closure: Closure) -> frozenset[Export]:
        """The same, given the answers: under `|` it depends on which sides they leave."""
        return self.exports

    def inequalities(self, closure: Closure, max_rows: int, targets: Floats) -> list[Inequalities]:
        """For each combination of levels, at most `max_rows` rows that hold many `targets`."""
        raise NotImplementedError

    def boxes(self, closure: Closure) -> tuple[Floats, Floats]:
        """The forced-yes set as a union of boxes: their lower corners and their upper corners."""
        raise NotImplementedError

    def forces_box(self, closure: Closure, lower: Floats, upper: Floats) -> bool:
        """True only if every point of this box is forced yes."""
        raise NotImplementedError

    @property
    def shares_categories(self) -> bool:
        """Whether one rule spans all levels. Each category then comes as 0/1 columns."""
        return False

    def default_bounds(self) -> Bounds | None:
        """Where questions may go when the user gives no bounds. None: the box of the data."""
        return None

    def default_steps(self) -> float | None:
        """The step of every column when there is no data to show it. None: any value."""
        return None

    def require_useful(self, space: Space, rows: Floats) -> None:  # noqa: B027
        """Before any call: raise `InputError` if next to nothing could be inferred on the rows."""

    def outlook(self, space: Space) -> str | None:
        """A warning to give before learning a region, if it is bound to cover little."""
        return None

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls()

    @classmethod
    def from_text(cls, arguments: str) -> Self:
        """From what `str` writes between the brackets after the name; empty if it has none."""
        if arguments.strip():
            raise InputError(f"{cls.name} takes nothing in brackets, not {arguments!r}")
        return cls()

    def __and__(self, other: Assumption | str) -> Assumption:
        return registry.class_named("both")(*map(registry.parse_shape, (self, other)))

    def __or__(self, other: Assumption | str) -> Assumption:
        return registry.class_named("either")(*map(registry.parse_shape, (self, other)))

    __rand__ = __and__
    __ror__ = __or__

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Shape(Assumption):
    """An assumption that can be joined to `Monotone` by `&`."""

    @abstractmethod
    def with_directions(self, directions: Floats) -> Assumption:
        """This shape, knowing +1, -1 or 0 for each column. `&` adds plain dominance to it."""
