"""The named classes, sample sizes and learners on finite classes, against their definitions."""

from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import comb, exp

import numpy as np
import pytest

from askless.errors import AssumptionViolated, InputError
from askless.theory import bumps, classes, finite, sizes, synthesis, valiant
from askless.theory.oracle import Oracle


def random_class(seed):
    rng = np.random.default_rng(seed)
    return rng, rng.random((rng.integers(1, 12), 6)) < 0.6


def smallest(points, enough):
    parts = (list(part) for size in range(7) for part in combinations(points, size))
    return len(next(filter(enough, parts)))


def test_cube_halfspaces_are_as_many_as_the_threshold_functions():
    assert [len(classes.cube_halfspaces(d)) for d in range(1, 6)] == [4, 14, 104, 1882, 94572]


def test_a_forest_concept_marks_one_tree_and_spells_its_leaf():
    assert classes.forest(2)[6].astype(int).tolist() == [0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0]
    assert (classes.forest(3)[:, classes.forest_leaves(3)] == np.eye(24)).all()


def test_the_matrices_agree_with_the_concepts_that_they_list():
    points = [*map(bumps.marker, bumps.block(3)[:-1]), *(bumps.peak(3, i) for i in (1, 2, 3))]
    expected = [list(map(bumps.Bump(n), points)) for n in bumps.block(3)]
    assert classes.bump_block(3).tolist() == expected
    points = [(x, side) for side in (0, 1) for x in range(5)]
    expected = [list(map(valiant.two_slice_concept(i), points)) for i in range(5)]
    assert classes.two_slice(5).tolist() == expected


@pytest.mark.parametrize(("k", "queries"), [(2, 0), (3, 1), (4, 1), (4, 2)])
def test_the_best_bump_strategy_agrees_with_a_search_of_all_trees(k, queries):
    bump = {n: bumps.bump_of(n)[1] for n in bumps.block(k)}
    tests = [{n for n in bump if n > t} for t in bump]
    tests += [{n for n in bump if bump[n] == i} for i in range(1, k + 1)]

    @cache
    def wins(alive, left):
        if not left:
            return np.bincount([bump[n] for n in alive], minlength=1).max()
        return max(wins(alive & test, left - 1) + wins(alive - test, left - 1) for test in tests)

    assert bumps.best_success(k, queries) == Fraction(
        int(wins(frozenset(bump), queries)), len(bump)
    )


def test_sample_sizes_meet_the_inequalities_that_they_solve():
    size = sizes.scheme_size(64, int.bit_length, 0.1, 0.05)
    assert exp(-0.1 * size) <= 0.05 / sizes.transcript_count(64, 7) < exp(-0.1 * (size - 1))
    for vc, error in product((1, 3, 20), (0.3, 0.01)):
        size = sizes.net_size(vc, error, 0.05)
        labellings = sum(comb(2 * size, i) for i in range(vc + 1))
        assert 2 * labellings < Fraction(0.05) * 2 ** int(error * size / 2)
    assert sizes.simplex_size(2, 0.1, 0.1, halfspaces=2) > sizes.simplex_size(2, 0.1, 0.1)


@pytest.mark.parametrize("seed", range(25))
def test_least_sets_agree_with_brute_force(seed):
    rng, concepts = random_class(seed)
    pool, labels = rng.permutation(6)[:4], rng.random(6) < 0.5

    def left(target, points):
        return concepts[(concepts == target)[:, points].all(axis=1)]

    def teaches(points):
        return len({tuple(row[pool]) for row in left(labels, points)}) <= 1

    lesson = synthesis.teaching_set(concepts, pool, labels)
    assert teaches(lesson)
    assert len(lesson) == smallest(pool, teaches)
    sample = np.flatnonzero(concepts[0])[:3]

    def certifies(points):
        return all(left(t, points)[:, sample].all() for t in concepts if t[sample].all())

    fixed = valiant.least_nonadaptive(concepts, sample)
    assert certifies(fixed)
    assert len(fixed) == smallest(range(6), certifies)


@pytest.mark.parametrize("learner", [synthesis.membership_halving, synthesis.halving_learner])
@pytest.mark.parametrize("pool", [[], [3], [5, 0, 5, 2], range(6), None])
def test_halving_learners_answer_in_the_order_of_the_pool(learner, pool):
    for seed in range(8):
        _, concepts = random_class(seed)
        for target in concepts:
            labels = learner(concepts.astype(int).tolist(), pool, Oracle(target))
            assert labels.tolist() == target[list(range(6) if pool is None else pool)].tolist()


def test_compiled_schemes_stop_on_answers_from_another_class():
    parts = []
    for concepts in classes.intervals(8), classes.two_slice(4):
        learner = valiant.scheme_learner(concepts, valiant.optimal_scheme(concepts), 3)
        parts.append(
            (concepts, valiant.full_scheme(concepts, valiant.weak_scheme(concepts, learner)))
        )
    rng, learner = np.random.default_rng(0), valiant.union_learner(parts, 3)
    for target in np.vstack([concepts for concepts, _ in parts]):
        sample = valiant.examples(target, rng)(3)
        output = learner(lambda _, sample=sample: sample, Oracle(target))
        assert output[sample].all()
        assert (output <= target).all()
    with pytest.raises(AssumptionViolated):
        learner(lambda _: np.array([0, 3, 4]), lambda point: False)


