import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_outlier_detector
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import askless
from askless import SafeRegion

GOOD = np.random.default_rng(0).uniform(-0.5, 0.5, (100, 2))
POINTS = np.random.default_rng(1).uniform(-2.5, 2.5, (2000, 2))


class Always:
    def __call__(self, point):
        return True

    def __repr__(self):  # part of each test's name, which must be the same in every process
        return "Always()"


def in_disc(point):
    return point @ point < 1


def named_rule(point):
    return point["load"] + 3 * point["heat"] < 2.5


def model(oracle=in_disc, **options):
    return SafeRegion(oracle, **{"assume": "convex", "bounds": (-2, 2), "budget": 40} | options)


@estimator_checks.parametrize_with_checks(
    [SafeRegion(Always(), assume=assume, budget=5) for assume in ("convex", "halfspace")],
    expected_failed_checks=lambda estimator: {
        "check_outliers_train": "it wants outliers among the training rows, which are all good"
    },
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_predictions_are_the_region_s_proofs():
    fitted = model().fit(GOOD)
    region = askless.learn_region(GOOD, in_disc, assume="convex", bounds=(-2, 2), budget=40)
    inside, scores = fitted.predict(POINTS) == 1, fitted.score_samples(POINTS)
    assert is_outlier_detector(fitted)
    assert set(fitted.predict(POINTS)) == {-1, 1}
    assert all(map(in_disc, POINTS[inside]))
    assert (inside == region.contains(POINTS)).all()
    assert (inside == (fitted.decision_function(POINTS) > 0)).all()
    assert ((scores == -1) == region.excludes(POINTS)).all()
    assert set(scores) == {-1, 0, 1}
    assert (pickle.loads(pickle.dumps(fitted)).score_samples(POINTS) == scores).all()


@pytest.mark.parametrize("library", [pd, pl])
def test_feature_names_reach_the_oracle_and_are_checked(library):
    good = library.DataFrame({"load": GOOD[:, 0], "heat": GOOD[:, 1]})
    fitted = model(named_rule).fit(good)
    assert fitted.feature_names_in_.tolist() == list(fitted.region_.columns) == ["load", "heat"]
    assert (fitted.predict(good) == 1).all()
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(good[["heat", "load"]])


def test_a_clone_keeps_a_fitted_classifier_as_its_oracle():
    classifier = LogisticRegression().fit(POINTS, POINTS.sum(axis=1) < 1.5)
    copy = clone(model(classifier).fit(GOOD))
    assert not hasattr(copy, "region_")
    inside = copy.fit(GOOD).predict(POINTS) == 1
    assert inside.any()
    assert classifier.predict(POINTS[inside]).all()


def test_in_a_pipeline_the_oracle_sees_transformed_points():
    pipeline = make_pipeline(StandardScaler(), model(lambda x: x @ x < 9, bounds=(-5, 5)))
    assert pipeline.fit(100 + GOOD).predict([[100, 100], [0, 0]]).tolist() == [1, -1]


def test_a_failed_refit_leaves_no_region():
    fitted = model(options={"check_examples": True}, budget=60).fit(GOOD[:9])
    with pytest.raises(askless.AssumptionViolated):
        fitted.fit(np.vstack([GOOD[:8], [[1.5, 1.5]]]))
    with pytest.raises(NotFittedError):
        fitted.predict(GOOD)


@pytest.mark.parametrize(
    ("options", "y", "words"),
    [
        ({}, GOOD[:, 0] > 0, "must be good"),
        ({}, np.sign(GOOD[:, 0]), "must be good"),
        ({"options": {"budget": 3}}, None, "'budget'"),
        ({"options": {"columns": ["x1"]}}, None, "'columns'"),
    ],
)
def test_mistakes_are_refused_before_any_call(options, y, words):
    with pytest.raises(askless.InputError, match=words):
        model(pytest.fail, **options).fit(GOOD, y)


@pytest.mark.parametrize("library", [pd, pl])
def test_text_columns_levels_logs_and_measurements(library):
    def cost(point):
        return point["load"] * ("SML".index(point["size"]) + 1) * (1 + (point["kind"] == "b"))

    loads = np.linspace(1, 5, 12)
    good = library.DataFrame({"kind": ["a", "b"] * 6, "size": list("SML") * 4, "load": loads})
    options = {"passes": "<= 30", "levels": {"size": list("SML")}, "log": ["load"]}
    detector = SafeRegion(cost, assume="monotone(all down)", bounds={"load": (1, 20)}, **options)
    fitted = clone(detector).set_params(budget=20).fit(good, [1] * 11 + [0])
    new = {"kind": ["a", "b", "c", "a"], "size": list("SLSS"), "load": [2.0, 19, 2, np.nan]}
    assert fitted.predict(library.DataFrame(new)).tolist() == [1, -1, -1, -1]
    assert fitted.score_samples(library.DataFrame(new))[[0, 2, 3]].tolist() == [1, 0, 0]


def test_an_array_may_hold_text():
    good = np.array([["a", 1], ["a", 3], ["b", 5], ["b", 7]], dtype=object)
    fitted = SafeRegion(Always(), assume="convex", budget=0).fit(good)
    assert fitted.predict(np.array([["a", 2], ["b", 2]], dtype=object)).tolist() == [1, -1]
