"""The classes that the two papers name, as Boolean matrices with one concept a row.

Points, trees and leaves are numbered from 0. The bump class lives in `askless.theory.bumps`;
`bump_block` is its finite part.
"""

from __future__ import annotations

from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag

from askless.errors import InputError
from askless.points import Bools
from askless.theory import bumps
from askless.theory.sizes import require_count

_MOST_CELLS = 10**8
_LARGEST_WEIGHT = {1: 1, 2: 1, 3: 2, 4: 3, 5: 5}  # that a halfspace on the d-cube needs


def thresholds(n: int) -> Bools:
    """Concept i is {x ≥ i}, for i = 0, …, n."""
    _require_size(n, power=2)
    return np.arange(n) >= np.arange(n + 1)[:, None]


def intervals(n: int, *, empty: bool = False) -> Bools:
    """The runs of consecutive points. The synthesis paper's Example 2 has no empty one."""
    _require_size(n, power=3)
    first, last = np.triu_indices(n)
    runs = (np.arange(n) >= first[:, None]) & (np.arange(n) <= last[:, None])
    return np.vstack([runs, np.zeros((int(empty), n), dtype=bool)])


def singletons(n: int, *, empty: bool = False) -> Bools:
    _require_size(n, power=2)
    return np.eye(n + empty, n, dtype=bool)


def co_singletons(n: int, *, full: bool = False) -> Bools:
    """Concept i lacks point i. With `full`, all-ones comes last (Theorem 4.4(1))."""
    return ~singletons(n, empty=full)


def two_slice(n: int) -> Bools:
    """Theorem 4.4(2). Column x is (x, 0), true if x ≠ i; column n + x is (x, 1), true if x ≥ i."""
    return np.hstack([co_singletons(n), thresholds(n)[:n]])


def all_subsets(n: int) -> Bools:
    """Row j spells j in binary. These are the finite sets of Theorem 4.4(3), seen on n points."""
    _require_size(n, power=1, doublings=1)
    return np.array(list(product((False, True), repeat=n)))


def monotone_conjunctions(d: int) -> Bools:
    """On the d-cube, with points as bit masks: concept j holds where all bits of j are set."""
    _require_size(d, doublings=2)
    masks = np.arange(2**d, dtype=np.uint16)
    return (masks & masks[:, None]) == masks[:, None]


def cube_halfspaces(d: int) -> Bools:
    """Proposition 1.7. Column j is the corner `all_subsets(d)[j]`."""
    if d not in _LARGEST_WEIGHT:
        raise InputError(f"halfspaces are listed for cubes of 1 to 5 dimensions, not {d!r}")
    top = _LARGEST_WEIGHT[d]
    sums = np.array(list(product(range(-top, top + 1), repeat=d))) @ all_subsets(d).T
    bits = 1 << np.arange(2**d)
    masks = np.unique([(sums >= level) @ bits for level in range(-d * top, d * top + 2)])
    return masks[:, None] & bits > 0


def parities(n: int) -> Bools:
    """Remark 4. The pool is the first 2^n columns; the last n give the hidden bits away."""
    _require_size(n, doublings=2)
    bits = all_subsets(n).astype(np.uint8)
    return np.hstack([bits @ bits.T % 2, bits]) > 0


def forest(n: int) -> Bools:
    """Section 5.2: n tree indices, then n bit vertices a tree, then 2^n leaves a tree."""
    _require_size(n, power=2, doublings=2)
    parts = np.ones((2**n, 1), dtype=bool), all_subsets(n), singletons(2**n)
    return np.hstack([disjoint_union(*[part] * n) for part in parts])


def forest_leaves(n: int) -> list[int]:
    """The columns of `forest(n)` that make up the paper's pool."""
    return list(range(n + n * n, n + n * n + n * 2**n))


def disjoint_union(*parts: ArrayLike) -> Bools:
    """Appendix G: the domains side by side, with each concept false outside its own."""
    return block_diag(*parts).astype(bool)


def wild_closures(n: int) -> Bools:
    """Theorem A.11, cut down so that its one-point closures shatter q_0, …, q_(n-1).

    Columns are q_0, …, q_n and then r_A for each row A of `all_subsets(n)`. The spare q_n gives
    the full set A a concept.
    """
    _require_size(n, power=1, doublings=2)
    subset, missing = np.nonzero(~np.pad(all_subsets(n), ((0, 0), (0, 1))))
    return np.hstack([co_singletons(n + 1)[missing], singletons(2**n)[subset]])


def bump_block(k: int) -> Bools:
    """Block k of the bump class, seen on the markers inside it and then on its k peaks."""
    _require_size(k, power=2, doublings=2)
    indices = np.array(bumps.block(k))
    on_peaks = (indices[:, None] - indices[0]) % k == np.arange(k)
    return np.hstack([indices[:, None] > indices[:-1], on_peaks])


def _require_size(n: int, power: int = 0, doublings: int = 0) -> None:
    """For a matrix of about n^power · 2^(n·doublings) cells."""
    require_count(size=n)
    if power * np.log2(float(n)) + doublings * n > np.log2(_MOST_CELLS):
        raise InputError(
            f"size {n} makes a matrix of over {_MOST_CELLS:,} cells: use a smaller one"
        )
