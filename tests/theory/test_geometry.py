"""The exact geometry and the learners on it, against Qhull, brute force and degenerate input."""

from fractions import Fraction
from itertools import groupby, product
from math import ceil, log

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from askless.errors import AssumptionViolated, InputError, OracleFailed
from askless.theory import synthesis, valiant
from askless.theory.exact import Cone, Polyhedron, halfspace, lift, rational, unit_cube
from askless.theory.oracle import Oracle


def grid_points(rng, count, dimension, side):
    """Many repeats, and many points on one line or plane."""
    return [
        [Fraction(int(x), side) for x in p] for p in rng.integers(0, side + 1, (count, dimension))
    ]


def touching(rng, sample):
    normal = rng.integers(-2, 3, len(sample[0])).tolist()
    return halfspace(normal, min(np.array(sample, dtype=object) @ normal))


@pytest.mark.parametrize("dimension", [2, 3, 4])
def test_facets_and_vertices_agree_with_qhull(dimension):
    rng = np.random.default_rng(dimension)
    for points in rng.normal(size=(25, dimension)), rng.integers(0, 4, (40, dimension)):
        expected = ConvexHull(points)
        facets = Cone(dimension + 1, map(lift, rational(points))).rays
        assert len(facets) == len(np.unique(expected.equations.round(9) + 0.0, axis=0))
        assert set(Polyhedron(tuple(facets)).vertices) == set(rational(points[expected.vertices]))


def test_membership_is_exact():
    assert halfspace([1, 1], Fraction(3, 10))([Fraction(1, 10), Fraction(2, 10)])
    assert not halfspace([-1], -0.5)([np.nextafter(0.5, 1)])
    assert halfspace([2**62], 2**124)(np.array([2**62]))


@pytest.mark.parametrize("seed", range(40))
def test_hull_simplex_learner_on_degenerate_samples(seed):
    rng = np.random.default_rng(seed)
    sample = grid_points(rng, rng.integers(1, 9), rng.integers(1, 5), 2)
    target = touching(rng, sample)
    simplex = valiant.hull_simplex_learner(sample, target)
    offsets = np.array(sample, dtype=float) - np.array(sample[0], dtype=float)
    assert len(simplex.vertices) == np.linalg.matrix_rank(offsets) + 1
    assert simplex.contains(sample).all()
    assert target.contains(simplex.vertices).all()


def test_a_flat_sample_gives_a_flat_simplex():
    square = [(0, 0, 5), (1, 0, 5), (0, 1, 5), (1, 1, 5)]
    simplex = valiant.hull_simplex_learner(square, lambda point: True)
    assert simplex.contains([(0.5, 0.5, 5), (0.5, 0.5, 5.001)]).tolist() == [True, False]


def test_one_example_needs_no_query():
    oracle = Oracle(lambda point: True)
    point = valiant.triangle_learner([(1, 2), (1, 2)], oracle)
    assert (point.vertices, oracle.calls) == ([(1, 2)], 0)


def test_the_output_is_safe_even_if_point_location_lies(monkeypatch):
    monkeypatch.setattr(valiant.simplices, "locate_points", lambda points, _: [True] * len(points))
    rng = np.random.default_rng(0)
    sample = rational(rng.normal(size=(20, 3)))
    target = touching(rng, sample)
    assert target.contains(valiant.hull_simplex_learner(sample, target).vertices).all()


def test_more_halfspaces_than_candidates():
    target = synthesis.interval(0, 3)
    assert sorted(valiant.intersection_learner([[1], [2]], target, 5).vertices) == [(1,), (2,)]


def test_a_target_outside_the_class_is_reported():
    square = list(product((0, 1), repeat=2))
    with pytest.raises(AssumptionViolated):
        valiant.triangle_learner(square, unit_cube(2))


@pytest.mark.parametrize(
    "learn",
    [
        lambda rng, ask: valiant.hull_simplex_learner(rng.normal(size=(200, 9)), ask),
        lambda rng, ask: valiant.hull_simplex_learner(rng.normal(size=(40, 5)), ask),
        lambda rng, ask: valiant.hull_simplex_learner(rng.normal(size=(40, 50)), ask),
        lambda rng, ask: valiant.intersection_learner(rng.normal(size=(30, 3)), ask, 4),
    ],
)
def test_exponential_learners_refuse_before_any_call(learn):
    with pytest.raises(InputError, match="learn_region"):
        learn(np.random.default_rng(0), pytest.fail)


@pytest.mark.parametrize("sample", [[], [[]], [1, 2], [[1, 2], [3]], [[np.nan, 0]], [["a", 0]]])
def test_bad_samples_are_refused(sample):
    with pytest.raises(InputError, match="points"):
        valiant.hull_simplex_learner(sample, pytest.fail)


