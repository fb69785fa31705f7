"""Dominance against brute force."""

import itertools
import json

import numpy as np
import pytest

from askless.assumptions.monotone import Monotone, prove
from askless.assumptions.monotone.dominance import minimal
from askless.assumptions.protocol import NO, YES
from askless.assumptions.registry import from_json, parse
from askless.errors import InputError
from askless.space import space_of
from tests.certified import confirmed


def as_good(points, others, directions):
    gaps = points[:, None] - others
    return np.where(directions == 0, gaps == 0, gaps * directions >= 0).all(axis=2)


def closure_of(points, answers, directions):
    space = space_of(points, [f"c{k}" for k in range(points.shape[1])])
    closure = Monotone(directions).closure(space)
    closure.record(points[: len(answers)], answers)
    return closure


def random_case(seed):
    rng = np.random.default_rng(seed)
    width = rng.integers(1, 7)
    directions = rng.choice([1, -1, 0], width, p=[0.45, 0.4, 0.15])
    points = rng.permutation(
        np.unique(rng.integers(rng.choice([2, 5, 99]), size=(1500, width)), axis=0)
    )
    points = points.astype(float)
    score = np.cbrt(points - 1) @ directions + np.sin(points) @ (directions == 0)
    return points, score > np.median(score), directions, 1 + rng.integers(len(points))


