"""Calls and errors of the learners, for the figures and for the checks that go with them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

import numpy as np

from askless.assumptions.protocol import YES
from askless.errors import AssumptionViolated
from askless.points import Bools, Floats
from askless.theory import labeller, synthesis, valiant
from askless.theory.exact import Point, Polyhedron, halfspace, lift_all, rational
from askless.theory.oracle import Ask, Oracle
from askless.theory.reproduce.cases import Rng, arc, on_curve, on_line, random_halfplane

Curves = dict[str, Floats]  # by learner, rows of (x, y)

_LABELLERS: dict[str, Callable[[list[Point], Ask[Point]], Bools]] = {
    "pool": synthesis.disagreement_learner,
    "synthesis": synthesis.centerpoint_learner,
    "askless": partial(labeller.locate_points, bounds=(0, 1)),
}
_TARGETS = 8


def calls_on_curve(rng: Rng, size: int, learners: Sequence[str]) -> dict[str, float]:
    """Mean calls to label points of a convex curve, when only one of them is positive."""
    positions = (rng.permutation(size) + rng.uniform(0.25, 0.75, size)) / size
    # The positives are spread evenly over the order in which a pool learner meets them.
    chosen = positions[(2 * np.arange(_TARGETS) + 1) * size // (2 * _TARGETS)]
    targets = [arc(x - 0.25 / size, x + 0.25 / size) for x in chosen]
    return _mean_calls(on_curve(positions), targets, learners)


def calls_in_square(rng: Rng, size: int, learners: Sequence[str]) -> dict[str, float]:
    """Mean calls to label uniform points of the square, for random halfplanes."""
    targets = [random_halfplane(rng) for _ in range(_TARGETS)]
    return _mean_calls(rng.random((size, 2)), targets, learners)


def worst_errors(rng: Rng, family: synthesis.Family[Polyhedron], sizes: Iterable[int]) -> Curves:
    """Calls and error by pool size, on a line or a convex curve with uniform positions.

    The papers' rates are worst cases, so each is the largest mean over targets of four masses.
    """
    place, concept = (on_curve, arc) if family.dimension == 2 else (on_line, synthesis.interval)
    fresh = lift_all(rational(place((np.arange(8192) + 0.5) / 8192)))
    curves: dict[str, list[Floats]] = {model: [] for model in synthesis.MODELS}
    for size in sizes:
        results = np.zeros((len(curves), 4, 6, 2))
        for which, mass in enumerate([1 / 3, 3 / size, 1 / size, 0.3 / size]):
            for trial, start in enumerate(rng.uniform(0, 1 - mass, 6)):
                pool, target = place(rng.random(size)), concept(start, start + mass)
                truth = target.holds(fresh)
                for row, model in enumerate(curves):
                    output = synthesis.learn(family, model, pool, oracle := Oracle[Point](target))
                    results[row, which, trial] = oracle.calls, (output.holds(fresh) != truth).mean()
        for model, worst in zip(curves, results.mean(axis=2).max(axis=1), strict=True):
            curves[model].append(worst)
    return {model: np.array(points) for model, points in curves.items()}


def safe_regions(rng: Rng, size: int, budget: int) -> Curves:
    """Calls and missed mass from `size` examples of a halfplane, averaged over targets."""
    results: dict[str, list[object]] = {"triangle": [], "hull-simplex": [], "askless": []}
    for _ in range(_TARGETS):
        normal, points = rng.normal(size=2), rng.normal(size=(8000, 2))
        good, target = points[points @ normal > 0], halfspace(normal, 0)
        examples, fresh = good[:size], good[size:]
        for name, learner in (
            ("triangle", valiant.triangle_learner),
            ("hull-simplex", valiant.hull_simplex_learner),
        ):
            output = learner(examples, oracle := Oracle[Point](target))
            results[name].append([(oracle.calls, 1 - output.contains(fresh).mean())])
        closures = islice(labeller.grow_region(examples, target, (-8, 8)), budget + 1)
        missed = [(closure.infer(fresh, only=YES) != YES).mean() for closure in closures]
        results["askless"].append(
            list(enumerate(np.pad(missed, (0, budget + 1 - len(missed)), "edge")))
        )
    return {name: np.array(runs).mean(axis=0) for name, runs in results.items()}


def _mean_calls(pool: Floats, targets: list[Polyhedron], names: Sequence[str]) -> dict[str, float]:
    points, calls = rational(pool), dict.fromkeys(names, 0.0)
    lifted = lift_all(points)
    for target in targets:
        for name in names:
            labels = _LABELLERS[name](points, oracle := Oracle[Point](target))
            if (labels != target.holds(lifted)).any():
                raise AssumptionViolated(f"the {name} learner mislabelled a point")
            calls[name] += oracle.calls / len(targets)
    return calls
