"""Halfspaces and their intersections, learned from positive examples in exact rationals.

Corners can lie far outside the examples, so `ask` must answer for every point of the space.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import comb
from operator import and_

from askless.errors import AssumptionViolated, InputError
from askless.theory.exact import (
    USE_THE_PRODUCT,
    Cone,
    Coordinates,
    Point,
    Polyhedron,
    Vector,
    balanced_sum,
    both_sides,
    dot,
    lift,
    negated,
    rational,
    whole,
)
from askless.theory.labeller import locate_points
from askless.theory.oracle import Ask, Oracle
from askless.theory.sizes import require_count

_MOST_DIMENSIONS = 12
_MOST_CANDIDATES = 50_000


def candidate_simplices(sample: Iterable[Coordinates]) -> list[Polyhedron]:
    """Phase A of Algorithm 1: a simplex for each hull vertex and r independent facets through it.

    Each contains the sample and lies in its affine hull, of dimension r. Any halfspace that
    contains the sample contains one of them.
    """
    points = list(dict.fromkeys(map(lift, rational(sample))))
    width = len(points[0])
    _require_at_most(width - 1, _MOST_DIMENSIONS, "dimensions")
    hull = Cone(width, points)
    flat, rank = both_sides(hull.lines), width - 1 - len(hull.lines)
    if not rank:
        return [Polyhedron(flat)]
    # No other point has r independent facets through it, so only vertices give candidates.
    through = {point: [face for face in hull.rays if not dot(face, point)] for point in points}
    corners = {point: faces for point, faces in through.items() if len(faces) >= rank}
    count = sum(comb(len(faces), rank) for faces in corners.values())
    _require_at_most(count, _MOST_CANDIDATES, "candidate simplices")
    return [
        Polyhedron((*flat, *wedge, _lid(wedge, corners)))
        for faces in corners.values()
        for wedge in combinations(faces, rank)
        if len(Cone(width, wedge).lines) == width - rank
    ]


def triangle_learner(sample: Iterable[Coordinates], ask: Ask[Point]) -> Polyhedron:
    """Section 1.2.3: try the triangle at each hull vertex, for at most three queries each."""
    points = rational(sample)
    if len(points[0]) != 2:
        raise InputError(f"for {len(points[0])} dimensions, use hull_simplex_learner")
    return _first_safe(candidate_simplices(points), ask)


def hull_simplex_learner(sample: Iterable[Coordinates], ask: Ask[Point]) -> Polyhedron:
    """Algorithm 1, with askless's halfspace labeller as the point-location step.

    The labels only choose which simplex to try first. Its corners are then asked, so the output
    is safe whatever the labeller did.
    """
    candidates, oracle = candidate_simplices(sample), Oracle(ask)
    if len(candidates) > 1:
        corners = list(dict.fromkeys(v for simplex in candidates for v in simplex.vertices))
        labels = dict(zip(corners, locate_points(corners, oracle), strict=True))
        candidates.sort(key=lambda simplex: not all(labels[v] for v in simplex.vertices))
    return _first_safe(candidates, oracle)


def candidate_polytopes(sample: Iterable[Coordinates], halfspaces: int) -> list[Polyhedron]:
    """Theorem A.1: every intersection of that many candidate simplices, order and repeats aside."""
    require_count(halfspaces=halfspaces)
    simplices = candidate_simplices(sample)
    size = min(halfspaces, len(simplices))
    _require_at_most(comb(len(simplices), size), _MOST_CANDIDATES, "candidate polytopes")
    return [reduce(and_, chosen) for chosen in combinations(simplices, size)]


def intersection_learner(
    sample: Iterable[Coordinates], ask: Ask[Point], halfspaces: int
) -> Polyhedron:
    """Theorem A.1, for a target that is an intersection of at most this many halfspaces."""
    return _first_safe(candidate_polytopes(sample, halfspaces), ask)


def _lid(wedge: tuple[Vector, ...], corners: Iterable[Vector]) -> Vector:
    """The last face, ⟨a, x − v⟩ ≤ T. Any positive weights may stand in for unit normals."""
    inward = balanced_sum(wedge, skip=1)
    reach = max(Fraction(dot(inward, corner), corner[0]) for corner in corners)
    return whole((reach - inward[0], *negated(inward[1:])))


def _first_safe(candidates: list[Polyhedron], ask: Ask[Point]) -> Polyhedron:
    """A convex target contains a polytope if it contains the vertices."""
    oracle = Oracle(ask)
    for candidate in candidates:
        # A lone vertex is the one example, which needs no query.
        if len(candidate.vertices) == 1 or all(map(oracle, candidate.vertices)):
            return candidate
    raise AssumptionViolated(
        "no candidate is safe: an example is negative, the target has more faces than assumed, "
        "or the oracle rounds the exact points that it is given"
    )


def _require_at_most(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(
            f"this sample has {count:,} {what}, and the paper's exponential learner stops at "
            f"{most:,}; {USE_THE_PRODUCT}"
        )