@pytest.mark.parametrize("seed", range(25))
def test_inference_proofs_and_boxes_match_brute_force(seed):
    points, truth, directions, count = random_case(seed)
    closure = closure_of(points, truth[: count // 2], directions)
    for k in range(count // 2, min(count, count // 2 + 20)):  # both ways of catching up
        assert closure.conflict() is None
        closure.record(points[[k]], truth[[k]])
    known, answers = closure.points, closure.answers
    yes = as_good(points, known[answers], directions).any(axis=1)
    no = as_good(points, known[~answers], -directions).any(axis=1)
    verdicts = closure.infer(points)
    assert (verdicts == yes.astype(int) - no).all()
    assert (
        confirmed(Monotone(directions), closure, points, np.full(len(points), YES)) == yes
    ).all()
    assert (confirmed(Monotone(directions), closure, points, np.full(len(points), NO)) == no).all()
    for row in np.flatnonzero(verdicts)[-5:]:
        (witness,) = closure.explain(points[row], verdicts[row]).positions
        assert answers[witness] == truth[row]
        assert as_good(points[[row]], known[[witness]], verdicts[row] * directions).all()
    lower, upper = Monotone(directions).boxes(closure)
    inside = ((points[:, None] >= lower) & (points[:, None] <= upper)).all(axis=2)
    assert (inside.any(axis=1) == yes).all()
    nested = ((lower[:, None] >= lower) & (upper[:, None] <= upper)).all(axis=2)
    assert nested.sum() == len(lower)
    assert all(map(closure.forces_box, lower[:5], upper[:5]))


def test_a_lying_index_gets_no_wrong_label_past_the_checker(monkeypatch):
    points, truth, directions, _ = random_case(3)
    closure = closure_of(points, truth[:40], directions)
    closure.conflict()
    monkeypatch.setattr(prove, "covered", lambda some, _: np.ones(len(some), dtype=bool))
    monkeypatch.setattr(prove, "first_below", lambda some, _: np.zeros(len(some), dtype=int))
    verdicts = closure.infer(points)
    wrong = (verdicts == YES) != truth
    assert wrong.any()
    assert not confirmed(Monotone(directions), closure, points, verdicts)[wrong].any()


def test_a_box_is_not_forced_across_a_column_with_no_direction():
    closure = closure_of(np.array([[1.0, 0], [1, 1], [0, 0], [2, 1]]), np.ones(2, bool), [1, 0])
    assert closure.forces_box(np.array([1.0, 1]), np.array([2.0, 1]))
    assert not closure.forces_box(np.array([1.0, 0]), np.array([2.0, 1]))
    assert not closure.forces_box(np.array([0.5, 1]), np.array([2.0, 1]))


@pytest.mark.parametrize("seed", range(20))
def test_a_conflict_is_found_exactly_when_a_no_is_as_good_as_a_yes(seed):
    points, answers, directions, count = random_case(seed)
    answers = answers[:count] ^ (np.arange(count) == count // 3)
    closure = closure_of(points, answers, directions)
    known = closure.points
    conflict = closure.conflict()
    assert (conflict is not None) == as_good(known[~answers], known[answers], directions).any()
    if conflict is not None:
        no, yes = sorted(conflict.positions, key=lambda k: answers[k])
        assert answers[yes] and not answers[no]
        assert as_good(known[[no]], known[[yes]], directions).all()


def test_minimal_points_of_a_large_set_with_copies():
    points = np.random.default_rng(0).normal(size=(5000, 3)).round(1)
    unique = np.unique(points, axis=0)
    least = [p for p in unique if (p >= unique).all(axis=1).sum() == 1]
    assert sorted(points[minimal(points)].tolist()) == np.array(least).tolist()


@pytest.mark.parametrize(
    ("directions", "text"),
    [
        ({"memory": 1, "load": -1}, "monotone(memory up, load down)"),
        (np.array([1.0, 0, -1]), "monotone(up, no claim, down)"),
        ((-1, -1), "monotone(all down)"),
        (1, "monotone(all up)"),
    ],
)
def test_text_survives_storage(directions, text):
    assert str(from_json(json.loads(json.dumps(Monotone(directions).to_json())))) == text
    assert str(parse(text)) == text


ODD_NAMES = ["a, b", "load (MW", ") | convex", "R&D", '5" disk', "all", "up", "no", "x up", " y"]
ODD_NAMES += ["", "back\\", '"', "two\nlines", "größe", "7", "no claim", "a up, b"]


@pytest.mark.parametrize("names", [*([name] for name in ODD_NAMES), ODD_NAMES])
def test_text_reads_back_whatever_the_names_hold(names):
    assumption = Monotone(dict(zip(names, itertools.cycle([1, 0, -1])))) & "convex" | "halfspace"
    assert parse(str(assumption)).to_json() == assumption.to_json()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("monotone", "needs directions"),
        ("monotone(load sideways)", "'load sideways'"),
        ("monotone(load down,)", "cannot read ''"),
        ("monotone(up, load down)", "only some"),
        ("monotone(all up, load down)", "only some"),
        ("monotone(load up, load down)", "'load' two directions"),
        ('monotone("a"b up)', "quote it"),
    ],
)
def test_bad_text_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def with_columns(count=200, **more):
    rows = np.column_stack([np.random.default_rng(0).random(count), *more.values()])
    return space_of(rows, ["load", *more]), rows


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ({"RunOrder": np.arange(200), "site": np.arange(200) % 20}, "'RunOrder',"),
        ({"id": np.arange(200).clip(max=190)}, "'id',"),
        ({"time": np.random.default_rng(1).random(200)}, "'time',"),
        ({"count": 16, "RunOrder": np.arange(16)}, "'RunOrder',"),
        ({"plate": np.arange(200) // 14, "well": np.arange(200) % 14}, "'plate', 'well',"),
    ],
)
@pytest.mark.parametrize("text", ["monotone(load up)", "halfspace | monotone(load up)"])
def test_a_column_that_keeps_rows_from_comparing_is_refused(text, more, named):
    with pytest.raises(InputError, match=f"no direction for {named} where"):
        parse(text).require_useful(*with_columns(**more))


def test_other_columns_with_no_direction_are_accepted():
    switches = {f"on{k}": np.arange(200) >> k & 1 for k in range(8)}
    for more in ({"hour": np.arange(200) % 24}, switches, {"count": 5, "kind": np.arange(5)}):
        parse("monotone(load up)").require_useful(*with_columns(**more))
    parse("convex & monotone(load up)").require_useful(*with_columns(time=np.arange(200)))


@pytest.mark.parametrize(
    ("directions", "message"),
    [
        ([1, 2], "position 1 is 2"),
        ({"load": "less"}, "of 'load' is 'less'"),
        ([True, False], "is True"),
        ([1, float("nan")], "is nan"),
        ([[1, 1]], "position 0"),
        (None, "is None"),
        ([1, 1, 1], "3 values for 2 columns"),
        ({"lod": -1}, "Did you mean 'load'"),
    ],
)
def test_bad_directions_are_named(directions, message):
    with pytest.raises(InputError, match=message):
        Monotone(directions).closure(space_of(np.eye(2), ["memory", "load"]))
