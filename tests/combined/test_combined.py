"""`&` and `|`, against their sides run alone."""

import json

import numpy as np
import pytest

import askless
from askless import Convex, Halfspace, InputError, Monotone
from askless.assumptions.protocol import UNKNOWN, YES, Proof
from askless.assumptions.registry import from_json, parse
from askless.space import space_of
from tests.certified import confirmed

POINTS = np.random.default_rng(0).uniform(-1, 1, (300, 2))
SPACE = space_of(POINTS, ["a", "b"])
RULES = {
    "plane": lambda x: x @ [1, 2] > 0.1,
    "disc": lambda x: (x * x).sum(axis=-1) < 0.5,
    "corner": lambda x: x.max(axis=-1) > 0.3,
    "cross": lambda x: x.prod(axis=-1) > 0,
}
SIDES = (Halfspace(), Convex(), Monotone([1, 1]))
ANY = SIDES[0] | (SIDES[1] | SIDES[2])


def told(assumption, rule, positions):
    closure = assumption.closure(SPACE)
    closure.record(POINTS[positions], RULES[rule](POINTS[positions]))
    return closure


@pytest.mark.parametrize(("rule", "alive"), [("plane", 3), ("disc", 1), ("corner", 1)])
def test_a_verdict_needs_every_surviving_side_and_its_proof_stands_alone(rule, alive):
    closure = told(ANY, rule, np.arange(60))
    sides = [told(side, rule, np.arange(60)) for side in SIDES]
    alone = np.array([side.infer(POINTS) for side in sides if side.conflict() is None])
    verdicts = closure.infer(POINTS)
    assert len(alone) == alive and closure.conflict() is None
    assert (verdicts == np.where((alone == alone[0]).all(axis=0), alone[0], UNKNOWN)).all()
    forced = np.flatnonzero(verdicts)
    assert confirmed(ANY, closure, POINTS[forced], verdicts[forced]).all()
    assert not confirmed(ANY, closure, POINTS[forced], -verdicts[forced]).any()
    for row in forced[-10:]:
        proof = closure.explain(POINTS[row], verdicts[row])
        assert len(proof.positions) < 20
        assert told(ANY, rule, proof.positions).infer(POINTS[[row]]) == verdicts[row]


def test_the_conflict_refutes_every_side():
    conflict = told(ANY, "cross", np.arange(60)).conflict()
    assert all(told(side, "cross", conflict.positions).conflict() for side in SIDES)


def test_verify_does_not_take_a_refutation_on_trust(monkeypatch):
    closure = told(Halfspace() | Monotone([1, 1]), "plane", np.arange(30))
    honest = closure.infer(POINTS)
    closure = (Halfspace() | Monotone([1, 1])).closure(SPACE)
    monkeypatch.setattr(closure.survivors()[1], "conflict", lambda: Proof(np.arange(2)))
    closure.record(POINTS[:30], RULES["plane"](POINTS[:30]))
    verdicts = closure.infer(POINTS)
    extra = verdicts != honest
    assert (
        extra.any()
        and not confirmed(
            Halfspace() | Monotone([1, 1]), closure, POINTS[extra], verdicts[extra]
        ).any()
    )


@pytest.mark.parametrize("part", ["shape", "dominance"])
def test_neither_part_of_a_pair_can_lie_to_the_checker(monkeypatch, part):
    both = Convex() & Monotone([1, 1])
    closure = told(both, "plane", np.arange(30))
    liar = getattr(closure, part)
    support = liar.certify(POINTS, np.full(len(POINTS), YES, dtype=np.int8))
    monkeypatch.setattr(liar, "infer", lambda some, only=None: np.full(len(some), YES, np.int8))
    if part == "dominance":
        monkeypatch.setattr(liar, "certify", lambda *_: np.full(len(POINTS), support.max()))
    verdicts = closure.infer(POINTS)
    wrong = (verdicts == YES) != RULES["plane"](POINTS)
    assert wrong.any() and not confirmed(both, closure, POINTS, verdicts)[wrong].any()


def test_an_export_needs_every_surviving_side():
    either = Halfspace() | Monotone([1, 1])
    assert either.exports_of(told(either, "corner", np.arange(60))) == {"boxes", "ranges"}
    assert either.exports_of(told(either, "plane", np.arange(60))) == {"ranges"}


@pytest.mark.parametrize("rule", ["plane", "disc", "corner"])
def test_labelling_works_whichever_side_is_true(rule):
    labels = askless.label(POINTS, RULES[rule], assume=ANY, audit=0, journal=False)
    assert (labels.yes == RULES[rule](POINTS)).all() and (labels.no != labels.yes).all()
    assert labels.calls < 120


def test_boxes_and_ranges_are_what_both_sides_force():
    either = Monotone([1, 1]) | Monotone([1, -1])
    closure = either.closure(SPACE)
    closure.record(POINTS[POINTS[:, 0] > 0][:20], np.ones(20, dtype=bool))
    lower, upper = either.boxes(closure)
    inside = ((POINTS[:, None] >= lower) & (POINTS[:, None] <= upper)).all(axis=2).any(axis=1)
    assert inside.any() and (inside == (closure.infer(POINTS) == YES)).all()
    assert all(either.forces_box(closure, *box) for box in zip(lower, upper, strict=True))
    assert not either.forces_box(closure, SPACE.lower, SPACE.upper)


def test_inequalities_hold_only_what_both_sides_force():
    either = Halfspace() & Monotone([1, 1]) | Halfspace()
    closure = told(either, "plane", np.arange(60))
    (found,) = either.inequalities(closure, 40, POINTS[closure.infer(POINTS) == YES])
    slopes, limits = found.A, found.b
    inside = (limits >= POINTS @ slopes.T).all(axis=1)
    assert len(limits) <= 40 and inside.sum() > 50
    assert (closure.infer(POINTS[inside]) == YES).all()


def test_both_forces_more_than_its_parts_in_either_order():
    def verdict(assumption):
        closure = assumption.closure(SPACE)
        closure.record(np.array([[-0.5, 0.5], [0.5, -0.5]]), np.ones(2, dtype=bool))
        return closure.infer(np.array([[0.2, 0.2]]))[0]

    assert verdict(SIDES[1]) == verdict(SIDES[2]) == UNKNOWN
    assert verdict(SIDES[1] & SIDES[2]) == verdict(SIDES[2] & SIDES[1]) == YES
    assert (SIDES[2] & "convex").to_json() == ("convex" & SIDES[2]).to_json()


@pytest.mark.parametrize(
    ("first", "second"),
    [(SIDES[0], SIDES[1]), (SIDES[2], SIDES[2]), (ANY, SIDES[2]), (SIDES[1] & SIDES[2], SIDES[2])],
)
def test_other_pairs_are_refused_by_name(first, second):
    with pytest.raises(InputError, match=r"Convex\(\) & Monotone.* Halfspace\(\) & Monotone"):
        first & second


def test_text_survives_storage():
    assumption = parse("halfspace|convex") | Convex() & Monotone({"a": -1})
    stored = from_json(json.loads(json.dumps(assumption.to_json())))
    assert str(stored) == "halfspace | convex | convex & monotone(a down)"
    assert repr(stored) == "Halfspace() | Convex() | Convex() & Monotone({'a': -1})"
