"""What an assumption provides.

A `Closure` infers and may never be wrong. A `Chooser` picks questions and may use any heuristic,
since a bad choice only costs calls. A chooser can read labels but has no way to write one.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Final, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from askless.errors import InputError
from askless.points import Bools, Floats, Indices, locate
from askless.space import Bounds, Space

if TYPE_CHECKING:
    from askless.assumptions.pool import Pool

Verdicts = NDArray[np.int8]
YES: Final = 1
NO: Final = -1
UNKNOWN: Final = 0


@dataclass(frozen=True, eq=False)
class Proof:
    """A few of a closure's answers, by position, with their weights where those apply."""

    positions: Indices
    weights: Floats | None = None


@dataclass(frozen=True, eq=False)
class Turn:
    """The state of play when a chooser is asked for one more question.

    `pending` holds the questions in flight: the next one should be useful whatever they return.
    `allows(points)` is false for points that were asked before, are pending, are off the flat,
    or lie among failures. Without `may_synthesize`, only rows may be proposed.
    """

    pending: Floats
    allows: Callable[[Floats], Bools]
    may_synthesize: bool = True


class Chooser(Protocol):
    """Picks questions for one closure, which gains answers between turns.

    It starts from whatever the closure already holds, and is a deterministic function of that,
    its generator and the turns since. A study replaces it every `EPOCH` answers, so that resuming
    never replays more than those.
    """

    def propose(self, turn: Turn) -> Floats | None:
        """A row or a snapped point that `turn` allows, or None if nothing is worth a call now."""


class Closure(ABC):
    """All that a list of answers forces under one assumption, within the bounds of a space.

    Every point passed in lies within the bounds, and no point is recorded twice.
    """

    has_margin: ClassVar[bool] = True  # false where inference needs none, as with dominance

    def __init__(self, space: Space) -> None:
        self.space = space
        self.points: Floats = np.empty((0, space.width))
        self.answers: Bools = np.empty(0, dtype=bool)

    def record(self, points: Floats, answers: Bools) -> None:
        """Append answers. Subclasses catch up when next asked, so that loading many is cheap."""
        self.points = np.concatenate([self.points, points])
        self.answers = np.concatenate([self.answers, answers])

    def infer(self, points: Floats, only: int | None = None) -> Verdicts:
        """YES, NO or UNKNOWN for each point. With `only`, the other verdict may be left UNKNOWN."""
        if not len(points) or not len(self.points):
            return np.zeros(len(points), dtype=np.int8)
        verdicts = self._infer(points, only)
        rest = np.flatnonzero(verdicts == UNKNOWN)
        repeats = locate(points[rest], self.points)
        verdicts[rest[repeats >= 0]] = np.where(self.answers[repeats[repeats >= 0]], YES, NO)
        return verdicts

    def explain(self, point: Floats, verdict: int) -> Proof:
        """The few answers that force a verdict which `infer` gave, now or with fewer answers."""
        repeat = locate(point[None], self.points)
        return Proof(repeat, np.ones(1)) if repeat[0] >= 0 else self._explain(point, verdict)

    def verify(self, points: Floats, verdicts: Verdicts) -> Bools:
        """Whether a small checker, which trusts no solver, confirms each YES or NO."""
        repeats = locate(points, self.points)
        asked = repeats >= 0
        confirmed = np.zeros(len(points), dtype=bool)
        confirmed[asked] = self.answers[repeats[asked]] == (verdicts[asked] == YES)
        if len(self.points) and not asked.all():
            confirmed[~asked] = self._verify(points[~asked], verdicts[~asked])
        return confirmed

    @abstractmethod
    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        """Verdicts that hold beyond the margin. Exact repeats of answers may be left UNKNOWN."""

    @abstractmethod
    def _explain(self, point: Floats, verdict: int) -> Proof: ...

    @abstractmethod
    def _verify(self, points: Floats, verdicts: Verdicts) -> Bools: ...

    @abstractmethod
    def conflict(self) -> Proof | None:
        """A few answers that refute the assumption beyond the margin. Called after every answer."""

    @abstractmethod
    def lean(self, points: Floats) -> Floats:
        """A cheap unproved estimate: positive for a likely yes, and near 0 near the boundary."""

    @abstractmethod
    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        """Aims to force every row of the pool."""

    @abstractmethod
    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        """Aims to force yes on good points to come, which resemble the one or more `targets`."""

    @abstractmethod
    def probes(self, rng: np.random.Generator) -> Floats:
        """For the audit: snapped points that are likely forced, and wrong if the assumption is.

        The most telling come first. The audit drops those that are not forced.
        """

    def supports(self) -> Indices:
        """The yeses that the forced-yes set leans on, the most leaned on first."""
        return np.flatnonzero(self.answers)

    def forces_box(self, lower: Floats, upper: Floats) -> bool:
        """True only if every point of this box is forced yes."""
        raise InputError("this assumption gives no safe ranges: use contains()")

    def inequalities(self, max_rows: int, targets: Floats) -> tuple[Floats, Floats]:
        """At most `max_rows` rows (A, b) that hold many `targets`.

        Every x with `A @ x <= b` is within the bounds and forced yes.
        """
        raise InputError("only halfspace and convex regions can be written as inequalities")

    def boxes(self) -> tuple[Floats, Floats]:
        """The forced-yes set as a union of boxes: their lower corners and their upper corners."""
        raise InputError("only monotone regions can be written as a union of boxes")


class Assumption(ABC):
    """A claim about the shape of the yes-set. Join two with `&` (both hold) or `|` (one does)."""

    name: ClassVar[str]

    @abstractmethod
    def closure(self, space: Space) -> Closure:
        """An empty closure. Raises `InputError` if the assumption does not fit the space."""

    def default_bounds(self) -> Bounds | None:
        """Where questions may go when the user gives no bounds. None: the box of the data."""
        return None

    def default_steps(self) -> float | None:
        """The step of every column when there is no data to show it. None: any value."""
        return None

    def outlook(self, space: Space) -> str | None:
        """A warning to give before learning a region, if it is bound to cover little."""
        return None

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls()

    def __and__(self, other: Assumption | str) -> Assumption:
        from askless.assumptions import both

        return both(self, other)

    def __or__(self, other: Assumption | str) -> Assumption:
        from askless.assumptions import either

        return either(self, other)

    __rand__ = __and__
    __ror__ = __or__

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Shape(Assumption):
    """An assumption that has a closure for `& Monotone(...)` too."""

    @abstractmethod
    def closure(self, space: Space, directions: Floats | None = None) -> Closure:
        """`directions` holds +1, -1 or 0 for each column."""
