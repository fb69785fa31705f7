import datetime
import functools
import html
import json
import shlex
import subprocess
import sys
from base64 import b64encode
from urllib.parse import quote, quote_plus

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from askless.answers import SKIP, Answer, Failure
from askless.columns import Columns, LeftOutColumn, Levels, Moment, Number
from askless.criteria import Criteria
from askless.errors import InputError
from askless.oracles import (
    Classifier,
    Person,
    Undo,
    Vectorized,
    as_oracle,
    load_function,
    open_workers,
)

YES, NO, FAILED = Answer.YES, Answer.NO, Answer.FAILED
ARRAY = Columns.of_numbers("ab", named=False)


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
    loose, strict = (as_oracle(functools.partial(Rule(), limit=s)) for s in ("loose", "strict"))
    assert loose.oracle_id != strict.oracle_id and "loose" not in loose.oracle_id


async def waits(point):
    return True


@pytest.mark.parametrize("thing", ["./run --token hunter2", None, lambda x, y: True, waits])
def test_what_cannot_be_called_is_refused(thing):
    with pytest.raises(InputError) as caught:
        as_oracle(thing)
    assert "hunter2" not in str(caught.value)


def batch(function, columns, **options):
    with open_workers(Vectorized(function), columns, workers=3, **options) as workers:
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
    assert [o.answer for o in ask(model, (3, 0), columns=ARRAY)] == [NO]
    assert [o.answer for o in batch(model, xy)] == [NO, YES, NO]
    with pytest.raises(InputError, match=r"\['y'\]"):
        ask(model, columns=Columns.of_numbers("xz"))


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
            ask(unusable)


def test_a_person_is_asked_until_the_word_is_known(ask):
    typed, shown = iter(["", "maybe", " Y ", "no", "s", "u"]), []
    person = Person(lambda values, wanted: shown.append(values) or next(typed))
    outcomes = ask(person, (0.5, 2), (1, 1), (2, 2), columns=ARRAY)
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


def test_a_function_gets_the_users_own_values(ask):
    kinds = (Levels("python", ["3.9", "3.10"], ordered=True), Moment("day", "date"))
    expected = {"python": "3.10", "day": datetime.date(1970, 1, 3)}
    assert ask(lambda p: p == expected, (1, 2), columns=Columns(kinds))[0].answer is YES


@pytest.mark.parametrize("options", [{}, {"workers": 2}, {"processes": True}])
def test_reading_a_column_that_was_left_out_ends_the_run(ask, options):
    columns = Columns((Number("x"),), left_out=("id",))
    with pytest.raises(LeftOutColumn, match="id"):
        ask(lambda p: p.get("id") is None, [0], columns=columns, **options)


@pytest.mark.parametrize(
    "shape", [dict, pd.DataFrame, pl.DataFrame, lambda d: pl.DataFrame(d).to_dicts()]
)
def test_vectorized_measurements(xy, shape):
    outcomes = batch(lambda p: shape({"gap": p["x"] - p["y"], "small": p["x"] < 3}), xy)
    assert [o.answer for o in map(Criteria.parse("gap<0,small").judge, outcomes)] == [YES, NO, NO]


def test_a_pipeline_gets_text_and_gives_probabilities(ask):
    table = pd.DataFrame({"x": np.linspace(-3, 3, 40), "kind": ["a", "b"] * 20})
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression()).fit(table, table.x > table.index % 2)
    columns, points = Columns((Levels("kind", "ab"), Number("x"))), [(0, 0.9), (1, 0.2), (0, 3)]
    chances = model.predict_proba(pd.DataFrame({"x": [0.9, 0.2, 3], "kind": list("aba")}))[:, 1]
    verdicts = ask(model, *points, columns=columns)
    assert [o.answer for o in verdicts] == [YES, NO, YES]
    for oracle in (model, model.predict_proba, Vectorized(model)):
        outcomes = ask(oracle, *points, columns=columns, passes=">= 0.9")
        assert [o.measurements["value"] for o in outcomes] == pytest.approx(chances)
        assert [o.answer for o in outcomes] == [NO, NO, YES]


def test_regressors_and_several_classes_give_measurements(ask):
    points = np.array([[0.0, 0], [1, 0], [5, 0], [9, 1]])
    line = LinearRegression().fit(points, 2 * points[:, 0])
    assert [o.answer for o in ask(line, (1, 0), (3, 0), passes="<= 4")] == [YES, NO]
    three = LogisticRegression().fit(points, ["low", "low", "mid", "high"]).predict_proba
    assert [o.answer for o in ask(three, (0, 0), (9, 1), passes="low>0.5")] == [YES, NO]
    with pytest.raises(InputError, match="decision_function"):
        ask(LinearSVC().fit(points, [0, 0, 1, 1]), passes="> 0.5")


def test_a_person_types_measurements(ask):
    typed = iter(["0,5", "0.5", "0.5 yes", "ok=no, cost=0.5", "cost=0,5 ok=y", "2, true", "no"])
    outcomes = ask(Person(lambda *_: next(typed)), *[(0, 0)] * 4, passes="cost<1,ok")
    assert [o.answer for o in outcomes] == [YES, NO, NO, NO]
    assert [o.measurements and o.measurements["cost"] for o in outcomes] == [0.5, 0.5, 2, None]


SECRET = "s3cr3t/T+k=n é'\"&"


@pytest.mark.parametrize(
    "spell",
    [
        str,
        repr,
        str.upper,
        json.dumps,
        html.escape,
        shlex.quote,
        quote_plus,
        lambda text: quote(quote(text, safe="")).lower(),
        lambda text: repr(text.encode()),
        lambda text: repr(json.dumps(text).replace("/", "\\/")),
        lambda text: text.encode().hex(),
        *(
            lambda text, user=user: b64encode(f"{user}:{text}".encode()).decode()
            for user in ("a", "ab", "abc")
        ),
    ],
)
def test_a_secret_from_the_environment_is_masked_however_it_is_spelt(ask, monkeypatch, spell):
    monkeypatch.setenv("SIM_TOKEN", SECRET)
    spelt = spell(SECRET)

    def fails(point):
        raise OSError(f"refused {spelt} at step 12")

    [raised], [returned] = ask(fails, (0, 0)), ask(lambda p: f"refused {spelt}", (0, 0))
    assert "at step 12" in raised.detail and "***" in returned.detail
    assert not any(
        spelt[at : at + 8] in raised.detail + returned.detail for at in range(6, len(spelt) - 10)
    )


def test_secrets_are_also_known_by_their_look_and_their_place(ask, monkeypatch):
    monkeypatch.setenv("VENDOR", "ab12cd34ef56gh78ij")
    monkeypatch.setenv("DATABASE_URL", "postgres://me:hunter22@db/x")
    text = "ab12cd34ef56gh78ij hunter22 /v1?api_key=unseen&n=3"
    assert "'*** *** /v1?api_key=***&n=3'" in ask(lambda p: text, (0, 0))[0].detail
