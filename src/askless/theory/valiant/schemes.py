"""Adaptive-query compression schemes (Definition 2), and the conversions of Theorem 1.1.

A scheme is a function of a positive sample and the membership oracle. It returns nothing: its
product is the transcript, whose closure must contain the sample.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import AssumptionViolated, InputError
from askless.finite.bitsets import pack
from askless.finite.candidates import read_candidates
from askless.points import Bools, Indices
from askless.theory import measures
from askless.theory.finite import SEARCH_SECONDS, Columns, follow, least_cover, read, version_space
from askless.theory.oracle import Ask, Oracle
from askless.theory.sizes import require_count, require_share
from askless.theory.valiant.model import Draw, Learner, closure, targets_of

Scheme = Callable[[Columns, Ask[int]], object]

_MOST_SEEDS = 200  # a learner as good as Theorem 3.7 needs works on every second seed
_MOST_PAIR_CELLS = 10**8


def certify(concepts: ArrayLike, scheme: Scheme, sample: Columns, ask: Ask[int]) -> Bools:
    """Run a scheme, and return the closure of its transcript."""
    matrix, points = read(concepts, sample, "sample")
    scheme(points, oracle := Oracle(ask))
    return closure(matrix, oracle.transcript)


def optimal_scheme(concepts: ArrayLike) -> Scheme:
    """Follows the tree of `compression_size`, or the best that it finds in `SEARCH_SECONDS`."""
    rows = read_candidates(concepts).matrix
    size = cache(lambda sample: measures.compression_size(rows, sample, time_limit=SEARCH_SECONDS))
    return lambda sample, ask: follow(size(frozenset(sample)).witness, ask)


def minimal_star(concepts: ArrayLike, sample: Columns) -> list[int]:
    """Proposition 1.3: an inclusion-minimal part of the sample with the same closure."""
    matrix, points = read(concepts, sample, "sample")
    targets_of(matrix, points)
    lacking = (~matrix[:, points]).sum(axis=1)  # how many kept points each concept lacks
    kept = []
    for point in points:
        if (~matrix[:, point] & (lacking == 1)).any():
            kept.append(point)
        else:
            lacking -= ~matrix[:, point]
    return kept


def nonadaptive_scheme(concepts: ArrayLike) -> Scheme:
    """Proposition 1.3: at most s₁ queries, all from the sample and all chosen in advance."""
    return lambda sample, ask: [ask(point) for point in minimal_star(concepts, sample)]


def least_nonadaptive(concepts: ArrayLike, sample: Columns) -> list[int]:
    """Remark 3.3: the fewest points, fixed in advance, that certify the sample for every target."""
    matrix, points = read(concepts, sample, "sample")
    targets, others = targets_of(matrix, points), matrix[~matrix[:, points].all(axis=1)]
    if len(targets) * others.size > _MOST_PAIR_CELLS:
        raise InputError(f"{len(matrix):,} concepts are too many to compare: use minimal_star")
    tells_apart = (targets[:, None] != others).reshape(-1, matrix.shape[1]).T
    cuts = {pairs: point for point, pairs in enumerate(pack(tells_apart))}
    return least_cover(2 ** tells_apart.shape[1] - 1, cuts)


def uniform_learner(
    concepts: ArrayLike, learner_at: Callable[[float, float], Learner], error: float, risk: float
) -> Learner:
    """Theorem 3.5: a learner whose output is valid for every consistent concept at once."""
    require_share(error=error, risk=risk)
    return learner_at(error, risk / measures.count_labellings(concepts))


def weak_scheme(concepts: ArrayLike, learner: Learner) -> Scheme:
    """Theorem 3.7: run a learner on one fixed stream of the sample, to certify a third of it.

    The theorem says that a good stream exists. Here seeds are tried against every possible target
    until one is found, so the learner must depend only on its examples and answers.
    """
    matrix = read_candidates(concepts).matrix

    @cache
    def good_seed(sample: tuple[int, ...]) -> int:
        targets = targets_of(matrix, sample)
        for seed in range(_MOST_SEEDS):
            runs = (_compiled_run(learner, sample, seed, Oracle(target)) for target in targets)
            if all(3 * closure(matrix, run)[list(sample)].sum() >= len(sample) for run in runs):
                return seed
        raise InputError(
            f"on none of {_MOST_SEEDS} seeds does the learner certify a third of the sample for "
            "every target: give it more examples, or boost it"
        )

    def scheme(sample: Columns, ask: Ask[int]) -> None:
        if points := tuple(read(matrix, sample, "sample")[1]):
            _compiled_run(learner, points, good_seed(points), Oracle(ask))

    return scheme


def full_scheme(concepts: ArrayLike, weak: Scheme) -> Scheme:
    """Theorem 3.6: repeat a weak scheme on what is not yet certified."""

    def scheme(sample: Columns, ask: Ask[int]) -> None:
        (matrix, left), oracle = read(concepts, sample, "sample"), Oracle(ask)
        targets = targets_of(matrix, left)
        while left:
            weak(left, oracle)
            if not len(version_space(targets, oracle.transcript)):
                return  # the target is from another class, as Theorem A.8 allows
            certified = closure(matrix, oracle.transcript)
            if not certified[left].any():
                raise InputError(f"the weak scheme certifies none of the points {left!s:.80}")
            left = [point for point in left if not certified[point]]

    return scheme


def scheme_learner(concepts: ArrayLike, scheme: Scheme, count: int) -> Learner:
    """Theorem 3.9: output the closure of the transcript. `scheme_size` gives the count."""
    require_count(0, count=count)
    return lambda draw, ask: certify(concepts, scheme, draw(count), ask)


def union_learner(parts: Sequence[tuple[ArrayLike, Scheme]], count: int) -> Learner:
    """Theorem A.8, for a target in one of several classes, each given with its scheme."""
    require_count(0, count=count)
    classes = [(read_candidates(concepts).matrix, scheme) for concepts, scheme in parts]
    if len(widths := {matrix.shape[1] for matrix, _ in classes}) != 1:
        raise InputError(f"give classes on one domain, not on {sorted(widths)} points")

    def learn(draw: Draw, ask: Ask[int]) -> Bools:
        sample = np.asarray(draw(count), dtype=np.intp)
        possible = [(matrix, scheme) for matrix, scheme in classes if _holds(matrix, sample)]
        closures = [certify(matrix, scheme, sample, ask) for matrix, scheme in possible]
        # A closure that misses an example shows that the target is not in that class.
        kept = [certified for certified in closures if certified[sample].all()]
        if not kept:
            raise AssumptionViolated("no concept of these classes gives these examples and answers")
        return np.logical_and.reduce(kept)

    return learn


def _holds(concepts: Bools, sample: Indices) -> bool:
    return bool(concepts[:, sample].all(axis=1).any())


def _compiled_run(
    learner: Learner, sample: tuple[int, ...], seed: int, oracle: Oracle[int]
) -> dict[int, bool]:
    """The transcript of a learner whose examples are a fixed stream, each queried as it is used."""
    rng = np.random.default_rng(seed)

    def draw(count: int) -> Indices:
        drawn = rng.choice(sample, count)
        for point in drawn.tolist():
            oracle(point)
        return drawn

    learner(draw, oracle)
    if not any(point in oracle.transcript for point in sample):
        oracle(sample[0])  # Definition 12 exempts the empty concept, which this rules out
    return oracle.transcript
