"""The classes that closure learners output."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askless.errors import InputError
from askless.finite.bitsets import Concepts, pack, unpack
from askless.finite.candidates import read_candidates
from askless.points import Bools
from askless.theory.sizes import require_count

MOST_SETS = 2**20


def intersection_closure(C: ArrayLike) -> NDArray[np.uint8]:
    """Every intersection of one or more concepts, as sorted distinct rows.

    All-ones is there only if it is a concept. The VC dimension of the result is `one_star_number`.
    """
    matrix = read_candidates(C).matrix
    closed: list[int] = []
    for points in intersections(matrix):
        closed.append(points)
        _require_few(len(closed), "intersections", "one_star_number gives their VC dimension")
    return _sorted_rows(closed, matrix.shape[1])


def query_closure(C: ArrayLike, k: int, *, yes_only: bool = False) -> NDArray[np.uint8]:
    """The sets that at most `k` answers force to be positive, as sorted distinct rows.

    This is Definition 14 of the Valiant paper. With `yes_only`, all the answers are yes.
    """
    require_count(0, k=k)
    concepts = Concepts(read_candidates(C).matrix)
    noes = [concepts.everyone ^ yeses for yeses in concepts.says_yes]
    answers = set(concepts.says_yes if yes_only else concepts.says_yes + noes)
    seen, newest = {0, concepts.everyone}, {concepts.everyone}
    for _ in range(min(k, len(noes))):
        reached: set[int] = set()
        for alive in newest:
            reached |= {alive & answer for answer in answers} - seen
            _require_few(len(seen) + len(reached), "version spaces", "use a smaller k")
        seen |= reached
        newest = reached
    forced = {sum(1 << x for x, no in enumerate(noes) if not alive & no) for alive in seen - {0}}
    return _sorted_rows(list(forced), len(noes))


def intersections(matrix: Bools) -> Iterator[int]:
    """Each intersection of one or more rows once, as a set of columns. The rows come first."""
    rows = list(dict.fromkeys(pack(matrix)))
    yield from rows
    closed: set[int] = set()
    given = set(rows)
    for row in rows:
        new = {row, *(row & other for other in closed)} - closed
        yield from new - given
        closed |= new


def _require_few(count: int, what: str, remedy: str) -> None:
    if count > MOST_SETS:
        raise InputError(f"the class has over {MOST_SETS:,} {what}, too many to list: {remedy}")


def _sorted_rows(sets: list[int], width: int) -> NDArray[np.uint8]:
    rows = unpack(sets, width).view(np.uint8)
    return rows[np.lexsort(np.packbits(rows, axis=1).T[::-1])]
