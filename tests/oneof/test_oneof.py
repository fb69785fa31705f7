"""OneOf through the public jobs, against the true row and plain NumPy."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import askless
from askless import InputError, OneOf, theory
from askless.assumptions import registry
from askless.assumptions.oneof import Ask, leaves, render_tree
from askless.assumptions.protocol import NO, UNKNOWN, YES
from askless.finite.bitsets import Concepts
from askless.space import space_of
from tests.certified import confirmed

FAULTS = {"fault": ["fuse", "pump", "seal", "belt"], "hum": [0, 1, 1, 1], "leak": [0, 1, 1, 0]}


def random_table(seed, most=40):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, most, size=2)
    return rng.random(shape) < rng.choice([0.1, 0.3, 0.5, 0.9]), rng


def column(tests):
    return np.array(tests, dtype=float).reshape(-1, 1)


def label(matrix, truth, pool=None, **options):
    """The labels, and the tests that were asked."""
    asked = []

    def oracle(point):
        asked.append(int(point[0]))
        return truth[asked[-1]]

    rows = column(range(len(truth)) if pool is None else pool)
    return askless.label(rows, oracle, assume=OneOf(matrix), **{"audit": 0, **options}), asked


def closure_of(matrix, tests, answers):
    assume = OneOf(matrix)
    closure = assume.closure(space_of(column([0]), ["test"], bounds=assume.default_bounds()))
    closure.record(column(tests), np.array(answers, dtype=bool))
    return closure


def fitting(matrix, tests, answers):
    return matrix[(matrix[:, tests] == answers).all(axis=1)]


@pytest.mark.parametrize("seed", range(40))
def test_the_closure_is_exactly_what_all_survivors_say(seed):
    matrix, rng = random_table(seed)
    every = np.arange(matrix.shape[1])
    tests = rng.permutation(every)[: rng.integers(1, 7)]
    answers = matrix[0, tests]
    closure, alive = closure_of(matrix, tests, answers), fitting(matrix, tests, answers)
    verdicts = closure.infer(column(every))
    assert (verdicts == alive.all(axis=0) * YES + ~alive.any(axis=0) * NO).all()
    assert closure.conflict() is None
    assert np.array_equal(matrix[list(OneOf(matrix).survivors(tests, answers))], alive)
    forced = np.flatnonzero(verdicts)
    assert confirmed(OneOf(matrix), closure, column(forced), verdicts[forced]).all()
    for claim in (YES, NO):
        others = np.flatnonzero(verdicts != claim)
        assert not confirmed(
            OneOf(matrix), closure, column(others), np.full(len(others), claim)
        ).any()
    assert set(OneOf(matrix).guide(closure.view()).probes(rng).ravel()) == set(forced) - set(tests)
    assert sorted(closure.supports()) == list(np.flatnonzero(answers))
    for test in np.setdiff1d(forced, tests):
        proof = closure.explain(np.array([float(test)]), verdicts[test]).positions
        for cited in [proof, *(np.delete(proof, spare) for spare in range(len(proof)))]:
            agree = fitting(matrix, tests[cited], answers[cited])[:, test] == matrix[0, test]
            assert agree.all() == (len(cited) == len(proof))


@pytest.mark.parametrize("seed", range(20))
def test_a_conflict_cites_answers_that_no_candidate_gives(seed):
    matrix, rng = random_table(seed)
    tests, answers = np.arange(matrix.shape[1]), rng.random(matrix.shape[1]) < 0.5
    proof = closure_of(matrix, tests, answers).conflict()
    assert (proof is None) == bool(len(fitting(matrix, tests, answers)))
    if proof is not None:
        assert not len(fitting(matrix, tests[proof.positions], answers[proof.positions]))


@pytest.mark.parametrize("seed", range(30))
def test_labels_and_regions_are_the_true_row(seed):
    matrix, rng = random_table(seed)
    truth = matrix[rng.integers(len(matrix))]
    pool = rng.integers(len(truth), size=rng.integers(1, 30))
    labels, asked = label(matrix, truth, pool, synthesize=bool(seed % 2), audit=seed % 3)
    assert (labels.yes == truth[pool]).all() and (labels.no == ~truth[pool]).all()
    assert seed % 2 or set(asked) <= set(pool)
    examples = column(np.flatnonzero(truth)[:3]) if truth.any() and seed % 3 else None
    region = askless.learn_region(examples, lambda x: truth[int(x[0])], assume=OneOf(matrix))
    inside = region.contains(column(range(len(truth))))
    assert not (inside & ~truth).any()
    assert (inside == truth).all() or region.calls == 0 == matrix.std(axis=0).max()
    assert not region.contains(column([0.5, -1, len(truth)])).any()


def test_tests_outside_the_pool_are_used():
    bits = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)
    matrix = np.hstack([np.eye(256, dtype=bool), bits])
    assert label(matrix, matrix[200], range(256))[0].calls == 8
    assert label(matrix, matrix[200], range(256), synthesize=False)[0].calls > 50
    assert max(label(matrix, matrix[200], range(256), bounds=([0], [259]))[1]) <= 259


def test_only_the_pool_is_identified():
    matrix = np.random.default_rng(0).random((2000, 100)) < 0.5
    assert label(matrix, matrix[5], [3, 4, 3])[0].calls == 2


def test_skipped_tests_are_worked_around():
    matrix = np.random.default_rng(0).random((100, 60)) < 0.5
    first = OneOf(matrix).decision_tree().test
    truth = [askless.SKIP if test == first else answer for test, answer in enumerate(matrix[7])]
    labels, _ = label(matrix, truth)
    assert (labels.yes == matrix[7]).all() and labels.calls <= 9


def test_examples_steer_a_region():
    matrix = np.arange(1000) >= np.arange(1000)[:, None]
    examples = column(np.random.default_rng(0).integers(800, 1000, size=40))
    region = askless.learn_region(examples, lambda x: x[0] >= 800, assume=OneOf(matrix), audit=0)
    assert (region.contains(column(range(1000))) == matrix[800]).all()
    assert region.calls <= 7  # even halving takes 10


def test_the_audit_refutes_a_truth_that_is_not_in_the_table():
    caught = 0
    for seed in range(30):
        matrix = np.random.default_rng(seed).random((60, 200)) < 0.05
        try:
            label(matrix, matrix[0] | matrix[1], audit=30)
        except askless.AssumptionViolated:
            caught += 1
    assert caught >= 24  # the truth is two sparse faults at once


def test_questions_in_flight_are_not_wasted():
    matrix = np.random.default_rng(0).random((4000, 300)) < 0.5
    study = askless.Study.for_labels(column(range(300)), assume=OneOf(matrix), audit=0)
    rounds = 0
    while questions := study.ask(8):
        rounds += 1
        for question in questions:
            study.tell(question.id, matrix[9, int(question.point[0])])
    assert (study.result().yes == matrix[9]).all()
    assert rounds <= 3 and study.result().calls <= 1.4 * 12


@pytest.mark.parametrize("seed", range(15))
def test_the_tree_is_what_labelling_does(seed):
    matrix, _ = random_table(seed, most=25)
    tree = OneOf(matrix).decision_tree()
    assert sorted(row for leaf in leaves(tree) for row in leaf.candidates) == [*range(len(matrix))]
    for truth in matrix[:5]:
        node, path = tree, []
        while isinstance(node, Ask):
            path.append(node.test)
            node = node.yes if truth[node.test] else node.no
        assert node.candidates == tuple(np.flatnonzero((matrix == truth).all(axis=1)))
        assert not path or label(matrix, truth)[1] == path


def test_trees_of_small_tables_are_near_optimal():
    excess = []
    for seed in range(60):
        matrix, _ = random_table(seed, most=30)
        excess.append(
            OneOf(matrix).decision_tree().depth - theory.identification_complexity(matrix).value
        )
    assert min(excess) == 0 and max(excess) <= 1 and sum(excess) <= 2


@pytest.mark.parametrize(
    "table",
    [pl.DataFrame(FAULTS), pd.DataFrame(FAULTS), pd.DataFrame(FAULTS).set_index("fault") == 1],
)
def test_frames_name_candidates_and_tests(table):
    assume = registry.from_json(json.loads(json.dumps(OneOf(table).to_json())))
    assert render_tree(assume.decision_tree(), assume.candidates, assume.tests).splitlines() == [
        "hum?",
        "|- yes: leak?",
        "|  |- yes: pump or seal (no test tells them apart)",
        "|  `- no: belt",
        "`- no: fuse",
    ]


def test_later_changes_to_the_array_do_not_reach_the_assumption():
    matrix = np.eye(2, dtype=bool)
    assume = OneOf(matrix)
    matrix[:] = True
    assert assume.survivors([0], [True]) == (0,)


def test_a_point_that_is_no_test_is_unknown():
    closure = closure_of(np.ones((1, 3)), [0], [True])
    assert closure.infer(column([0.5, 1])).tolist() == [UNKNOWN, YES]
    assert confirmed(
        OneOf(np.ones((1, 3))), closure, column([0.5, 1]), np.array([YES, YES])
    ).tolist() == [False, True]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([0, 1], {}, "shape is"),
        ([[0, 1], [1]], {}, "differ in length"),
        ([[0, np.nan]], {}, "'nan' for test '1'"),
        (pl.DataFrame({**FAULTS, "hum": [0, None, 1, 1]}), {}, "'pump' has 'nan' for test 'hum'"),
        (pd.DataFrame({**FAULTS, "hum": [0, "?", 1, 1]}), {}, r"'pump' has '\?' for test 'hum'"),
        (pd.DataFrame({"fault": ["fuse"]}), {}, "at least one"),
        ([[0, 1]], {"tests": ["a"]}, "1 names were given for 2 tests"),
        ([[0, 1]], {"tests": ["a", "a"]}, "2 tests are named 'a'"),
    ],
)
def test_bad_tables(table, options, message):
    with pytest.raises(InputError, match=message):
        OneOf(table, **options)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([[0, 1]], {"bounds": (0, 1)}, "one column"),
        ([[0], [0.5]], {}, "whole numbers"),
        ([[0], [0.5]], {"steps": 1}, "0.5 in the rows"),
        ([[0], [3]], {}, "outside the bounds"),
        ([[0], [1]], {"bounds": (0, 9)}, "9 in the rows or the bounds"),
    ],
)
def test_rows_that_are_no_tests_are_refused_before_any_call(rows, options, message):
    with pytest.raises(InputError, match=message):
        askless.label(np.array(rows), pytest.fail, assume=OneOf(np.eye(3)), **options)


def test_a_run_resumes_and_a_region_is_saved(tmp_path):
    matrix = np.random.default_rng(0).random((300, 60)) < 0.15
    options = {"journal": tmp_path / "run.journal", "oracle_id": "row 7"}
    first, second = (
        label(matrix, matrix[7], budget=4, **options),
        label(matrix, matrix[7], **options),
    )
    asked = list(dict.fromkeys(first[1] + second[1]))  # a resumed run checks an old answer again
    assert len(first[1]) == 4 and asked == label(matrix, matrix[7])[1]
    region = askless.learn_region(None, lambda x: matrix[7, int(x[0])], assume=OneOf(matrix))
    region.save(tmp_path / "region.json")
    assert (
        askless.load_region(tmp_path / "region.json").contains(column(range(60))) == matrix[7]
    ).all()


def test_a_closure_that_drops_the_true_candidate_gets_no_label_past_the_checker(monkeypatch):
    matrix = np.array([[1, 0, 1, 0], [1, 1, 0, 0]], dtype=bool)
    monkeypatch.setattr(Concepts, "fitting", lambda self, tests, answers: 1)
    closure = closure_of(matrix, [0], [True])
    verdicts = closure.infer(column(range(4)))
    assert verdicts.all()
    found = confirmed(OneOf(matrix), closure, column(range(4)), verdicts)
    assert found.tolist() == [True, False, False, True]
