"""Labelling a pool of a finite class: by halving (Section 5), and at random (Appendix E).

Each learner returns the labels of the pool, in the pool's order. None means every column.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import floor

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import AssumptionViolated
from askless.finite.bitsets import Concepts
from askless.finite.tree import Leaf
from askless.points import Bools
from askless.theory import measures
from askless.theory.finite import (
    SEARCH_SECONDS,
    Columns,
    least_cover,
    read,
    read_labels,
    version_space,
)
from askless.theory.oracle import Ask, Oracle
from askless.theory.sizes import require_count, require_share


def teaching_set(concepts: ArrayLike, pool: Columns | None, labels: ArrayLike) -> list[int]:
    """Definition 4: the fewest pool points at which these labels leave one labelling or none.

    `labels` has an entry for every column, and need not be a concept.
    """
    matrix, points = read(concepts, pool, "pool")
    labelling = read_labels(labels, matrix.shape[1])
    grouped = Concepts(matrix, np.array(points, dtype=np.intp))
    cuts = {grouped.saying(point, not labelling[point]): point for point in points}
    return least_cover(grouped.everyone, cuts, grouped)


def membership_halving_rounds(
    concepts: ArrayLike, pool: Columns | None, ask: Ask[int]
) -> Iterator[Bools]:
    """The version space before and after each round, which teaches the majority vote.

    If an answer differs from the vote, half the labellings go. If none does, one is left.
    """
    (alive, points), oracle = read(concepts, pool, "pool"), Oracle(ask)
    alive = alive[np.unique(alive[:, points], axis=0, return_index=True)[1]]
    yield alive
    while len(alive) > 1:
        vote = 2 * alive.sum(axis=0) >= len(alive)
        all(oracle(point) == vote[point] for point in teaching_set(alive, points, vote))
        yield (alive := version_space(alive, oracle.transcript))


def membership_halving(concepts: ArrayLike, pool: Columns | None, ask: Ask[int]) -> Bools:
    """A pool learner that spends at most XTD queries on each halving."""
    *_, alive = membership_halving_rounds(concepts, pool, ask)
    return _labels(alive, pool)


def halving_learner(concepts: ArrayLike, pool: Columns | None, ask: Ask[int]) -> Bools:
    """Definition 7: at most ⌈log |C_S|⌉ rounds, each of at most SHD queries fixed in advance."""
    alive, points = read(concepts, pool, "pool")
    while len(alive) and measures.count_labellings(alive, points) > 1:
        halving = measures.halving_size(alive, points, time_limit=SEARCH_SECONDS).witness.points
        alive = version_space(alive, {point: Oracle(ask)(point) for point in halving})
    return _labels(alive, pool)


def halving_set_from_tree(concepts: ArrayLike, pool: Columns | None = None) -> list[int]:
    """Theorem 2: the queries in an optimal tree's top r levels, r = depth − ⌊log(|C_S|/2)⌋.

    A subtree below them is too shallow to hold more than half of the labellings.
    """
    labellings = measures.count_labellings(concepts, pool)
    tree = measures.identification_complexity(concepts, pool, time_limit=SEARCH_SECONDS).witness
    level, queries = [tree], set()
    for _ in range(tree.depth - (labellings.bit_length() - 2)):
        nodes = [node for node in level if not isinstance(node, Leaf)]
        queries |= {node.test for node in nodes}
        level = [child for node in nodes for child in (node.no, node.yes)]
    return sorted(queries)


def random_learner(
    concepts: ArrayLike, pool: Columns | None, ask: Ask[int], queries: int, rng: np.random.Generator
) -> Bools | None:
    """Appendix E: ask distinct random pool points. None if they leave the labels open."""
    require_count(0, queries=queries)
    (matrix, points), oracle = read(concepts, pool, "pool"), Oracle(ask)
    chosen = rng.choice(points, min(queries, len(points)), replace=False).tolist()
    alive = version_space(matrix, {point: oracle(point) for point in chosen})
    return _labels(alive, pool) if (alive[:, points] == alive[:1, points]).all() else None


def randomized_singleton_queries(size: int, risk: float | Fraction) -> int:
    """The fewest random queries that find a singleton, failing with a chance below `risk`."""
    require_count(size=size)
    require_share(risk=risk)
    return min(size - 1, floor((1 - Fraction(str(risk))) * size) + 1)


def closest_concept(concepts: ArrayLike, improper: ArrayLike, unlabelled: Columns | None) -> Bools:
    """Appendix D, repaired: the concept nearest an improper output. The error about doubles."""
    matrix, points = read(concepts, unlabelled, "unlabelled")
    output = read_labels(improper, matrix.shape[1], "improper")
    drawn = points if unlabelled is None else list(unlabelled)  # repeats count here
    draws = np.bincount(np.array(drawn, dtype=np.intp), minlength=len(output))
    return matrix[np.argmin((matrix != output) @ draws)]


def _labels(alive: Bools, pool: Columns | None) -> Bools:
    if not len(alive):
        raise AssumptionViolated("no concept of the class gives these answers")
    return alive[0] if pool is None else alive[0, np.array(list(pool), dtype=np.intp).ravel()]
