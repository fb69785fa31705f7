"""Each measure against the literal definitions, with every witness checked on the matrix."""

import itertools
import json

import numpy as np
import pytest

from askless import theory
from askless.errors import InputError
from askless.finite.bitsets import Effort
from askless.finite.tree import Leaf
from askless.theory.measures import closures, result
from benchmarks.reference import brute, known_values


def rows_of(matrix):
    return [tuple(map(int, row)) for row in matrix]


def check_shattered(C, measure):
    assert len(measure.witness) == measure.lower
    assert len(brute.project(C, measure.witness)) == 2**measure.lower


def check_star(C, measure, ones=False):
    points, centre, neighbours = measure.witness
    assert len(set(points)) == measure.lower
    for point, row in zip(points, neighbours, strict=True):
        assert [x for x in points if C[row][x] != C[centre][x]] == [point]
    assert not ones or all(C[centre][x] for x in points)


def check_tree(C, tree, depth, outcome):
    """Each row reaches a leaf that lists it, among rows of one outcome, within the depth."""
    reached, longest = {}, 0
    for position, row in enumerate(C):
        node, asked = tree, 0
        while not isinstance(node, Leaf):
            node, asked = node.yes if row[node.test] else node.no, asked + 1
        reached.setdefault(node, []).append(position)
        longest = max(longest, asked)
    assert longest == tree.depth
    assert depth is None or longest == depth
    for leaf, positions in reached.items():
        assert list(leaf.candidates) == positions
        assert len({outcome(C[position]) for position in positions}) == 1


def check_identification(C, pool, measure):
    check_tree(C, measure.witness, measure.upper, lambda row: tuple(row[x] for x in pool))


def check_compression(C, sample, measure):
    check_tree(C, measure.witness, measure.upper, lambda row: all(row[x] for x in sample))


def check_teaching(C, pool, measure):
    labels, points = measure.witness
    assert len(brute.project(brute.agree(C, labels, points), pool)) <= 1
    assert brute.teach(C, labels, pool, brute.domain(C)) >= measure.lower


def check_halving(C, pool, measure):
    subclass = [C[row] for row in measure.witness.concepts]
    goal = (len(brute.project(subclass, pool)) + 1) // 2
    for row in subclass:
        assert len(brute.project(brute.agree(subclass, row, measure.witness.points), pool)) <= goal
    assert brute.halve(C, subclass, pool) >= measure.lower


def decidable(rows, sample, depth):
    """Whether so few queries decide if the target contains the sample."""
    if depth <= 0 or len({all(row[x] for x in sample) for row in rows}) == 1:
        return depth >= 0 and len({all(row[x] for x in sample) for row in rows}) == 1
    halves = brute.splits(rows, brute.domain(list(rows)))
    return any(all(decidable(half, sample, depth - 1) for half in pair) for pair in halves)


def check_worst(C, measure):
    sample, tree = measure.witness
    check_tree(C, tree, None, lambda row: all(row[x] for x in sample))
    assert len(C) > 24 or not decidable(frozenset(C), sample, measure.lower - 1)


def measure_all(C, pool, sample, **options):
    """Every measure by its key in the reference, after checking its witness."""
    points = brute.domain(C) if pool is None else pool
    found = {
        "vc": theory.vc_dimension(C, **options),
        "star": theory.star_number(C, **options),
        "one_star": theory.one_star_number(C, **options),
        "std": theory.synthesized_teaching_dimension(C, pool, **options),
        "aic": theory.identification_complexity(C, pool, **options),
        "shd_top": theory.halving_size(C, pool, **options),
        "worst_compression": theory.worst_compression_size(C, **options),
        "size": theory.compression_size(C, sample, **options),
    }
    if len(C) <= 24:
        found["shd"] = theory.halving_dimension(C, pool, **options)
        check_halving(C, points, found["shd"])
    check_shattered(C, found["vc"])
    check_star(C, found["star"])
    check_star(C, found["one_star"], ones=True)
    check_teaching(C, points, found["std"])
    check_identification(C, points, found["aic"])
    check_halving(C, points, found["shd_top"])
    check_worst(C, found["worst_compression"])
    check_compression(C, sample, found["size"])
    return found


