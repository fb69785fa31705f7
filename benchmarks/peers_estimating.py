"""Other ways to label a table with no assumption. Each gets standardized rows and their truth."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy.stats import beta
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern
from sklearn.svm import SVC

EPSILON, DELTA = 0.01, 0.05


def active_svm(rows, truth, gamma, stops, rng, batch=10) -> Iterator:
    """Uncertainty sampling with an RBF kernel. At each stop: the rows asked, and all scores."""
    order = rng.permutation(len(rows))
    asked = list(order[: max(batch, np.argmax(truth[order] != truth[order[0]]) + 1)])
    for stop in stops:
        while True:
            model = SVC(C=1000, gamma=gamma / rows.shape[1]).fit(rows[asked], truth[asked])
            scores = model.decision_function(rows)
            if len(asked) >= stop:
                break
            doubts = np.abs(scores)
            doubts[asked] = np.inf
            asked += list(np.argsort(doubts)[: max(batch, len(asked) // 16)])
        yield np.array(asked), scores


def pac_labels(asked, scores, truth, sample_size, rng) -> int:
    """The calls of "Probably Approximately Correct Labels", with a Clopper-Pearson bound.

    A uniform sample sets how many of the most doubtful rows must be asked as well.
    """
    wrong, order = _errors(asked, scores, truth), np.argsort(-np.abs(scores))
    sample = rng.choice(len(truth), sample_size, replace=False)
    errors = np.cumsum((wrong & np.isin(np.arange(len(truth)), sample))[order])
    counts = np.arange(errors[-1] + 1)
    is_low = beta.ppf(1 - DELTA, counts + 1, sample_size - counts) <= EPSILON
    return len(np.unique(np.concatenate([asked, sample, order[~is_low[errors]]])))


def bargain(asked, scores, truth, rng, thresholds=20) -> int:
    """The calls of BARGAIN's accuracy target, from "Cut Costs, Not Accuracy".

    From the surest rows down, a betting test on one random order passes each threshold in turn.
    The rows below the last one that passes are asked.
    """
    wrong, ranks = _errors(asked, scores, truth), np.argsort(np.argsort(-np.abs(scores)))
    order, paid, trusted = rng.permutation(len(truth)), set(asked), 0
    for count in np.linspace(0, len(truth), thresholds + 1)[1:].astype(int):
        draws, allowed = order[ranks[order] < count], EPSILON * len(truth) / count
        wealth = np.cumprod(np.where(wrong[draws], 0.25, 1 + 0.75 * allowed / (1 - allowed)))
        ended = (wealth >= 1 / DELTA) | (wealth < DELTA**2) | (np.arange(count) == count - 1)
        paid.update(draws[: ended.argmax() + 1])
        if wealth[ended.argmax()] < 1 / DELTA:
            break
        trusted = count
    return len(paid | set(np.flatnonzero(ranks >= trusted)))


def _errors(asked, scores, truth):
    wrong = (scores > 0) != truth
    wrong[asked] = False
    return wrong


def ak_mcs(rows, headroom, stops, rng) -> Iterator:
    """Kriging for each criterion, asking where the mean is fewest deviations from the limit.

    From Echard and others, "AK-MCS". Yields the guess at each stop.
    """
    asked = list(rng.choice(len(rows), 12, replace=False))
    first = ConstantKernel() * Matern(np.full(rows.shape[1], 3.0), (0.1, 1000), nu=2.5)
    kernels = [first] * headroom.shape[1]
    while len(asked) <= max(stops):
        tuner, scores = "fmin_l_bfgs_b" if len(asked) % 12 == 0 else None, []
        for at, values in enumerate(headroom.T):
            model = GaussianProcessRegressor(
                kernels[at], alpha=1e-6, optimizer=tuner, normalize_y=True
            )
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                kernels[at] = model.fit(rows[asked], values[asked]).kernel_
                mean, deviation = model.predict(rows, return_std=True)
            scores.append(mean / (deviation + 1e-12))
        score = np.min(scores, axis=0)
        score[asked] = np.where((headroom[asked] >= 0).all(axis=1), np.inf, -np.inf)
        if len(asked) in stops:
            yield score > 0
        asked.append(int(np.abs(score).argmin()))
