"""Other ways to label a table under a linear rule.

None of the learners can tell when to stop. They are stopped in hindsight, at the first moment
that their guess is right on every row.
"""

import warnings
from collections.abc import Iterator
from itertools import islice

import numpy as np
from sklearn.linear_model import LogisticRegression

TUNED = {"C": 1e6, "solver": "newton-cholesky"}


def standardized(rows):
    return (rows - rows.mean(axis=0)) / rows.std(axis=0)


def calls_until_right(guesses: Iterator, truth, most: int) -> int:
    """`guesses` yields the calls so far and a label for each row. `most` if never all right."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # separable answers make logistic regression complain
        right = (calls for calls, guess in islice(guesses, most) if (guess == truth).all())
        return min(next(right, most), most)


def until_both_labels(order, truth) -> list:
    """A classifier needs a yes and a no, so rows are asked in this order until it has them."""
    return list(order[: np.argmax(truth[order] != truth[order[0]]) + 1])


def uncertainty_loop(rows, truth, rng) -> Iterator:
    """Plain scikit-learn: refit, then ask the row nearest the boundary."""
    asked = until_both_labels(rng.permutation(len(rows)), truth)
    while len(asked) < len(rows):
        scores = LogisticRegression(**TUNED).fit(rows[asked], truth[asked]).decision_function(rows)
        yield len(asked), scores > 0
        scores = np.abs(scores, out=scores)
        scores[asked] = np.inf
        asked.append(int(scores.argmin()))


def activeml(rows, truth, order, **settings) -> Iterator:
    """scikit-activeml's uncertainty sampling around a logistic regression."""
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling

    model = SklearnClassifier(LogisticRegression(**settings), classes=[0, 1], random_state=0)
    strategy = UncertaintySampling(random_state=0)
    known, asking = np.full(len(rows), np.nan), until_both_labels(order, truth)
    while True:
        known[asking] = truth[asking]
        asked = ~np.isnan(known)
        model.fit(rows[asked], known[asked])
        yield int(asked.sum()), np.where(asked, known, model.estimator_.predict(rows)) == 1
        asking = strategy.query(rows, known, model, fit_clf=False)


def ellipsoid_synthesis(rows, weights, offset) -> Iterator:
    """Cut a Gaussian belief about the rule through its mean, across its longest axis.

    It is granted any vector as a question: outside the bounds, and even at infinity.
    """
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    rule = np.append(weights * spread, offset + mean @ weights)
    vectors = np.column_stack([standardized(rows), np.ones(len(rows))])
    centre, axes, calls = np.zeros(len(rule)), np.eye(len(rule)), 0
    while True:
        along = centre / (np.linalg.norm(centre) or 1)
        across = axes - np.outer(along, along @ axes)
        question = np.linalg.svd(across)[0][:, 0]
        cut = question @ axes / np.linalg.norm(question @ axes)
        centre = centre + np.sign(question @ rule) * np.sqrt(2 / np.pi) * axes @ cut
        axes = axes - (1 - np.sqrt(1 - 2 / np.pi)) * np.outer(axes @ cut, cut)
        calls += 1
        yield calls, vectors @ centre >= 0
