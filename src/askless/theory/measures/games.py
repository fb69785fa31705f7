"""The measures that let a learner fail now and then, and toss coins.

For a given number of labels, learner against target is a finite zero-sum game. It is solved by
column generation: a linear program mixes the strategies found so far and gives the hardest prior on
targets, and a search of version spaces finds the best reply to that prior. The definitions are from
*On the Sample Complexity of Active Learning with Membership Queries*.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import ceil, inf, log

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog

from askless.errors import InputError
from askless.finite.bitsets import Effort, Exhausted, pack, unpack
from askless.finite.candidates import read_candidates
from askless.points import Bools, Floats, Indices
from askless.theory.finite import read_weights
from askless.theory.measures.result import Measure, effort_of, until_exhausted
from askless.theory.oracle import require_model
from askless.theory.sizes import require_share

Prior = tuple[float, ...]

# A chance this close to `risk`, or a mass this close to `error`, counts as equal to it.
_TIE = 1e-8
_LEAST_SHARE = 1e-6  # of `risk` and `error`, which keeps them well clear of `_TIE`
_MOST_CELLS = 2 * 10**7  # in the tables of version spaces; past it, the search ends with bounds
_SMOOTHING = 0.8
_MOST_CONCEPTS = 5_000  # `sample_complexity` holds the distance between every two


def randomized_identification_complexity(
    C: ArrayLike, pool: Iterable[int] | None = None, *, risk: float, time_limit: float | None = None
) -> Measure[Prior]:
    """The fewest random queries that leave the pool's labels open with a chance below `risk`.

    This is Appendix E's AIC. The witness is a prior on rows that defeats `lower` − 1 queries.
    """
    _require_resolved(risk=risk)
    effort, table = effort_of(time_limit), read_candidates(C)
    on_pool = table.matrix[:, table.test_indices(pool, "pool")]
    labelling = np.unique(on_pool, axis=0, return_inverse=True)[1].ravel()

    def identified(spaces: Bools, prior: Floats) -> Bools:
        differs = labelling != labelling[spaces.argmax(axis=1), None]
        return spaces & ~(spaces & differs).any(axis=1, keepdims=True)

    game = _Game(table.matrix, identified, effort)
    return game.fewest(1 - risk + _TIE, min(on_pool.shape[1], len(on_pool) - 1))


def sample_complexity(
    C: ArrayLike,
    error: float,
    risk: float,
    *,
    model: str = "synthesis",
    weights: ArrayLike = 1,
    time_limit: float | None = None,
) -> Measure[Prior]:
    """The fewest labels after which a concept within less than `error` is named, but for `risk`.

    This is Definition 1 for one known distribution, in proportion to `weights`, and so a lower
    bound on its supremum over all of them. The pool is every point with weight. The witness is a
    prior on rows that defeats `lower` − 1 labels.
    """
    _require_resolved(error=error, risk=risk)
    require_model(model)
    effort, matrix = effort_of(time_limit), read_candidates(C).matrix
    mass = read_weights(weights, np.ones(matrix.shape[1], dtype=bool))
    mass, support = mass / mass.sum(), mass > 0
    if len(matrix) > _MOST_CONCEPTS:
        raise InputError(f"{len(matrix):,} concepts are too many: keep to {_MOST_CONCEPTS:,}")
    lacks = (matrix * mass) @ ~matrix.T
    near = lacks + lacks.T < error - _TIE

    def best_output(spaces: Bools, prior: Floats) -> Bools:
        return spaces & near[((spaces * prior) @ near).argmax(axis=1)]

    askable = matrix if model == "synthesis" else matrix[:, support]
    game = _Game(askable, best_output, effort, mass[support] if model == "passive" else None)
    # A concept that is `error` away survives n random labels with a chance below e^(−n·error).
    passive = ceil(log(len(matrix) / risk) / error)
    enough = passive if model == "passive" else min(passive, len(matrix) - 1, int(support.sum()))
    return game.fewest(1 - risk - _TIE, enough)


@dataclass(frozen=True)
class _Game:
    """`winners(spaces, prior)` gives, for each version space, who succeeds if play ends there.

    The learner chooses among the matrix's columns, unless `mass` draws them at random.
    """

    matrix: Bools
    winners: Callable[[Bools, Floats], Bools]
    effort: Effort
    mass: Floats | None = None

    def fewest(self, goal: float, enough: int) -> Measure[Prior]:
        """The fewest labels with which every target succeeds with a chance of `goal` or more."""
        lower, upper, hardest = 0, enough, np.full(len(self.matrix), 1 / len(self.matrix))
        with until_exhausted():
            while lower < upper:
                labels = min(2 * lower, (lower + upper) // 2)  # short games are far cheaper
                if (prior := self._defeating_prior(labels, goal, hardest)) is None:
                    upper = labels
                else:
                    lower, hardest = labels + 1, prior
        return Measure(lower, upper, tuple(hardest.tolist()))

    def _defeating_prior(self, labels: int, goal: float, prior: Floats) -> Floats | None:
        """One under which no strategy reaches the goal, or None if a mixture reaches it for all."""
        spaces, children = self._version_spaces(labels)
        replies: list[Floats] = []
        hardest, least, success = prior, inf, -inf
        while success < goal:  # each turn adds a new strategy, and they are finite in number
            # The program's priors swing widely, so one nearer the hardest so far is tried first.
            for tried in _SMOOTHING * hardest + (1 - _SMOOTHING) * prior, prior:
                reply = self._best_reply(spaces, children, labels, tried)
                if reply @ tried < goal:
                    return tried
                if reply @ tried < least:
                    hardest, least = tried, float(reply @ tried)
                if reply @ prior > success + _TIE / 2:
                    break
            else:
                return None  # the mixture is within half a tie of the goal
            replies.append(reply)
            success, prior = _hardest_prior(np.array(replies))
        return None

    def _version_spaces(self, labels: int) -> tuple[Bools, Indices]:
        """Those within reach, the whole class first, and where each answer leads from each."""
        count, columns = len(self.matrix), pack(self.matrix.T)
        position = {2**count - 1: 0}
        leads: list[list[int]] = []
        for _ in range(labels):
            for alive in list(position)[len(leads) :]:
                self.effort.spend()
                if len(position) * (count + 2 * len(columns)) > _MOST_CELLS:
                    raise Exhausted
                sides = (side for yeses in columns for side in (alive & yeses, alive & ~yeses))
                leads.append([position.setdefault(side, len(position)) for side in sides])
        # The rest are reached only by the last label, so their entries are never followed.
        children = np.zeros((len(position), len(columns), 2), dtype=np.intp)
        children[: len(leads)] = np.reshape(leads, (-1, len(columns), 2))
        return unpack(position, count), children

    def _best_reply(self, spaces: Bools, children: Indices, labels: int, prior: Floats) -> Floats:
        """Each target's chance of success, under the strategy that is best for this prior."""
        self.effort.spend()
        winners, every = self.winners(spaces, prior), np.arange(len(spaces))
        value, choices = winners @ prior, []
        for _ in range(labels if self.mass is None else 0):
            self.effort.spend()
            worth = value[children[..., 0]] + value[children[..., 1]]
            value = worth.max(axis=1)
            choices.append(children[every, worth.argmax(axis=1)])
        reach = (every == 0).astype(float)  # the chance of each space, for a target that is in it
        for _ in range(labels):
            self.effort.spend()
            if self.mass is None:
                places, chances = choices.pop(), reach
            else:
                places, chances = children, np.outer(reach, self.mass)
            reach = np.bincount(places.ravel(), chances.repeat(2), minlength=len(spaces))
        return reach @ winners


def _hardest_prior(replies: Floats) -> tuple[float, Floats]:
    """The prior under which the best of these strategies does worst, and how well that one does."""
    strategies, targets = replies.shape
    solution = linprog(
        np.r_[1, np.zeros(targets)],
        A_ub=np.c_[-np.ones(strategies), replies],
        b_ub=np.zeros(strategies),
        A_eq=[np.r_[0, np.ones(targets)]],
        b_eq=[1],
        options={
            "primal_feasibility_tolerance": _TIE / 10,
            "dual_feasibility_tolerance": _TIE / 10,
        },
    ).x
    return solution[0], np.maximum(solution[1:], 0)


def _require_resolved(**shares: float) -> None:
    require_share(1, **shares)
    for name, share in shares.items():
        if share < _LEAST_SHARE:
            raise InputError(f"{name} {share} is lost in rounding: use {_LEAST_SHARE} or more")
