"""The randomized measures, against games in which every deterministic strategy is listed."""

from itertools import count, product

import numpy as np
import pytest
from scipy.optimize import linprog

from askless import InputError, theory
from askless.theory import classes


def strategies(concepts, alive, columns, depth, endings):
    """For each tree of this depth, and each way to end its branches, the targets that succeed."""
    if not depth or not alive.any():
        return {tuple(alive & won) for won in endings(alive)}
    found = set()
    for column in columns:
        sides = alive & concepts[:, column], alive & ~concepts[:, column]
        below = [strategies(concepts, side, columns, depth - 1, endings) for side in sides]
        found |= {tuple(np.logical_or(*pair)) for pair in product(*below)}
    return found


def fewest(concepts, columns, endings, enough):
    """Mixes the strategies directly, where the code under test looks for a prior."""
    for depth in count():
        wins = np.array([*strategies(concepts, concepts[:, 0] | True, columns, depth, endings)])
        rows, targets = wins.shape
        limits = np.r_[np.c_[np.ones(targets), -1.0 * wins.T], [np.r_[0, np.ones(rows)]]]
        if enough(-linprog(np.r_[-1, np.zeros(rows)], limits, np.r_[np.zeros(targets), 1]).fun):
            return depth


@pytest.mark.parametrize("seed", range(12))
def test_both_measures_agree_with_the_listed_game(seed):
    rng = np.random.default_rng(seed)
    concepts, pool = rng.random((6, 5)) < 0.35, [0, 1, 2, 3]
    weights = np.r_[rng.integers(1, 4, 4), 0]
    near = (concepts[:, None] != concepts) @ weights * 4 < weights.sum()

    def identified(alive):
        return [len(np.unique(concepts[alive][:, pool], axis=0)) <= 1]

    for risk in 0.25, 0.5, 0.7:
        found = theory.randomized_identification_complexity(concepts, pool, risk=risk)
        assert found.value == fewest(concepts, range(5), identified, (1 - risk + 1e-6).__lt__)
        for model, columns in ("pool", pool), ("synthesis", range(5)):
            found = theory.sample_complexity(concepts, 0.25, risk, model=model, weights=weights)
            assert found.value == fewest(
                concepts, columns, lambda _: near, (1 - risk - 1e-6).__lt__
            )


@pytest.mark.parametrize("risk", [0.5, 0.32, 0.1, 0.001])
def test_a_passive_learner_must_meet_the_one_point_that_tells_two_concepts_apart(risk):
    found = theory.sample_complexity([[0, 0], [1, 0]], 0.2, risk, model="passive", weights=[1, 4])
    assert found.value == next(n for n in count() if 0.8**n / 2 <= risk + 1e-12)


def test_the_witness_defeats_every_shorter_strategy():
    concepts = classes.disjoint_union(classes.singletons(3), np.ones((1, 1)))
    concepts[3, :3] = True
    found = theory.sample_complexity(concepts, 0.1, 0.2)
    trees = strategies(
        concepts, np.ones(4, bool), range(4), found.lower - 1, lambda _: np.eye(4) > 0
    )
    assert sum(found.witness) == pytest.approx(1)
    assert max(np.dot(tree, found.witness) for tree in trees) < 0.8


def test_a_time_limit_leaves_bounds():
    found = theory.randomized_identification_complexity(np.eye(40), risk=0.1, time_limit=0.05)
    assert found.lower < 37 < found.upper


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"risk": 1}, "risk must lie"),
        ({"error": 1e-9}, "rounding"),
        ({"model": "active"}, "passive, pool"),
        ({"weights": [1, -1]}, "none negative"),
        ({"C": np.ones((5001, 2))}, "too many"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        theory.sample_complexity(**{"C": np.eye(2), "error": 0.1, "risk": 0.1, **options})
