"""What a measure returns, and the checks of its options."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Generic, NamedTuple, TypeVar

from askless.errors import InputError
from askless.finite.bitsets import Effort, Exhausted
from askless.finite.tree import Tree

Witness = TypeVar("Witness", covariant=True)


@dataclass(frozen=True)
class Measure(Generic[Witness]):
    """Proved bounds on a measure, and a witness that attains one of them."""

    lower: int
    upper: int
    witness: Witness

    @property
    def value(self) -> int | None:
        """The measure itself, or None if the search ended before the bounds met."""
        return self.lower if self.lower == self.upper else None

    def __str__(self) -> str:
        return f"{self.lower} to {self.upper}" if self.value is None else str(self.value)


class Star(NamedTuple):
    """On `points`, row `neighbours[i]` differs from row `centre` at `points[i]` and only there."""

    points: tuple[int, ...]
    centre: int
    neighbours: tuple[int, ...]


class Teaching(NamedTuple):
    """A labelling of all columns, and points at which it leaves one labelling of the pool or none.

    It takes at least the measure's `lower` points to do so.
    """

    labels: tuple[int, ...]
    points: tuple[int, ...]


class Halving(NamedTuple):
    """Some rows, and points whose answers always halve those rows' labellings of the pool."""

    concepts: tuple[int, ...]
    points: tuple[int, ...]


class Scheme(NamedTuple):
    """A positive sample, and a tree that decides whether the target contains it."""

    sample: tuple[int, ...]
    tree: Tree


def effort_of(time_limit: float | None) -> Effort:
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
        raise InputError(f"time_limit must be seconds, 0 or more, or None; not {time_limit!r}")
    return Effort(seconds=math.inf if time_limit is None else time_limit)


def until_exhausted() -> suppress:
    """Leave a search with the bounds that it has, when time or Python's stack runs out."""
    return suppress(Exhausted, RecursionError)