def test_an_oracle_that_returns_nothing_gives_no_label():
    with pytest.raises(OracleFailed, match="None"):
        synthesis.centerpoint_learner([(0.5, 0.5)], lambda point: None)


@pytest.mark.parametrize("seed", range(60))
def test_quadrants_and_the_learner_on_degenerate_pools(seed):
    rng = np.random.default_rng(seed)
    pool = rational(grid_points(rng, rng.integers(1, 60), 2, int(rng.integers(1, 6))))
    if seed % 3 == 0:
        pool = [(x if seed % 2 else Fraction(1), x) for x, _ in pool]
    centre, parts = synthesis.quadrants(pool)
    assert all(part(centre) and 4 * part.contains(pool).sum() >= len(pool) for part in parts)
    target = touching(rng, pool[:2])
    for concept in target, lambda point: not target(point):
        oracle = Oracle(concept)
        assert synthesis.centerpoint_learner(pool, oracle).tolist() == list(map(concept, pool))
        assert unit_cube(2).contains(oracle.transcript).all()
        assert oracle.calls <= 4 + 5 * (1 + ceil(log(len(pool), 4 / 3)))


@pytest.mark.parametrize("model", synthesis.MODELS)
@pytest.mark.parametrize("seed", range(12))
def test_every_model_labels_every_family(model, seed):
    rng = np.random.default_rng(seed)
    low, high = sorted(Fraction(int(x), 8) for x in rng.integers(-1, 10, 2))
    for family, target in (
        (synthesis.THRESHOLDS, halfspace([1], low)),
        (synthesis.INTERVALS, synthesis.interval(low, high)),
        (synthesis.HALFPLANES, halfspace(rng.integers(-2, 3, 2), low)),
    ):
        pool = grid_points(rng, rng.integers(1, 30), family.dimension, 4)
        concept = synthesis.learn(family, model, pool, target)
        assert (concept.contains(pool) == target.contains(pool)).all()


def fit_two_intervals(points, labels):
    ordered = groupby(sorted(zip(points, labels, strict=True)), key=lambda pair: pair[1])
    runs = [[x for (x,), _ in run] for label, run in ordered if label][:2]
    return lambda point: int(any(run[0] <= point[0] <= run[-1] for run in runs))


@pytest.mark.parametrize("model", synthesis.MODELS)
def test_a_family_need_not_be_convex(model):
    def target(point):
        return 0.1 < point[0] < 0.3 or 0.6 < point[0] < 0.9

    rng, family = np.random.default_rng(0), synthesis.Family(1, 4, fit_two_intervals)
    concept = synthesis.learn_from_net(
        family, model, lambda m: rng.random((m, 1)), target, 0.5, 0.1
    )
    assert [concept([x]) for x in (0, 0.2, 0.5, 0.7, 1)] == [0, 1, 0, 1, 0]
    with pytest.raises(AssumptionViolated):
        synthesis.learn(family, model, np.arange(5)[:, None] / 4, lambda p: p[0] * 4 % 2 == 0)


@pytest.mark.parametrize(
    ("model", "parts", "message"),
    [
        ("passive", {"fit": lambda points, labels: [(0, 1)]}, "fit must return"),
        ("passive", {"fit": lambda points, labels: lambda point: None}, "0s and 1s"),
        ("pool", {"pool": lambda points, ask: [1, 0]}, "each of the 1 points"),
        ("pool", {"pool": lambda points, ask: [ask([0.25])]}, "keep it in the pool"),
        ("synthesis", {"synthesis": lambda points, ask: [ask([2])]}, "keep it in the unit cube"),
    ],
)
def test_a_family_that_breaks_its_contract_is_told_how(model, parts, message):
    family = synthesis.Family(1, 4, **{"fit": fit_two_intervals, **parts})
    with pytest.raises(InputError, match=message):
        synthesis.learn(family, model, [[0.5]], lambda point: True)


def test_learn_refuses_what_it_cannot_do():
    with pytest.raises(InputError, match="passive, pool, synthesis"):
        synthesis.learn(synthesis.INTERVALS, "active", [[0.5]], pytest.fail)
    with pytest.raises(InputError, match=r"point 1 .* outside the unit cube"):
        synthesis.learn(synthesis.INTERVALS, "pool", [[0.5], [2]], pytest.fail)
    with pytest.raises(InputError, match="length 2"):
        synthesis.learn(synthesis.HALFPLANES, "pool", [[0.5]], pytest.fail)
    with pytest.raises(AssumptionViolated):
        synthesis.learn(synthesis.INTERVALS, "passive", [[0], [0.5], [1]], lambda p: p != (0.5,))
