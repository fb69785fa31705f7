import functools
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression

from askless.answers import SKIP, Answer, Failure
from askless.errors import InputError
from askless.oracles import (
    Arguments,
    Classifier,
    Person,
    Undo,
    Vectorized,
    as_oracle,
    load_function,
    open_workers,
)

YES, NO, FAILED = Answer.YES, Answer.NO, Answer.FAILED
ARRAY = Arguments(("a", "b"), named=False, whole=(False, False), integer=False)


@settings(derandomize=True, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False), st.booleans())
def test_values_and_their_text_are_exact(value, whole):
    arguments = Arguments(("v",), True, (whole,), False)
    seen = arguments.one(np.array([value]))["v"]
    assert type(seen) is (int if whole and value == int(value) else float)
    assert seen == float(str(seen)) == value
    assert json.loads(arguments.json_line(np.array([value]))) == {"v": value}


def test_arrays_are_copies_and_are_integer_only_when_exact():
    point = np.array([1.0, 2.0])
    ARRAY.one(point)[0] = 9
    assert point[0] == 1
    integer = Arguments(("a", "b"), False, np.array([True, True]), True)
    assert integer.one(point).dtype == np.int64
    for inexact in ([1, 2.5], [1, 2.0**63]):
        assert integer.one(np.array(inexact)).tolist() == inexact


@pytest.mark.parametrize(
    ("value", "answer"),
    [(True, YES), (np.False_, NO), (1, YES), (0, NO), (SKIP, SKIP)]
    + [(bad, FAILED) for bad in (None, float("nan"), "no", 0.5, 2, [True])],
)
def test_return_values(ask, value, answer):
    [outcome] = ask(lambda point: value, (0, 0))
    assert outcome.answer is answer
    assert outcome.cause is (Failure.OTHER if answer is FAILED else None)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("error", "cause"),
    [(ValueError, Failure.CRASH), (SystemExit, Failure.CRASH), (ImportError, Failure.OTHER)],
)
def test_an_exception_is_a_failure_with_its_traceback(ask, workers, error, cause):
    def diverges(point):
        raise error("mesh too coarse")

    [outcome] = ask(diverges, (0, 0), workers=workers)
    assert (outcome.answer, outcome.cause) == (FAILED, cause)
    assert "in diverges" in outcome.detail and "mesh too coarse" in outcome.detail


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_propagates(ask, workers):
    def interrupted(point):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ask(interrupted, (0, 0), workers=workers)


class Rule:
    def __call__(self, point, limit=0, token=""):
        return True

    def method(self, point):
        return True


def test_ids_hold_no_address_and_no_text():
    name = f"{__name__}.Rule"
    assert as_oracle(Rule()).oracle_id == name
    assert as_oracle(Rule().method).oracle_id == f"{name}.method"
    assert as_oracle(functools.partial(Rule(), token="hunter2")).oracle_id == name
    assert as_oracle(functools.partial(Rule(), limit=3)).oracle_id == f"{name}(limit=3)"


async def waits(point):
    return True


@pytest.mark.parametrize("thing", ["./run --token hunter2", None, lambda x, y: True, waits])
def test_what_cannot_be_called_is_refused(thing):
    with pytest.raises(InputError) as caught:
        as_oracle(thing)
    assert "hunter2" not in str(caught.value)


def batch(function, arguments, **options):
    with open_workers(Vectorized(function), arguments, workers=3, **options) as workers:
        assert (workers.capacity, workers.batch) == (1, 3)
        return workers.submit(np.array([[0.0, 1], [2, 1], [3, 4]])).result()


def test_vectorized(xy):
    for outcomes in (
        batch(lambda p: p[:, 0] > p[:, 1], ARRAY),
        batch(lambda p: p[:, :1] > p[:, 1:], ARRAY),
        batch(lambda p: pd.DataFrame(p).eval("x > y"), xy),
    ):
        assert [outcome.answer for outcome in outcomes] == [NO, YES, NO]
    masked = np.ma.array([True, False, False], mask=[0, 1, 0])
    for partly in ([True, None, False], np.array([1, np.nan, 0]), masked):
        outcomes = batch(lambda p, partly=partly: partly, xy)
        assert [outcome.answer for outcome in outcomes] == [YES, FAILED, NO]


