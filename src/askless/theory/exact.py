"""Convex geometry in exact rationals.

Corners of the papers' constructions can lie exactly on the target's boundary, where any rounding
gives the wrong answer. Points are tuples of fractions. Inside, a point x is a whole multiple of
(1, x) and a halfspace b + a·x ≥ 0 is a whole multiple of (b, a), so all arithmetic is on integers.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askless.errors import InputError
from askless.points import Bools

Point = tuple[Fraction, ...]
Vector = tuple[int, ...]
Coordinates = Iterable[Any]  # ints, floats or fractions

_MOST_RAYS = 2_000
USE_THE_PRODUCT = "askless.learn_region and askless.label have no such limit"


def rational(points: Iterable[Coordinates]) -> list[Point]:
    """One or more points of equal length, each float taken at its exact value."""
    try:
        exact = [tuple(map(_fraction, point)) for point in points]
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"points must be rows of finite numbers: {error}") from None
    lengths = sorted({len(point) for point in exact})
    if len(lengths) != 1 or not lengths[0]:
        raise InputError(f"give one or more points of one length, not points of lengths {lengths}")
    return exact


def _fraction(x: Any) -> Fraction:
    # A NumPy integer kept inside a fraction would overflow.
    return x if type(x) is Fraction else Fraction(x.item() if isinstance(x, np.generic) else x)


def whole(vector: Sequence[Fraction | int]) -> Vector:
    """A positive multiple of the vector whose entries are integers."""
    scale = lcm(*(x.denominator for x in vector))
    return tuple(x.numerator * (scale // x.denominator) for x in vector)


def lift(point: Point) -> Vector:
    return whole((1, *point))


def lift_all(points: Iterable[Point]) -> NDArray[np.object_]:
    return np.array([lift(point) for point in points], dtype=object)


def signed(point: Point, label: bool) -> Vector:
    """The constraint that a labelled point puts on a halfspace."""
    return lift(point) if label else negated(lift(point))


def dot(first: Vector, second: Vector) -> int:
    return sum(map(mul, first, second))


def negated(vector: Iterable[int]) -> Vector:
    return tuple(-x for x in vector)


def balanced_sum(vectors: Sequence[Vector], skip: int = 0) -> Vector:
    """A sum with positive weights that give each vector, past `skip` entries, about one length."""
    bits = [max(map(abs, vector[skip:])).bit_length() for vector in vectors]
    top = max(bits)
    scaled = [[x << top - size for x in vector] for vector, size in zip(vectors, bits, strict=True)]
    return tuple(map(sum, zip(*scaled, strict=True)))


class Cone:
    """All y with row·y ≥ 0 for every row, kept as span(lines) + cone(rays).

    This is the double description method, and it runs both ways: lifted points give the facets of
    their hull, and facets give the vertices. Coplanar points need no special case.
    """

    def __init__(self, width: int, rows: Iterable[Vector] = ()) -> None:
        self.width = width
        self.lines = [tuple(int(i == j) for j in range(width)) for i in range(width)]
        self.rays: dict[Vector, int] = {}  # each with a bit for every cut that it lies on
        self._bit = 1
        for row in rows:
            self.cut(row)
            if len(self.rays) > _MOST_RAYS:
                raise InputError(
                    f"this needs over {_MOST_RAYS:,} facets or corners; {USE_THE_PRODUCT}"
                )

    def implies(self, row: Vector) -> bool:
        """Whether the row is a non-negative combination of the rows so far."""
        return not any(dot(row, line) for line in self.lines) and all(
            dot(row, ray) >= 0 for ray in self.rays
        )

    def cut(self, row: Vector) -> None:
        if self.implies(row):
            return
        if line := next((line for line in self.lines if dot(row, line)), None):
            self._cut_line(row, line)
        else:
            self._cut_rays(row)
        self._bit <<= 1

    def _cut_line(self, row: Vector, line: Vector) -> None:
        self.lines.remove(line)
        half = line if dot(row, line) > 0 else negated(line)
        self.lines = [_slide(other, half, row) for other in self.lines]
        self.rays = {_slide(ray, half, row): on | self._bit for ray, on in self.rays.items()}
        self.rays[half] = self._bit - 1

    def _cut_rays(self, row: Vector) -> None:
        sides = {ray: dot(row, ray) for ray in self.rays}
        inside = {ray: on for ray, on in self.rays.items() if sides[ray] > 0}
        kept = inside | {ray: on | self._bit for ray, on in self.rays.items() if sides[ray] == 0}
        needed = self.width - len(self.lines) - 2
        for lost in [ray for ray in self.rays if sides[ray] < 0]:
            # Two rays span an edge when no third ray lies on every cut that they share.
            shared = [(ray, on & self.rays[lost]) for ray, on in self.rays.items()]
            near = [(ray, on) for ray, on in shared if on.bit_count() >= needed]
            for ray, on in near:
                if ray in inside and sum(on & other == on for _, other in near) == 2:
                    kept[_slide(lost, ray, row)] = on | self._bit
        self.rays = kept


def _slide(vector: Vector, along: Vector, row: Vector) -> Vector:
    """Move a vector onto the plane row·y = 0, along a direction with row·along > 0."""
    keep, drop = dot(row, along), dot(row, vector)
    moved = [keep * x - drop * y for x, y in zip(vector, along, strict=True)]
    common = gcd(*moved)
    return tuple(x // common for x in moved)


@dataclass(frozen=True)
class Polyhedron:
    """An intersection of closed halfspaces. Call it on a point to use it as a concept."""

    faces: tuple[Vector, ...]

    def __call__(self, point: Coordinates) -> bool:
        return bool(self.contains([point])[0])

    def __and__(self, other: Polyhedron) -> Polyhedron:
        return Polyhedron(self.faces + other.faces)

    @property
    def dimension(self) -> int:
        """Of the space around it."""
        return len(self.faces[0]) - 1

    def contains(self, points: Iterable[Coordinates]) -> Bools:
        return self.holds(lift_all(rational(points)))

    def holds(self, lifted: NDArray[np.object_]) -> Bools:
        """`contains`, for points that `lift_all` has prepared."""
        if lifted.shape[1] != self.dimension + 1:
            raise InputError(f"give points of length {self.dimension}, not {lifted.shape[1] - 1}")
        return (lifted @ np.array(self.faces, dtype=object).T >= 0).all(axis=1)

    @cached_property
    def vertices(self) -> list[Point]:
        cone = Cone(self.dimension + 1, [*self.faces, (1,) + (0,) * self.dimension])
        rays = [] if cone.lines else cone.rays
        return [tuple(Fraction(x, ray[0]) for x in ray[1:]) for ray in rays if ray[0]]


def halfspace(normal: Coordinates, offset: float | Fraction) -> Polyhedron:
    """All x with normal·x ≥ offset."""
    return Polyhedron((whole(rational([[-offset, *normal]])[0]),))


def unit_cube(dimension: int) -> Polyhedron:
    axes = np.eye(dimension, dtype=int).tolist()
    return Polyhedron((*((0, *axis) for axis in axes), *((1, *negated(axis)) for axis in axes)))


def both_sides(planes: Sequence[Vector]) -> tuple[Vector, ...]:
    """The faces that hold a point on each of these planes."""
    return (*planes, *map(negated, planes))
