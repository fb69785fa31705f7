"""What both papers do with a finite class: cut it by answers, walk a tree, find a least cover."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count

from numpy.typing import ArrayLike

from askless.errors import InputError
from askless.finite.bitsets import Effort, Exhausted, Groups, Tests
from askless.finite.candidates import read_candidates
from askless.finite.cover import cover, whole_cuts
from askless.finite.tree import Leaf, Tree
from askless.points import Bools, Indices
from askless.theory.oracle import Ask

Columns = Sequence[int] | Indices

SEARCH_SECONDS = 20  # for each search for an optimal tree or set


def read(concepts: ArrayLike, columns: Columns, what: str) -> tuple[Bools, list[int]]:
    """A checked class, and the distinct columns of a pool or sample."""
    table = read_candidates(concepts)
    return table.matrix, table.test_indices(columns, what).tolist()


def read_labels(labels: ArrayLike, concepts: Bools) -> Bools:
    """A checked labelling of every column, in the class or not."""
    [row] = read_candidates([labels]).matrix
    if len(row) != concepts.shape[1]:
        raise InputError(f"give a label for each of the {concepts.shape[1]} points, not {len(row)}")
    return row


def version_space(concepts: Bools, transcript: Mapping[int, bool]) -> Bools:
    """The concepts that give these answers."""
    return concepts[(concepts[:, list(transcript)] == list(transcript.values())).all(axis=1)]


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
