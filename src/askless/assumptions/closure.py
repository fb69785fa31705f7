"""Proving: all that a list of answers forces, and a read-only view of that."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Final

import numpy as np
from numpy.typing import NDArray

from askless.points import Bools, Floats, Indices, locate
from askless.space import Space

Verdicts = NDArray[np.int8]
YES: Final = 1
NO: Final = -1
UNKNOWN: Final = 0

# Plain data that a closure offers in support of a batch of verdicts, in a form that the
# assumption's own checker reads. The checker trusts none of it.
Certificate = Any


@dataclass(frozen=True, eq=False)
class Proof:
    """A few of a closure's answers, by position, with their weights where those apply.

    With several criteria, `criterion` names the one that a no fails or that a conflict refutes.
    """

    positions: Indices
    weights: Floats | None = None
    criterion: str | None = None


@dataclass(frozen=True, eq=False)
class Transcript:
    """The answers as the oracle gave them: all that a checker may believe.

    `headroom` has shape (answers, criteria), and says how far each measurement is inside its
    limit. It is positive for a pass and negative for a fail, infinite for a plain yes or no, and
    NaN for a criterion that is not known. Proofs may use its sign alone.
    """

    space: Space
    points: Floats
    answers: Bools
    headroom: Floats


class Closure(ABC):
    """All that a list of answers forces under one assumption, within the bounds of a space.

    It may never be wrong. Every point passed in lies within the bounds, and no point is recorded
    twice. What it forces depends on the answers alone, and more answers never force less.
    """

    has_margin: ClassVar[bool] = True  # false where inference needs none, as with dominance

    def __init__(self, space: Space, criteria: int = 1) -> None:
        self.space = space
        self.points: Floats = np.empty((0, space.width))
        self.answers: Bools = np.empty(0, dtype=bool)
        self.headroom: Floats = np.empty((0, criteria))

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        """Append answers. Subclasses catch up when next asked, so that loading many is cheap."""
        if headroom is None:
            headroom = unmeasured(answers, self.headroom.shape[1])
        if not len(self.points):
            self.headroom = headroom[:0]
        self.points = read_only(np.concatenate([self.points, points]))
        self.answers = read_only(np.concatenate([self.answers, answers]))
        self.headroom = read_only(np.concatenate([self.headroom, headroom]))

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

    def certify(self, points: Floats, verdicts: Verdicts) -> Certificate:
        """Support for these claims of YES and NO, for `Assumption.check`.

        A claim may be false, or repeat an answer. Either needs no support, and neither is an
        error. By default this is a list with each point's `Proof`, or None where it has none.
        """
        claims = zip(points, verdicts.tolist(), self.infer(points) == verdicts, strict=True)
        return [self.explain(point, claim) if forced else None for point, claim, forced in claims]

    @abstractmethod
    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        """Verdicts that hold beyond the margin. Exact repeats of answers may be left UNKNOWN."""

    @abstractmethod
    def _explain(self, point: Floats, verdict: int) -> Proof: ...

    @abstractmethod
    def conflict(self) -> Proof | None:
        """A few answers that refute the assumption beyond the margin. Called after every answer."""

    def supports(self) -> Indices:
        """The yeses that the forced-yes set leans on, the most leaned on first."""
        return np.flatnonzero(self.answers)

    def failing(self, points: Floats) -> Indices:
        """For points that are forced no, the position of a criterion that each fails, or -1."""
        return np.zeros(len(points), dtype=np.intp)

    def take_hint(self, hint: Any) -> None:  # noqa: B027
        """A guide's suggestion of where to look for proofs. It may be nonsense."""

    def view(self) -> ClosureView:
        """What choosers get. A closure with more to show returns a subclass."""
        return ClosureView(self)


class ClosureView:
    """A live window on a closure. Nothing that can be done through it changes a verdict.

    A layer's guide may set `neighbours`, which scores points by what related closures have seen.
    """

    neighbours: Callable[[Floats], Floats] | None = None

    def __init__(self, closure: Closure) -> None:
        self.__closure = closure

    @property
    def space(self) -> Space:
        return self.__closure.space

    @property
    def points(self) -> Floats:
        return self.__closure.points

    @property
    def answers(self) -> Bools:
        return self.__closure.answers

    @property
    def headroom(self) -> Floats:
        """See `Transcript`. Its sizes may mislead, which must only ever cost calls."""
        return self.__closure.headroom

    def infer(self, points: Floats, only: int | None = None) -> Verdicts:
        return self.__closure.infer(points, only)

    def hint(self, hint: Any) -> None:
        self.__closure.take_hint(hint)


def unmeasured(answers: Bools, criteria: int = 1) -> Floats:
    """The headroom of plain answers. A yes passes all criteria; a no does not say which failed."""
    fails = -np.inf if criteria == 1 else np.nan
    return np.repeat(np.where(answers, np.inf, fails)[:, None], criteria, axis=1)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
