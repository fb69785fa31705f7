"""Valiant's model on a finite domain (Definitions 1 and 3 to 8), and the closure learner.

A learner is a function of two oracles: `draw(count)` gives positive examples and `ask(point)`
answers a membership query. Points are column indices, and the output is a Boolean row.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import InputError
from askless.finite.candidates import read_candidates
from askless.points import Bools, Floats, Indices
from askless.theory.finite import Columns, read, read_labels, read_weights, version_space
from askless.theory.oracle import Ask
from askless.theory.sizes import require_count

Draw = Callable[[int], Indices]
Learner = Callable[[Draw, Ask[int]], Bools]


def examples(target: ArrayLike, rng: np.random.Generator, weights: ArrayLike = 1) -> Draw:
    """The example oracle: the distribution in proportion to `weights`, inside the target."""
    cumulative = np.cumsum(_mass(target, weights))
    return lambda count: cumulative.searchsorted(rng.random(count) * cumulative[-1], side="right")


def missed_mass(output: ArrayLike, target: ArrayLike, weights: ArrayLike = 1) -> float:
    mass = _mass(target, weights)
    return float(mass[~read_labels(output, len(mass), "output")].sum() / mass.sum())


def succeeds(
    output: ArrayLike, target: ArrayLike, error: float | Fraction, weights: ArrayLike = 1
) -> bool:
    """No false positive anywhere in the domain, and at most `error` of the mass missed."""
    accurate = missed_mass(output, target, weights) <= float(error)
    return accurate and bool((read_labels(output) <= read_labels(target)).all())


def examples_first(learner: Learner, count: int) -> Learner:
    """Remark 2.1: draw all `count` examples before any query, and allow no more."""

    def learn(draw: Draw, ask: Ask[int]) -> Bools:
        return learner(replay(draw(count)), ask)

    return learn


def replay(stream: Indices) -> Draw:
    """An example oracle that deals out a fixed stream."""
    dealt = 0

    def draw(count: int) -> Indices:
        nonlocal dealt
        dealt += count
        if dealt > len(stream):
            raise InputError(f"the learner went over its budget of {len(stream)} examples")
        return stream[dealt - count : dealt]

    return draw


def closure(concepts: ArrayLike, transcript: Mapping[int, bool]) -> Bools:
    """The points that the answers certify. With no concept left, that is the whole domain."""
    return np.logical_and.reduce(version_space(concepts, transcript))


def targets_of(concepts: ArrayLike, sample: Columns) -> Bools:
    """V(S): the concepts that could have given this positive sample."""
    matrix, points = read(concepts, sample, "sample")
    targets = matrix[matrix[:, points].all(axis=1)]
    if not len(targets):
        raise InputError(f"no concept contains the sample {points!s:.80}")
    return targets


def closure_learner(concepts: ArrayLike, count: int) -> Learner:
    """Theorem 2.3: no queries, only the intersection of all concepts that hold the examples."""
    require_count(0, count=count)
    matrix = read_candidates(concepts).matrix
    return lambda draw, ask: np.logical_and.reduce(targets_of(matrix, draw(count)))


def _mass(target: ArrayLike, weights: ArrayLike) -> Floats:
    return read_weights(weights, read_labels(target, what="target"))
