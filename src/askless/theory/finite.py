"""What both papers do with a finite class: cut it by answers, walk a tree, find a least cover."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import InputError
from askless.finite.bitsets import Effort, Exhausted, Groups, Tests
from askless.finite.candidates import read_candidates
from askless.finite.cover import cover, whole_cuts
from askless.finite.tree import Leaf, Tree
from askless.points import Bools, Floats, Indices
from askless.theory.oracle import Ask

Columns = Sequence[int] | Indices

SEARCH_SECONDS = 20  # for each search for an optimal tree or set


def read(concepts: ArrayLike, columns: Columns | None, what: str) -> tuple[Bools, list[int]]:
    """A checked class, and the distinct columns of a pool or sample. None means every column."""
    table = read_candidates(concepts)
    return table.matrix, table.test_indices(columns, what).tolist()


def read_labels(labels: ArrayLike, count: int | None = None, what: str = "labels") -> Bools:
    """A checked row of 0s and 1s, as Booleans: NumPy would take integers for indices."""
    row = np.asarray(labels)
    if row.ndim != 1 or not ((row == 0) | (row == 1)).all():
        raise InputError(f"{what} must be a row of 0s and 1s, or of Booleans, not {labels!r:.80}")
    if count not in (None, len(row)):
        raise InputError(f"{what} must cover each of the {count} points, not {len(row)}")
    return row.astype(bool)


def read_weights(weights: ArrayLike, support: Bools) -> Floats:
    """Each point's mass, in proportion to one weight for all or one each, and 0 off the support."""
    if np.shape(weights) not in ((), support.shape):
        raise InputError(f"give one weight for each of the {len(support)} points")
    mass = support * np.asarray(weights, dtype=float)
    if not (0 < mass.sum() < np.inf and mass.min() >= 0):
        raise InputError("give finite weights, none negative, with some on a positive point")
    return mass


def version_space(concepts: ArrayLike, transcript: Mapping[int, bool]) -> Bools:
    """The concepts that give these answers."""
    matrix, points = read(concepts, list(transcript), "transcript")
    answers = read_labels([transcript[point] for point in points], what="answers")
    return matrix[(matrix[:, points] == answers).all(axis=1)]


def follow(tree: Tree, ask: Ask[int]) -> Leaf:
    while not isinstance(tree, Leaf):
        tree = tree.yes if ask(tree.test) else tree.no
    return tree


def least_cover(wanted: int, cuts: Tests, groups: Groups | None = None) -> list[int]:
    """The fewest points whose cuts hold all of `wanted`, or all but one of its `groups`."""
    effort = Effort(SEARCH_SECONDS)
    tries = (cover(wanted, list(cuts), most, effort, groups) for most in count())
    try:
        return whole_cuts(next(parts for parts in tries if parts is not None), cuts)
    except (Exhausted, RecursionError):
        raise InputError("this class is too large for an exact search: use fewer points") from None