def brute_all(C, pool, sample):
    points = brute.domain(C) if pool is None else pool
    return {
        "vc": brute.vc(C),
        "star": brute.star(C),
        "one_star": brute.one_star(C),
        "std": brute.std(C, points),
        "aic": brute.aic(C, points),
        "shd": brute.shd(C, points),
        "shd_top": brute.shd_top(C, points),
        "worst_compression": brute.worst_compression(C),
        "size": brute.compression(C, sample),
    }


def random_case(seed, most_rows=9, most_columns=6):
    rng = np.random.default_rng(seed)
    shape = rng.integers(most_rows // 2, most_rows + 1), rng.integers(2, most_columns + 1)
    matrix = rng.random(shape) < rng.choice([0.15, 0.3, 0.5, 0.7, 0.85])
    pool = None if seed % 2 else np.flatnonzero(rng.random(shape[1]) < 0.6).tolist()
    sample = np.flatnonzero(matrix[0] & (rng.random(shape[1]) < 0.8)).tolist()
    return rows_of(matrix), pool, sample


@pytest.mark.parametrize("case", known_values(), ids=lambda case: case["name"])
def test_known_values(case):
    C, pool, values = rows_of(case["matrix"]), case["pool"], case["values"]
    found = {key: measure.value for key, measure in measure_all(C, pool, []).items()}
    closure = theory.intersection_closure(C)
    found |= {
        "closure_size": len(closure),
        "closure_vc": theory.vc_dimension(closure).value,
        "labelings": theory.count_labellings(C, pool),
        "td": [theory.teaching_dimension(C, m).value for m in range(len(values["td"]))],
        "xtd": [theory.extended_teaching_dimension(C, m).value for m in range(len(values["xtd"]))],
        "compression": [
            {"sample": each["sample"], "size": theory.compression_size(C, each["sample"]).value}
            for each in values["compression"]
        ],
    }
    assert {key: found[key] for key in values} == values


@pytest.mark.parametrize("seed", range(120))
def test_random_classes_agree_with_the_definitions(seed):
    C, pool, sample = random_case(seed)
    found = measure_all(C, pool, sample)
    assert {key: measure.value for key, measure in found.items()} == brute_all(C, pool, sample)
    assert len(found["std"].witness.points) == found["std"].value
    assert len(found["shd"].witness.points) == found["shd"].value
    assert rows_of(theory.intersection_closure(C)) == brute.intersection_closure(C)
    m = seed % 5
    taught = theory.teaching_dimension(C, m)
    check_star(C, taught)
    assert taught.value == brute.td(C, m) == brute.td_on(C, taught.witness.points)
    assert theory.extended_teaching_dimension(C, m).value == brute.xtd(C, m)


@pytest.mark.parametrize("seed", range(40))
def test_deeper_searches_agree_with_the_definitions(seed):
    C, pool, sample = random_case(seed, 40, 9)
    points = brute.domain(C) if pool is None else pool
    assert theory.identification_complexity(C, pool).value == brute.aic(C, points)
    assert theory.compression_size(C, sample).value == brute.compression(C, sample)
    assert theory.star_number(C).value == brute.star(C)
    assert theory.vc_dimension(C).value == brute.vc(C)


@pytest.mark.parametrize("seed", range(12))
def test_a_search_cut_short_anywhere_returns_true_bounds(seed, monkeypatch):
    C, pool, sample = random_case(seed, 10, 7)
    truth, cut_short = brute_all(C, pool, sample), 0
    for steps in (0, 1, 2, 4, 8, 15, 30, 60, 120, 300):
        monkeypatch.setattr(result, "Effort", lambda seconds, steps=steps: Effort(steps=steps))
        for key, measure in measure_all(C, pool, sample, time_limit=1).items():
            assert measure.lower <= truth[key] <= measure.upper, (key, steps)
            assert measure.value in (None, truth[key])
            cut_short += measure.value is None
    assert cut_short


def test_a_time_limit_ends_a_hopeless_search():
    C = rows_of(np.random.default_rng(0).random((500, 80)) < 0.5)
    star = theory.star_number(C, time_limit=0.05)
    check_star(C, star)
    assert star.value is None and str(star) == f"{star.lower} to {star.upper}"


def test_trees_deeper_than_the_stack():
    assert theory.identification_complexity(np.eye(1100)).value == 1099


@pytest.mark.parametrize("yes_only", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_query_closures(seed, yes_only):
    C, _, _ = random_case(seed)
    k, expected = seed % 4, set()
    for points in brute.subsets(brute.domain(C), k):
        for answers in itertools.product((1,) if yes_only else (0, 1), repeat=len(points)):
            if alive := [row for row in C if tuple(row[x] for x in points) == answers]:
                expected.add(tuple(map(min, zip(*alive, strict=True))))
    assert rows_of(theory.query_closure(C, k, yes_only=yes_only)) == sorted(expected)


def test_closures_too_large_to_list_are_refused(monkeypatch):
    monkeypatch.setattr(closures, "MOST_SETS", 100)
    with pytest.raises(InputError, match="one_star_number"):
        theory.intersection_closure(1 - np.eye(40))
    with pytest.raises(InputError, match="smaller k"):
        theory.query_closure(1 - np.eye(40), 5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.vc_dimension([]), "at least one"),
        (lambda: theory.vc_dimension([[0, 2]]), "'2'"),
        (lambda: theory.vc_dimension([[0]], time_limit=-1), "time_limit"),
        (lambda: theory.vc_dimension([[0]], time_limit=float("nan")), "time_limit"),
        (lambda: theory.teaching_dimension([[0]], 1.5), "whole number"),
        (lambda: theory.halving_dimension([[0, 1]], [-1]), "-1 in pool"),
        (lambda: theory.halving_dimension([[0, 1]], [True, False]), "column indices"),
        (lambda: theory.identification_complexity([[0, 1]], 1), "column indices"),
        (lambda: theory.compression_size([[0, 1], [1, 0]], [0, 1]), "no concept"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("time_limit", [None, 0])
@pytest.mark.parametrize("seed", range(10))
def test_the_summary_holds_true_bounds(seed, time_limit):
    C, pool, sample = random_case(seed)
    points = brute.domain(C) if pool is None else pool
    truth = brute_all(C, pool, sample)
    expected = {
        "vc_dimension": truth["vc"],
        "one_star_number": truth["one_star"],
        "star_number": truth["star"],
        "identification_complexity": truth["aic"],
        "identification_inside_pool": brute.aic([*brute.project(C, points)], range(len(points))),
        "synthesized_teaching_dimension": truth["std"],
        "worst_compression_size": truth["worst_compression"],
        "halving_dimension": truth["shd"],
        "teaching_dimension": brute.td(C, len(points)),
        "extended_teaching_dimension": brute.xtd(C, len(points)),
    }
    stored = json.loads(json.dumps(theory.summarize(C, pool, time_limit=time_limit).to_json()))
    assert stored["measures"].keys() == expected.keys()
    for name, bounds in stored["measures"].items():
        assert bounds["lower"] <= expected[name] <= bounds["upper"]
        assert time_limit == 0 or bounds["value"] == expected[name]


def test_the_summary_says_what_made_up_questions_save():
    bits = np.arange(8)[:, None] >> np.arange(3) & 1
    summary = theory.summarize(np.hstack([np.eye(8), bits]), range(8))
    assert "with 7 questions" in summary.meaning["From a pool"]
    assert "with 3 questions" in summary.meaning["With made-up questions"]
    assert all(text in str(summary) for text in summary.meaning.values())
