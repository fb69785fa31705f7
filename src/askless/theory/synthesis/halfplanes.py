"""Halfspaces in the unit cube: the centerpoint (Lemma 2), Theorem 3 and Proposition 3."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import comb, inf, lcm

import numpy as np
from numpy.typing import NDArray

from askless.errors import AssumptionViolated, InputError
from askless.points import Bools
from askless.theory.exact import (
    Cone,
    Coordinates,
    Point,
    Polyhedron,
    Vector,
    balanced_sum,
    both_sides,
    dot,
    lift,
    lift_all,
    negated,
    rational,
    signed,
    unit_cube,
    whole,
)
from askless.theory.finite import read_labels
from askless.theory.oracle import Ask, Oracle

_ROUND_QUERIES = 5  # so this few points are asked directly
_MOST_CENTERPOINT_WORK = 10**8


def centerpoint(points: Iterable[Coordinates]) -> Point:
    """Lemma 2: every closed halfspace that holds it holds ⌈m/(d+1)⌉ of the m points.

    It lies in every halfspace that misses fewer. Those through the points themselves suffice.
    """
    lifted = lift_all(rational(points))
    count, width = lifted.shape
    rows = list(dict.fromkeys(map(tuple, lifted)))
    flat = Cone(width, rows).lines
    rank = width - 1 - len(flat)
    if comb(len(rows), rank) * (count + 10 * width**3) > _MOST_CENTERPOINT_WORK:
        raise InputError(f"{count:,} points are too many for an exact centerpoint: take a sample")
    planes = {Cone(width, [*flat, *chosen]).lines[0] for chosen in combinations(rows, rank)}
    deep = [face for face in both_sides(sorted(planes)) if _outside(face, lifted) * width < count]
    return Polyhedron((*both_sides(flat), *deep)).vertices[0]


def quadrants(pool: Iterable[Coordinates]) -> tuple[Point, list[Polyhedron]]:
    """A centre and four closed quadrants around it, each with a quarter of the points or more.

    One axis is upright through the median. The other halves both sides at once (ham sandwich).
    """
    points = in_unit_cube(pool, 2)
    scale = lcm(*(x.denominator for point in points for x in point))
    x, y = np.array([[v.numerator * scale // v.denominator for v in p] for p in points], object).T
    middle = x[_median(x)]
    slope, height = _sandwich(x - middle, y)
    centre = Fraction(middle, scale), height / scale
    upright = whole((-centre[0], 1, 0))
    slanted = whole((slope * centre[0] - centre[1], -slope, 1))
    sides = product(both_sides([upright]), both_sides([slanted]))
    return centre, [Polyhedron(faces) for faces in sides]


def halfplane_rounds(pool: Iterable[Coordinates], ask: Ask[Point]) -> Iterator[dict[int, bool]]:
    """Theorem 3, a round at a time: the labels that each one settles, by position in the pool.

    A round asks the centre, the four points where the axes leave the unit square and, once, the
    square's corners. One quadrant lies wholly on the centre's side, so a quarter is settled.
    """
    points, oracle, square = in_unit_cube(pool, 2), Oracle(ask), unit_cube(2)
    lifted, left = lift_all(points), np.arange(len(points))
    while len(left) > _ROUND_QUERIES:
        settled: dict[int, bool] = {}
        centre, parts = quadrants([points[i] for i in left])
        for part in parts:
            if len({oracle(vertex) for vertex in (part & square).vertices}) == 1:
                settled |= dict.fromkeys(left[part.holds(lifted[left])].tolist(), oracle(centre))
        if not settled:
            raise AssumptionViolated("no halfplane gives these answers")
        yield settled
        left = np.setdiff1d(left, list(settled))
    yield {i: oracle(points[i]) for i in left.tolist()}


def centerpoint_learner(pool: Iterable[Coordinates], ask: Ask[Point]) -> Bools:
    """Theorem 3: the labels of m points in the unit square, from O(log m) queries inside it."""
    labels = {i: label for settled in halfplane_rounds(pool, ask) for i, label in settled.items()}
    return np.array([labels[i] for i in range(len(labels))])


def disagreement_learner(pool: Iterable[Coordinates], ask: Ask[Point]) -> Bools:
    """A pool learner: ask, in order, each point on which the surviving halfspaces disagree."""
    points, oracle = rational(pool), Oracle(ask)
    rules, labels = Cone(len(points[0]) + 1), np.zeros(len(points), dtype=bool)
    for i, point in enumerate(points):
        row = lift(point)
        labels[i] = rules.implies(row) or (not rules.implies(negated(row)) and oracle(point))
        rules.cut(signed(point, labels[i]))
    return labels


def fit_halfspace(points: Iterable[Coordinates], labels: Iterable[bool]) -> Polyhedron:
    """The proper output: a halfspace, perhaps constant on the cube, that gives these labels."""
    if (rule := _separator(_constraints(points, labels))) is None:
        raise AssumptionViolated("no halfspace gives these labels")
    return Polyhedron((rule,))


def halfspace_teaching_set(pool: Iterable[Coordinates], target: Polyhedron) -> list[Point]:
    """Proposition 3, case 2: at most d·2^d points of the cube that teach a halfspace on the pool.

    They lie where the cube's edges cross the boundary, and a parallel plane just outside it.
    """
    [face], dimension = target.faces, target.dimension
    cube = unit_cube(dimension)
    rows = map(lift, [*in_unit_cube(pool, dimension), *cube.vertices])
    outside = [level for row in rows if (level := Fraction(dot(face, row), row[0])) < 0]
    if not outside or not target.contains(cube.vertices).any():
        return cube.vertices
    planes = face, whole((face[0] - max(outside) / 2, *face[1:]))
    return [v for plane in planes for v in (cube & Polyhedron(both_sides([plane]))).vertices]


def inseparable_core(points: Iterable[Coordinates], labels: Iterable[bool]) -> list[int]:
    """Proposition 3, case 1: at most d + 2 positions whose labels no halfspace gives."""
    rows = _constraints(points, labels)
    if _separator(rows):
        raise InputError("a halfspace gives these labels: use halfspace_teaching_set")
    core = list(range(len(rows)))
    for spare in range(len(rows)):
        if not _separator([rows[i] for i in core if i != spare]):
            core.remove(spare)
    return core


def in_unit_cube(pool: Iterable[Coordinates], dimension: int) -> list[Point]:
    points = rational(pool)
    for i in np.flatnonzero(~unit_cube(dimension).holds(lift_all(points)))[:1]:
        shown = [float(x) for x in points[i]]
        raise InputError(f"pool point {i} is {shown}, outside the unit cube: rescale the pool")
    return points


def _sandwich(x: NDArray[np.object_], y: NDArray[np.object_]) -> tuple[Fraction, Fraction]:
    """The slope and intercept of a line that halves both {x ≤ 0} and {x ≥ 0}.

    The gap between the two sides' median intercepts rises with the slope, in linear pieces. Each
    step jumps to the root of its piece, or else bisects, so it soon lands on the true root.
    """
    sides = np.flatnonzero(x <= 0), np.flatnonzero(x >= 0)
    low: Fraction | float = -inf
    high: Fraction | float = inf
    slope = Fraction(0)
    while True:
        intercepts = y * slope.denominator - x * slope.numerator
        left, right = (side[_median(intercepts[side])] for side in sides)
        if intercepts[left] == intercepts[right]:
            return slope, Fraction(intercepts[left], slope.denominator)
        low, high = (slope, high) if intercepts[left] < intercepts[right] else (low, slope)
        root = Fraction(y[right] - y[left], x[right] - x[left]) if x[left] < x[right] else slope
        stride = 2 * abs(slope) + 1
        slope = root if low < root < high else Fraction(max(low, -stride) + min(high, stride)) / 2


def _median(values: NDArray[np.object_]) -> int:
    return sorted(range(len(values)), key=values.tolist().__getitem__)[(len(values) - 1) // 2]


def _outside(face: Vector, lifted: NDArray[np.object_]) -> int:
    return int((~Polyhedron((face,)).holds(lifted)).sum())


def _constraints(points: Iterable[Coordinates], labels: Iterable[bool]) -> list[Vector]:
    exact = rational(points)
    return list(map(signed, exact, read_labels(list(labels), len(exact))))


def _separator(rows: Sequence[Vector]) -> Vector | None:
    """A rule strictly positive on every row, if there is one.

    The sum of a cone's rays is positive on each of its rows that any rule is. So cutting by a
    row that the sum gets wrong either mends that row for good or shows that nothing can.
    """
    cone, matrix = Cone(len(rows[0])), np.array(rows, dtype=object)
    wrong = rows[0]
    while not cone.implies(wrong):
        cone.cut(wrong)
        rule = balanced_sum(list(cone.rays)) if cone.rays else (0,) * cone.width
        levels = matrix @ np.array(rule, dtype=object)
        if levels.min() > 0:
            return rule
        wrong = rows[levels.argmin()]
    return None
