"""Ceilings on calls and floors on coverage, through the public API, against the real rules."""

from itertools import product

import numpy as np
import pytest

import askless
from askless import Convex, Monotone

QUIET = {"audit": 0, "journal": False}
NORMALS = np.array([[1.0, 1, 0, 0.5], [0, 1, 1, 0], [1, 0, 0.3, 1]])


def polytope(points):
    return (points @ NORMALS.T < 1.5).all(axis=-1)


def ball(points):
    return (points**2).sum(axis=-1) < 4


def learn(rule, examples, budget, assume="convex", **options):
    return askless.learn_region(examples, rule, assume=assume, budget=budget, **QUIET, **options)


@pytest.mark.parametrize(
    ("rule", "assume", "least"),
    [
        (polytope, Convex(), 0.96),
        (polytope, Convex() & Monotone([-1, -1, -1, -1]), 0.97),
        (polytope, Convex() & Monotone([-1, 0, 0, 0]), 0.96),
        (ball, Convex(), 0.82),
    ],
)
def test_a_region_grows_far_past_its_examples_and_holds_no_bad_point(rule, assume, least):
    points = np.random.default_rng(0).standard_normal((3000, 4))
    good = points[rule(points)]
    region = learn(rule, good[:200], 200, assume, bounds=(-5, 5))
    assert learn(rule, good[:200], 0, bounds=(-5, 5)).contains(good[200:]).mean() < 0.72
    assert region.contains(good[200:]).mean() >= least
    anywhere = np.vstack([points, np.random.default_rng(1).uniform(-5, 5, (3000, 4))])
    assert rule(anywhere[region.contains(anywhere)]).all()
    assert not rule(anywhere[region.excludes(anywhere)]).any()


def test_a_region_grows_from_one_example():
    region = learn(ball, np.array([[0.51, -1.23]]), 80, bounds=(-4, 4))
    points = np.random.default_rng(0).uniform(-2, 2, (1000, 2))
    assert region.contains(points[ball(points)]).mean() > 0.9


def test_rounding_onto_whole_numbers_does_not_stall_a_region():
    grid = np.array(list(product(range(2), range(4), range(8), range(8))), dtype=float)
    good = grid[grid @ [3, 2, 1, 1] < 13.5]
    examples = np.random.default_rng(0).permutation(good)[:25]
    region = learn(lambda x: x @ [3, 2, 1, 1] < 13.5, examples, 200, bounds=(0, [1, 3, 7, 7]))
    assert region.contains(good).mean() > 0.95
    assert region.contains(grid).sum() <= len(good)


def test_shares_stay_on_their_simplex():
    shares = np.random.default_rng(0).dirichlet(np.full(4, 2.0), 1500)
    good = shares[shares[:, 0] + 2 * shares[:, 3] < 1]

    def oracle(point):
        assert point.sum() == pytest.approx(1)
        return point[0] + 2 * point[3] < 1

    assert learn(oracle, good[:100], 80, bounds=(0, 1)).contains(good[100:]).mean() > 0.95


@pytest.mark.parametrize(
    ("rule", "width", "options", "most"),
    [
        (polytope, 4, {}, 220),
        (polytope, 4, {"synthesize": False}, 400),
        (ball, 2, {}, 140),
        (ball, 1, {}, 40),
    ],
)
def test_labelling_stays_under_its_ceiling(rule, width, options, most):
    rows = np.random.default_rng(0).standard_normal((2000, width))
    labels = askless.label(rows, rule, assume="convex", **QUIET, **options)
    assert (labels.yes == rule(rows)).all()
    assert (labels.no != rule(rows)).all()
    assert labels.calls <= most


@pytest.mark.parametrize("seed", range(3))
def test_the_audit_finds_a_shallow_dent(seed):
    def dented(points):
        return (points[..., 0] + 1.4 * points[..., 1] < 1) | (points.sum(axis=-1) < 0.7)

    points = np.random.default_rng(seed).standard_normal((500, 3))
    with pytest.raises(askless.AssumptionViolated):
        askless.learn_region(
            points[dented(points)], dented, assume="convex", budget=100, journal=False
        )