@pytest.mark.parametrize(
    "function",
    [lambda p: [True], lambda p: True, lambda p: {0: 1, 1: 1, 2: 1}, lambda p: p, lambda p: 1 / 0],
)
def test_a_bad_batch_fails_and_can_never_mean_no(function):
    assert [(o.answer, o.cause) for o in batch(function, ARRAY)] == [(FAILED, Failure.OTHER)] * 3


@pytest.mark.filterwarnings("error")
def test_a_classifier_gets_its_columns_by_name(ask, xy):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["y", "x"])
    model = LogisticRegression().fit(table, table.x > table.y)
    assert [o.answer for o in ask(model, (3, 0), (0, 3))] == [YES, NO]
    assert [o.answer for o in ask(model, (3, 0), arguments=ARRAY)] == [NO]
    assert [o.answer for o in batch(model, xy)] == [NO, YES, NO]
    with pytest.raises(InputError, match=r"\['y'\]"):
        ask(model, arguments=Arguments(("x", "z"), True, (False, False), False))


def test_a_classifier_must_say_which_class_is_yes(ask):
    points = np.array([[0.0, 0], [1, 0], [5, 0], [6, 0]])
    for classes in (["good", "bad"], [-1, 1], [1, 2]):
        model = LogisticRegression().fit(points, np.repeat(classes, 2))
        with pytest.raises(InputError, match="yes="):
            as_oracle(model)
        assert [o.answer for o in ask(Classifier(model, classes[0]), (0, 0), (6, 0))] == [YES, NO]
    with pytest.raises(InputError, match="not one of"):
        Classifier(model, yes="fine")
    with pytest.raises(InputError, match="fitted with 1 columns"):
        ask(LogisticRegression().fit(points[:, :1], [0, 0, 1, 1]))
    for unusable in (
        LogisticRegression(),
        LinearRegression().fit(points, [0, 0, 1, 1]),
        LogisticRegression().fit(points, [0, 1, 2, 2]),
    ):
        with pytest.raises(InputError, match="classifier"):
            as_oracle(unusable)


def test_a_person_is_asked_until_the_word_is_known(ask):
    typed, shown = iter(["", "maybe", " Y ", "no", "s", "u"]), []
    person = Person(lambda values: shown.append(values) or next(typed))
    outcomes = ask(person, (0.5, 2), (1, 1), (2, 2), arguments=ARRAY)
    assert [outcome.answer for outcome in outcomes] == [YES, NO, SKIP]
    assert shown[:3] == [{"a": 0.5, "b": 2}] * 3 and not person.automatic
    with pytest.raises(Undo):
        ask(person, (0, 0))
    with pytest.raises(InputError, match="one question at a time"):
        ask(person, workers=2)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_file_is_loaded_by_name_in_each_process(ask, folder, monkeypatch):
    (folder / "neighbouring_limit.py").write_text("LIMIT = 1")
    (folder / "json.py").write_text(
        "import threading\nfrom neighbouring_limit import LIMIT\nlock = threading.Lock()\n"
        "def test(p):\n    with lock:\n        return p['x'] > LIMIT\n"
    )
    oracle = load_function("json.py:test")
    assert sys.modules["json"] is json
    monkeypatch.chdir(folder.parent)
    assert load_function(f"{folder.name}/json.py:test").oracle_id == oracle.oracle_id
    assert [o.answer for o in ask(oracle, (2, 0), (0, 0), processes=True)] == [YES, NO]


def test_a_module_is_found_in_the_working_directory(folder, xy):
    (folder / "a_local_rule.py").write_text("def test(p): return p['x'] > p['y']")
    oracle = load_function("a_local_rule:test")
    assert oracle.oracle_id == "a_local_rule.test"
    assert [o.answer for o in batch(oracle, xy)] == [NO, YES, NO]


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("rule.py", "", "FILE.py:FUNCTION"),
        ("absent.py:test", "", "does not exist"),
        ("absent_module:test", "", "No module named"),
        ("rule.py:test", "\nimport absent_module", "line 2.*absent_module"),
        ("rule.py:test", "raise SystemExit(2)", "SystemExit"),
        ("rule.py:test", "def (", "SyntaxError"),
        ("rule.py:test", "def check(p): ...", r"defines \['check'\]"),
    ],
)
def test_loading_names_the_cause(folder, name, source, cause):
    (folder / "rule.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        load_function(name)


def test_importing_loads_no_optional_library():
    code = "import sys, askless.oracles; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"urllib3", "distributed", "sklearn", "pandas"} & set(loaded)
