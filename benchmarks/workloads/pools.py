"""Tables with a hidden linear rule, and the counting bound that calls are compared with.

rows, w, b = make("gauss", 10_000, 10, seed=0)    # a row is a yes when row @ w + b >= 0
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# (name, rows, columns). The last two are real tables, with a fitted linear model as the rule.
SUITE = (
    ("gauss", 10_000, 2),
    ("gauss", 10_000, 10),
    ("gauss", 10_000, 30),
    ("uniform", 10_000, 10),
    ("rare", 10_000, 10),
    ("sphere", 2_000, 2),
    ("sphere", 2_000, 5),
    ("skewed", 10_000, 10),
    ("cancer", 569, 30),
    ("wine", 178, 13),
)


def counting_bound(n: int, d: int) -> float:
    """log2 of the number of ways a plane splits n points in general position in d dimensions.

    No method that always finishes can promise fewer yes/no answers for every rule. It is a
    worst case: a lopsided rule can be proved in fewer.
    """
    return math.log2(2 * sum(math.comb(n - 1, k) for k in range(d + 1)))


def fitted_rule(rows: Array, target: NDArray[np.bool_]) -> tuple[Array, Array, float]:
    from sklearn.linear_model import LogisticRegression

    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    spread[spread == 0] = 1
    model = LogisticRegression(max_iter=5000).fit((rows - mean) / spread, target)
    w = model.coef_[0] / spread
    return rows, w, float(model.intercept_[0] - mean @ w)


def offset(scores: Array, no_share: float, rng: np.random.Generator) -> float:
    """An intercept that leaves this share of the rows negative, and none on the plane."""
    s = np.sort(scores)
    k = min(len(s) - 1, max(1, round(no_share * len(s))))
    return -float(s[k - 1] + (s[k] - s[k - 1]) * rng.uniform(0.2, 0.8))


def make(name: str, n: int, d: int, seed: int) -> tuple[Array, Array, float]:
    if name in ("cancer", "wine"):
        from sklearn.datasets import load_breast_cancer, load_wine

        data = load_breast_cancer() if name == "cancer" else load_wine()
        return fitted_rule(data.data.astype(float), data.target % 2 == 0)

    rng = np.random.default_rng(seed)
    w, no_share = rng.standard_normal(d), rng.uniform(0.3, 0.7)
    if name == "gauss":
        rows = rng.standard_normal((n, d))
    elif name == "uniform":
        rows = rng.uniform(0, 1, (n, d))
    elif name == "rare":  # ten positives in all
        rows, no_share = rng.standard_normal((n, d)), 1 - 10 / n
    elif name == "sphere":  # every row is a hull vertex, and one is positive
        rows, no_share = rng.standard_normal((n, d)), 1 - 1 / n
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    elif name == "skewed":  # heavy tails, correlated, units from 1e-3 to 1e6
        mixing = rng.standard_normal((d, d)) / np.sqrt(d)
        scale = 10.0 ** rng.uniform(-3, 6, d)
        rows, w = np.exp(1.5 * rng.standard_normal((n, d)) @ mixing) * scale, w / scale
    else:
        raise KeyError(name)
    return rows, w, offset(rows @ w, no_share, rng)
