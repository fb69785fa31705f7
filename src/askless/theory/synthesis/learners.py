"""Passive, pool and synthesis learners on one interface (Section 3.1, Lemma 1, Appendix F).

Every model labels a pool and then fits a concept of the class to it. They differ in what they may
ask: every point drawn, chosen points of the pool, or any points of the domain.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from typing import Final, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import AssumptionViolated, InputError
from askless.points import Bools
from askless.theory.exact import (
    Coordinates,
    Point,
    Polyhedron,
    halfspace,
    lift_all,
    rational,
    unit_cube,
)
from askless.theory.finite import read_labels
from askless.theory.oracle import Ask, Oracle, require_model
from askless.theory.sizes import net_size
from askless.theory.synthesis import halfplanes

Labeller = Callable[[Sequence[Point], Ask[Point]], ArrayLike]
Concept = TypeVar("Concept", bound=Callable[[Point], object])


@dataclass(frozen=True)
class Family(Generic[Concept]):
    """A class on the unit cube. Points are tuples of fractions.

    `fit(points, labels)` returns a concept with those labels: any yes/no function of a point.
    `pool(points, ask)` and `synthesis(points, ask)` return a label for each point. A model with
    no labeller uses that of the next weaker one, and the passive model asks every point.
    """

    dimension: int
    vc: int
    fit: Callable[[Sequence[Point], Bools], Concept]
    pool: Labeller | None = None
    synthesis: Labeller | None = None


def learn(
    family: Family[Concept], model: str, pool: Iterable[Coordinates], ask: Ask[Point]
) -> Concept:
    """A concept of the family that is right on the whole pool."""
    require_model(model)
    in_pool = family.pool or _ask_all
    labeller = {"passive": _ask_all, "pool": in_pool, "synthesis": family.synthesis or in_pool}
    points, oracle = halfplanes.in_unit_cube(pool, family.dimension), Oracle(ask)
    allowed = unit_cube(family.dimension) if model == "synthesis" else set(points).__contains__

    def ask_within_model(question: Coordinates) -> bool:
        [point] = rational([question])
        if not allowed(point):
            where = "unit cube" if model == "synthesis" else "pool"
            shown = [float(x) for x in point]
            raise InputError(f"the {model} labeller asked about {shown}: keep it in the {where}")
        return oracle(point)

    labels = labeller[model](points, ask_within_model)
    labels = read_labels(labels, len(points), f"the {model} labeller's output")
    concept = family.fit(points, labels)
    if (_labels_of(concept, points) != labels).any():
        raise AssumptionViolated("no concept of this family gives these answers")
    return concept


def learn_from_net(
    family: Family[Concept],
    model: str,
    draw: Callable[[int], Iterable[Coordinates]],
    ask: Ask[Point],
    error: float,
    risk: float,
) -> Concept:
    """The ε-net reduction: `draw(count)` gives unlabelled points, and enough are labelled."""
    return learn(family, model, draw(net_size(family.vc, error, risk)), ask)


def label_threshold(pool: Sequence[Point], ask: Ask[Point]) -> Bools:
    """Binary search: ⌈log(m + 1)⌉ queries."""
    line = sorted(set(pool))
    positive = set(line[bisect_left(line, True, key=ask) :])
    return np.array([point in positive for point in pool])


def label_interval(pool: Sequence[Point], ask: Ask[Point]) -> Bools:
    """Hunt for one positive point, which made-up points cannot hasten, then bisect to each end."""
    inside = next(filter(ask, pool), None)
    if inside is None:
        return np.zeros(len(pool), dtype=bool)
    line = sorted(set(pool))
    at = line.index(inside)
    start = bisect_left(line, True, hi=at, key=ask)
    stop = bisect_left(line, True, lo=at + 1, key=lambda point: not ask(point))
    return np.array([line[start] <= point <= line[stop - 1] for point in pool])


def interval(low: float | Fraction, high: float | Fraction) -> Polyhedron:
    return halfspace([1], low) & halfspace([-1], -high)


def _ask_all(pool: Sequence[Point], ask: Ask[Point]) -> Bools:
    return np.array([ask(point) for point in pool])


def _labels_of(concept: object, pool: Sequence[Point]) -> Bools:
    if isinstance(concept, Polyhedron):
        return concept.holds(lift_all(pool))  # one product, in place of a call for each point
    if not callable(concept):
        raise InputError(f"fit must return a yes/no function of a point, not {concept!r:.80}")
    return read_labels([concept(point) for point in pool], what="the fitted concept's answers")


def _fit_threshold(pool: Sequence[Point], labels: Bools) -> Polyhedron:
    return halfspace([1], min((x for (x,) in compress(pool, labels)), default=2))


def _fit_interval(pool: Sequence[Point], labels: Bools) -> Polyhedron:
    # The class has no empty interval, so a single point off the pool stands in for it.
    off_pool = min((x for (x,) in pool if x), default=Fraction(1)) / 2
    inside = [x for (x,) in compress(pool, labels)] or [off_pool]
    return interval(min(inside), max(inside))


THRESHOLDS: Final = Family(1, 1, _fit_threshold, label_threshold)
INTERVALS: Final = Family(1, 2, _fit_interval, label_interval)
HALFPLANES: Final = Family(
    2, 3, halfplanes.fit_halfspace, halfplanes.disagreement_learner, halfplanes.centerpoint_learner
)
