"""Regions, and the boxes and inequalities taken from them."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

import askless
from askless.assumptions.protocol import YES


def learned(width, budget, seed=0):
    rng = np.random.default_rng(seed)
    weights, points = rng.normal(size=width), rng.normal(size=(8000 + 80_000 // width**2, width))
    good = points[points @ weights >= 0.2]
    region = askless.learn_region(
        good[:1000],
        lambda x: x @ weights >= 0.2,
        assume="halfspace",
        bounds=(-6, 6),
        budget=budget,
        audit=0,
        journal=False,
    )
    return region, weights, good[1000:]


def vertices(rows, ends, aims):
    found = [linprog(aim, rows, ends, bounds=(None, None)) for aim in aims]
    assert all(result.status == 0 for result in found)
    return np.array([result.x for result in found])


@pytest.mark.parametrize("width", [10, 30])
def test_thirteen_calls_a_column_cover_nearly_all(width):
    region, weights, fresh = learned(width, 13 * width)
    assert region.contains(fresh).mean() >= 0.99
    anywhere = np.random.default_rng(1).uniform(-6, 6, (3000, width))
    anywhere[:1500] -= np.outer(anywhere[:1500] @ weights - 0.1999, weights / (weights @ weights))
    assert not region.contains(anywhere[anywhere @ weights < 0.2]).any()


@pytest.mark.parametrize(
    ("width", "budget", "max_rows", "least"),
    [
        (1, 13, 3, 0.99),
        (2, 0, 50, 0.95),
        (12, 0, 50, 0),
        (3, 40, 5, 0.8),
        (7, 90, 9, 0.1),
        (30, 390, 50, 0.9),
    ],
)
def test_inequalities_imply_the_bounds_and_a_forced_yes(width, budget, max_rows, least):
    region, weights, fresh = learned(width, budget)
    rows, ends = region.inequalities(max_rows=max_rows)
    assert len(rows) <= max_rows
    assert (fresh @ rows.T <= ends).all(axis=1).mean() >= least
    aims = [
        weights,
        *np.eye(width),
        *-np.eye(width),
        *np.random.default_rng(0).normal(size=(20, width)),
    ]
    corners = vertices(rows, ends, aims)
    assert np.abs(corners).max() <= 6 + 1e-9
    assert (corners @ weights >= 0.2).all()
    assert region.contains(corners.clip(-6, 6)).all()


def test_too_few_rows_are_refused():
    with pytest.raises(askless.InputError, match="takes 5 inequalities"):
        learned(3, 10)[0].inequalities(max_rows=4)


def test_inequalities_keep_to_the_flat(closure_of):
    rng = np.random.default_rng(0)
    points = np.column_stack([rng.dirichlet(np.ones(3), 300), np.full(300, 7)])
    yes = points[:, 0] >= points[:, 1]
    closure = closure_of(points, points, yes)
    (found,) = askless.Halfspace().inequalities(closure, 20, points[yes])
    rows, ends = found.A, found.b
    assert (points[yes] @ rows.T <= ends + 1e-12).all(axis=1).mean() > 0.6
    corners = vertices(rows, ends, rng.normal(size=(20, 4)))
    assert corners[:, :3].sum(axis=1) == pytest.approx(1) and (corners[:, 3] == 7).all()
    assert (corners[:, 0] > corners[:, 1]).all() and (corners >= -1e-9).all()


@pytest.mark.parametrize(("width", "used"), [(4, 4), (12, 12), (13, 1)])
def test_a_box_is_forced_when_its_corners_are(closure_of, width, used):
    rng = np.random.default_rng(0)
    weights = rng.uniform(1, 2, width) * (np.arange(width) < used) / used
    points = rng.uniform(-3, 3, (30 * width, width))
    points[width:] -= np.outer(
        points[width:] @ weights + rng.normal(1, 0.01, 29 * width), weights
    ) / (weights @ weights)
    closure = closure_of(points, points, points @ weights >= -1)
    signs = np.array(list(itertools.product((-1, 1), repeat=width)))
    claims = []
    for reach in np.array([0.5, 0.9, 0.98, 0.999, 1.01]) / weights.sum():
        claims.append(
            askless.Halfspace().forces_box(closure, np.full(width, -reach), np.full(width, reach))
        )
        assert not claims[-1] or (closure.infer(signs * reach) == YES).all()
    assert claims[:2] == [True, True] and not claims[-1]


@pytest.mark.parametrize("seed", range(4))
def test_the_audit_refutes_a_convex_boundary(seed):
    points = np.random.default_rng(seed).normal(size=(1000, 2))
    good = points[points[:, 0] >= 0.1 * points[:, 1] ** 2]
    with pytest.raises(askless.AssumptionViolated):
        askless.learn_region(
            good, lambda x: x[0] >= 0.1 * x[1] ** 2, assume="halfspace", bounds=(-6, 6)
        )