def test_boosting_a_closure_learner():
    target, rng = np.arange(200) >= 50, np.random.default_rng(0)
    weak = valiant.closure_learner(classes.thresholds(200), 20)
    output = valiant.boost(weak, 20, 200, 0.02, 0.1)(valiant.examples(target, rng), Oracle(target))
    assert valiant.succeeds(output, target, 0.02)


def test_random_queries_for_singletons_are_the_fewest():
    for size, risk in product(range(2, 25), ("0.1", "0.25", "0.5")):
        enough = (t for t in range(size) if t == size - 1 or size - t < size * Fraction(risk))
        assert synthesis.randomized_singleton_queries(size, float(risk)) == next(enough)


LINE = classes.thresholds(5)
GAME = valiant.hidden_negative(2)
FORMS = [
    np.ndarray.tolist,
    lambda a: a.astype(int),
    lambda a: a.astype(int).tolist(),
    lambda a: a * 1.0,
]


@pytest.mark.parametrize("form", [np.asarray, *FORMS])
def test_success_reads_rows_of_any_kind(form):
    target, short, unsafe = form(LINE[2]), form(LINE[3]), form(LINE[1])
    assert valiant.missed_mass(short, target) == 1 / 3
    assert valiant.succeeds(short, target, 0.4)
    assert not valiant.succeeds(short, target, 0.3)
    assert not valiant.succeeds(unsafe, target, 0.4)


def taught(learner, form):
    """With examples in a list, and a target of that form."""
    draw = valiant.examples(form(LINE[2]), np.random.default_rng(0))
    return learner(lambda count: draw(count).tolist(), Oracle(form(LINE[2])))


def weak(form):
    return lambda draw, ask: form(np.arange(5) >= min(draw(9)))


CALLS = [
    lambda f: finite.version_space(f(LINE), dict(enumerate(f(LINE[2, :2])))),
    lambda f: valiant.closure(f(LINE), {3: f(LINE[2])[3]}),
    lambda f: valiant.targets_of(f(LINE), (2, 3)),
    lambda f: valiant.minimal_star(f(LINE), [2, 3]),
    lambda f: valiant.least_nonadaptive(f(LINE), [2, 3]),
    lambda f: taught(valiant.closure_learner(f(LINE), 3), f),
    lambda f: taught(valiant.scheme_learner(f(LINE), valiant.optimal_scheme(f(LINE)), 3), f),
    lambda f: taught(valiant.union_learner([(f(LINE), valiant.nonadaptive_scheme(f(LINE)))], 3), f),
    lambda f: taught(valiant.boost(weak(f), 9, 5, 0.4, 0.5), f),
    lambda f: valiant.hidden_negative(0).play(lambda draw, ask: f(np.arange(4) > 0), 40),
    lambda f: synthesis.teaching_set(f(LINE), None, f(LINE[2])),
    lambda f: synthesis.halving_set_from_tree(f(LINE), None),
    lambda f: synthesis.closest_concept(f(LINE), f(~LINE[4]), None),
    lambda f: synthesis.random_learner(f(LINE), None, f(LINE[2]), 5, np.random.default_rng(0)),
    lambda f: synthesis.fit_halfspace(f(LINE[:3]), f(LINE[0, :3])).faces,
    lambda f: Oracle(sum)(f(LINE[4])),
    lambda f: classes.disjoint_union(f(LINE), f(LINE)),
]


@pytest.mark.parametrize("call", CALLS)
def test_lists_integers_and_booleans_give_one_result(call):
    expected = repr(call(np.asarray))
    assert [repr(call(form)) for form in FORMS] == [expected] * len(FORMS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: classes.intervals(0), "at least 1, not 0"),
        (lambda: classes.thresholds(2.5), "whole number"),
        (lambda: classes.parities(40), "smaller"),
        (lambda: classes.cube_halfspaces(6), "1 to 5"),
        (lambda: bumps.best_success(30, 3), "too large"),
        (lambda: sizes.net_size(2, 0, 0.1), "error must lie"),
        (lambda: valiant.hidden_subset(3, 0.5), "between 0 and 0.5"),
        (lambda: valiant.boost(pytest.fail, 5, 5, 2, 0.1), "error must lie"),
        (lambda: valiant.examples([0, 0], None), "positive point"),
        (lambda: valiant.examples([0, 1], None, [1, 2, 3]), "weight"),
        (lambda: valiant.minimal_star(classes.singletons(3), [0, 1]), "no concept contains"),
        (lambda: valiant.minimal_star(LINE, [7]), "7"),
        (lambda: valiant.full_scheme(LINE, lambda *_: None)([1], bool), "certifies none"),
        (lambda: valiant.union_learner([(LINE, None), (LINE.T, None)], 1), "one domain"),
        (lambda: synthesis.teaching_set(LINE, [0], [1, 0]), "each of the 5"),
        (lambda: Oracle(LINE[0])(-1), "0 to 4"),
        (lambda: GAME.play(lambda draw, ask: draw(3)), "budget of 2 examples"),
        (lambda: GAME.play(lambda draw, ask: list(map(ask, range(3)))), "budget of 2 queries"),
        (lambda: GAME.play(lambda draw, ask: [True]), "each of the 16"),
        (lambda: valiant.succeeds([0, 2], [1, 1], 0.1), "0s and 1s"),
        (lambda: valiant.closure(LINE, {-1: True}), "-1 in transcript"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
