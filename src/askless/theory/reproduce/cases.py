"""Seeded inputs that several checks share."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import TypeVar

import numpy as np

from askless.points import Bools, Floats
from askless.theory import measures
from askless.theory.exact import Point, Polyhedron, halfspace

T = TypeVar("T")
Rng = np.random.Generator


def random_classes(rng: Rng, count: int = 30, points: int = 6) -> Iterator[Bools]:
    """Of up to 12 distinct concepts, some sparse and some dense."""
    for _ in range(count):
        yield np.unique(rng.random((rng.integers(2, 13), points)) < rng.uniform(0.3, 0.8), axis=0)


def random_samples(rng: Rng) -> Iterator[tuple[Bools, list[int]]]:
    """Classes, each with a sample that one of its concepts contains."""
    for concepts in random_classes(rng):
        yield concepts, np.flatnonzero(rng.choice(concepts) & (rng.random(6) < 0.7)).tolist()


def random_pools(rng: Rng) -> Iterator[tuple[Bools, list[int]]]:
    for concepts in random_classes(rng):
        yield concepts, rng.permutation(6)[: rng.integers(1, 7)].tolist()


def subsets(size: int) -> list[list[int]]:
    return [list(part) for k in range(size + 1) for part in combinations(range(size), k)]


def solved(measure: measures.Measure[T]) -> int:
    assert measure.value is not None  # no time limit was set
    return measure.value


def bits(count: int) -> int:
    """⌈log₂ count⌉."""
    return (count - 1).bit_length()


def tightest(rng: Rng, sample: list[Point]) -> Polyhedron:
    """A halfspace that touches the sample. On a grid, its boundary often holds a whole edge."""
    normal = [0]
    while not any(normal):
        normal = rng.integers(-2, 3, len(sample[0])).tolist()
    return halfspace(normal, min(np.array(sample, dtype=object) @ normal))


def random_halfplane(rng: Rng) -> Polyhedron:
    """One whose boundary crosses the unit square."""
    normal = rng.normal(size=2)
    return halfspace(normal, float(normal @ rng.random(2)))


def on_line(positions: Floats) -> Floats:
    return positions[:, None]


def on_curve(positions: Floats) -> Floats:
    """Points of the parabola y = x², where each can be cut off from all the others."""
    return np.column_stack([positions, positions**2])


def arc(low: float | Fraction, high: float | Fraction) -> Polyhedron:
    """The halfplane that meets the parabola in this interval of positions."""
    return halfspace([Fraction(low) + Fraction(high), -1], Fraction(low) * Fraction(high))
