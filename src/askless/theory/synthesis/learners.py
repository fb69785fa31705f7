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
from typing import Final

import numpy as np

from askless.errors import AssumptionViolated, InputError
from askless.points import Bools
from askless.theory.exact import Coordinates, Point, Polyhedron, halfspace, lift_all
from askless.theory.oracle import Ask, Oracle
from askless.theory.sizes import net_size
from askless.theory.synthesis import halfplanes

Labeller = Callable[[Sequence[Point], Ask[Point]], Bools]
MODELS: Final = ("passive", "pool", "synthesis")


@dataclass(frozen=True)
class Family:
    """A class on the unit cube, with its labeller for each active model."""

    dimension: int
    vc: int
    fit: Callable[[Sequence[Point], Bools], Polyhedron]
    pool: Labeller
    synthesis: Labeller


def learn(family: Family, model: str, pool: Iterable[Coordinates], ask: Ask[Point]) -> Polyhedron:
    """A concept of the family that is right on the whole pool."""
    if model not in MODELS:
        raise InputError(f"model must be one of {', '.join(MODELS)}, not {model!r}")
    labeller = _ask_all if model == "passive" else getattr(family, model)
    points = halfplanes.in_unit_cube(pool, family.dimension)
    labels = labeller(points, Oracle(ask))
    concept = family.fit(points, labels)
    if (concept.holds(lift_all(points)) != labels).any():
        raise AssumptionViolated("no concept of this family gives these answers")
    return concept


def learn_from_net(
    family: Family,
    model: str,
    draw: Callable[[int], Iterable[Coordinates]],
    ask: Ask[Point],
    error: float,
    risk: float,
) -> Polyhedron:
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


def _fit_threshold(pool: Sequence[Point], labels: Bools) -> Polyhedron:
    return halfspace([1], min((x for (x,) in compress(pool, labels)), default=2))


def _fit_interval(pool: Sequence[Point], labels: Bools) -> Polyhedron:
    # The class has no empty interval, so a single point off the pool stands in for it.
    off_pool = min((x for (x,) in pool if x), default=Fraction(1)) / 2
    inside = [x for (x,) in compress(pool, labels)] or [off_pool]
    return interval(min(inside), max(inside))


THRESHOLDS: Final = Family(1, 1, _fit_threshold, label_threshold, label_threshold)
INTERVALS: Final = Family(1, 2, _fit_interval, label_interval, label_interval)
HALFPLANES: Final = Family(
    2, 3, halfplanes.fit_halfspace, halfplanes.disagreement_learner, halfplanes.centerpoint_learner
)
