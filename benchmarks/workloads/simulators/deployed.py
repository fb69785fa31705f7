"""Models fitted on statsmodels' `fair` survey of 6,366 people, which has two text columns.

`logistic` is a halfspace once those are one-hot. `gbm_mono`, by LightGBM, is monotone within each
category, and `gbm` only roughly so.
"""

from functools import cache

import pandas as pd

PASSES = {"probability": "> 0.5"}
JOBS = ["student", "clerical", "white_collar", "teacher", "manager", "professional"]
CATEGORIES = ["occupation", "occupation_husb"]
DIRECTIONS = {
    "rate_marriage": -1,
    "age": -1,
    "yrs_married": 1,
    "children": 1,
    "religious": -1,
    "educ": -1,
}


@cache
def _survey():
    from statsmodels.datasets import fair

    people = fair.load_pandas().data
    for name in CATEGORIES:
        people[name] = [JOBS[int(code) - 1] for code in people[name]]
    return people.drop(columns="affairs"), people["affairs"] > 0


@cache
def fitted(model):
    from lightgbm import LGBMClassifier
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    trees = {"num_leaves": 8, "learning_rate": 0.05, "random_state": 0, "n_jobs": 1, "verbose": -1}
    signs = [*DIRECTIONS.values(), *[0] * 12]
    classifier = {
        "logistic": LogisticRegression(max_iter=2000),
        "gbm": LGBMClassifier(**trees),
        "gbm_mono": LGBMClassifier(monotone_constraints=signs, **trees),
    }[model]
    encoder = make_column_transformer(
        ("passthrough", list(DIRECTIONS)), (OneHotEncoder(), CATEGORIES), sparse_threshold=0
    )
    return make_pipeline(encoder, classifier).fit(*_survey())


def measure_all(table, model):
    return pd.DataFrame({"probability": fitted(model).predict_proba(table)[:, 1]})


def measure(row, model):
    return measure_all(pd.DataFrame([row]), model).iloc[0].to_dict()


def rows(count=6366, seed=0):
    return _survey()[0].sample(count, random_state=seed).reset_index(drop=True)
