import math
from decimal import Decimal

import numpy as np
import pytest

from askless.answers import SKIP, Answer, Failure, Outcome, outcome_of
from askless.criteria import Criteria
from askless.errors import InputError

YES, NO, FAILED = Answer.YES, Answer.NO, Answer.FAILED
BOTH = {"yield": ">= 0.9", "impurity": "<= 0.04"}


@pytest.mark.parametrize(
    ("passes", "returned", "answer"),
    [
        ("<= 4", 4, YES),
        ("< 4", 4, NO),
        ("<= 4", 0, YES),
        (">= 4", 1, NO),
        ("<= 4", math.inf, NO),
        ("<= 4", math.nan, FAILED),
        ("<= 4", "3", FAILED),
        ("<= 4", 10**400, FAILED),
        ("<= 4", False, NO),
        ("<= 4", SKIP, SKIP),
        ("<= 4", {"error": 1}, FAILED),
        (">= 0.9", np.float32(0.9), YES),
        (">= 0.9", Decimal("0.95"), YES),
        (">= 6, <= 8", 9, NO),
        ("== 0", 0, YES),
        ("delay <= 4", np.array(3.0), YES),
        (BOTH, {"yield": 0.9, "impurity": 0.01, "note": "fine"}, YES),
        (BOTH, {"yield": 0.9, "impurity": 0.05}, NO),
        (BOTH, {"yield": 0.1}, FAILED),
        (BOTH, {"yield": 0.1, "impurity": math.nan}, FAILED),
        (BOTH, {"yield": 0.9, "impurity": False}, FAILED),
        (BOTH, 0.9, FAILED),
        ("converged,cost<3", {"converged": np.True_, "cost": 2}, YES),
        ({"crashed": False}, {"crashed": True}, NO),
        ({"converged": True}, {"converged": 0.5}, FAILED),
        (None, 1.0, YES),
        (None, 0, NO),
        (None, {"a": True, "b": True}, YES),
        (None, {"a": True, "b": False}, NO),
        (None, {"success": True, "result": "no"}, FAILED),
        (None, {"errors": 1}, FAILED),
        (None, {}, FAILED),
    ],
)
def test_what_passes(passes, returned, answer):
    criteria = Criteria.parse(passes)
    judged = criteria.judge(outcome_of(returned))
    assert judged.answer is criteria.judge(judged).answer is answer
    assert judged.cause is (Failure.OTHER if answer is FAILED else None)
    assert (criteria.headroom(judged) > 0).all() == (answer is YES)
    assert Criteria.parse(str(criteria) or None) == criteria == Criteria.parse(criteria.to_json())


def test_a_stored_measurement_is_judged_again_under_another_limit():
    outcome = outcome_of(3.5)
    assert "passes" in outcome.detail
    for passes, answer in [("<= 4", YES), ("<= 3", NO), (None, FAILED), ("> 3", YES)]:
        outcome = Criteria.parse(passes).judge(outcome)
        assert outcome.answer is answer


def test_headroom_is_the_distance_inside_each_limit():
    criteria = Criteria.parse(BOTH)
    outcome = outcome_of({"impurity": 0.05, "yield": 0.95})
    assert criteria.headroom(outcome) == pytest.approx([0.05, -0.01])
    assert criteria.failing(outcome) == ["impurity"]
    assert np.isnan(criteria.headroom(Outcome(NO))).all()
    assert Criteria.parse("< 4").headroom(outcome_of(4)) < 0
    assert Criteria.parse(None).headroom(Outcome(NO)).tolist() == [-math.inf]


@pytest.mark.parametrize(
    "passes",
    [
        "",
        "4",
        4,
        "=< 4",
        "<= nan",
        "<= 0,5",
        "a<1,<2",
        "1<a<2",
        "> 4, < 4",
        {},
        {"a": 4},
        {1: "<2"},
    ],
)
def test_unreadable_limits_are_refused(passes):
    with pytest.raises(InputError, match="passes"):
        Criteria.parse(passes)
