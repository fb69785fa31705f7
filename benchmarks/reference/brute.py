"""Slow, literal reference for the measures of the Valiant and synthesis papers.

A class is a list of 0/1 tuples: rows are concepts, columns are domain points.
A pool or sample is a sequence of column indices. Repeated rows change nothing.
The papers leave the empty class undefined; here a maximum over nothing is 0.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import TypeVar

T = TypeVar("T")
Row = tuple[int, ...]
Class = Sequence[Row]
Points = Sequence[int]


def domain(C: Class) -> range:
    return range(len(C[0]) if C else 0)


def subsets(items: Iterable[T], most: int | None = None) -> Iterator[tuple[T, ...]]:
    """All subsets with at most `most` members, smallest first."""
    pool = list(items)
    for k in range(len(pool) + 1):
        if most is None or k <= most:
            yield from combinations(pool, k)


def project(C: Iterable[Row], S: Points) -> set[Row]:
    """The distinct labelings of S."""
    return {tuple(f[x] for x in S) for f in C}


def agree(C: Iterable[Row], h: Row, U: Points) -> list[Row]:
    """The version space: concepts equal to h on U."""
    return [f for f in C if all(f[x] == h[x] for x in U)]


def vc(C: Class) -> int:
    return max((len(S) for S in subsets(domain(C)) if len(project(C, S)) == 2 ** len(S)), default=0)


def is_star(patterns: set[Row], centre: Row) -> bool:
    """The centre occurs, and so does each of its one-point flips."""
    flips = ((*centre[:i], 1 - b, *centre[i + 1 :]) for i, b in enumerate(centre))
    return centre in patterns and all(p in patterns for p in flips)


def star(C: Class) -> int:
    """Synthesis paper, Definition 2."""
    best = 0
    for S in subsets(domain(C)):
        patterns = project(C, S)
        if any(is_star(patterns, centre) for centre in patterns):
            best = len(S)
    return best


def one_star(C: Class) -> int:
    """Valiant paper, Definitions 10 and 11; the centre concept h0 is required."""
    stars = (S for S in subsets(domain(C)) if is_star(project(C, S), (1,) * len(S)))
    return max(map(len, stars), default=0)


def intersection_closure(C: Class) -> list[Row]:
    """Intersections of NON-EMPTY subfamilies: all-ones is not added."""
    closed = set(C)
    while True:
        new = {tuple(a & b for a, b in zip(f, g, strict=True)) for f in closed for g in C} - closed
        if not new:
            return sorted(closed)
        closed |= new


def teach(C: Class, h: Row, S: Points, allowed: Points) -> int:
    """Fewest allowed points whose h-labels leave at most one labeling of S."""
    return next(len(U) for U in subsets(allowed) if len(project(agree(C, h, U), S)) <= 1)


def td_on(C: Class, S: Points) -> int:
    """max over h in C of TD(h, C, S)."""
    return max((teach(C, h, S, S) for h in C), default=0)


def xtd_on(C: Class, S: Points) -> int:
    """max over every h of TD(h, C, S); only the labels on S matter."""
    rows, cols = list(project(C, S)), range(len(S))
    return max(teach(rows, h, cols, cols) for h in product((0, 1), repeat=len(S)))


def td(C: Class, m: int) -> int:
    """Definition 4. An m-tuple may repeat points, so S has AT MOST m members."""
    return max(td_on(C, S) for S in subsets(domain(C), m))


def xtd(C: Class, m: int) -> int:
    return max(xtd_on(C, S) for S in subsets(domain(C), m))


def std(C: Class, S: Points) -> int:
    """Definition 5 on one pool: h is any labeling of the WHOLE domain."""
    X = domain(C)
    return max(teach(C, h, S, X) for h in product((0, 1), repeat=len(X)))


def splits(V: frozenset[Row], X: Points) -> Iterator[tuple[frozenset[Row], frozenset[Row]]]:
    """The two answers to each query on which V disagrees."""
    for x in X:
        ones = frozenset(f for f in V if f[x])
        if ones and ones != V:
            yield V - ones, ones


def aic(C: Class, S: Points) -> int:
    """Definition 6 on one pool: least depth of a query tree that fixes the labels of S."""

    @cache
    def depth(V: frozenset[Row]) -> int:
        if len(project(V, S)) <= 1:
            return 0
        return 1 + min(max(depth(a), depth(b)) for a, b in splits(V, domain(C)))

    return depth(frozenset(C))


def halve(C: Class, V: Class, S: Points) -> int:
    """Fewest non-adaptive queries leaving at most ceil(|V_S| / 2) labelings for every f in C."""
    goal = (len(project(V, S)) + 1) // 2
    return next(
        len(U)
        for U in subsets(domain(C))
        if all(len(project(agree(V, f, U), S)) <= goal for f in C)
    )


def shd(C: Class, S: Points) -> int:
    """Definition 7 on one pool: the worst case over EVERY subset V of C."""
    return max(halve(C, V, S) for V in subsets(set(C)))


def shd_top(C: Class, S: Points) -> int:
    """Definition 7 with V = C only."""
    return halve(C, C, S)


def compression(C: Class, S: Points) -> int:
    """Valiant paper, Definition 2: least depth of a scheme for the positive sample S."""
    positive = frozenset(f for f in C if all(f[x] for x in S))
    if not positive:
        raise ValueError("no concept contains the sample")

    @cache
    def depth(V: frozenset[Row]) -> int:
        # V is cut by the answers alone, never by S.
        if not V & positive:  # no target containing S gives these answers
            return 0
        if positive >= V:  # S is certified
            return 0
        return 1 + min(max(depth(a), depth(b)) for a, b in splits(V, domain(C)))

    return depth(frozenset(C))


def realizable_samples(C: Class) -> Iterator[tuple[int, ...]]:
    return (S for S in subsets(domain(C)) if any(all(f[x] for x in S) for f in C))


def worst_compression(C: Class) -> int:
    return max((compression(C, S) for S in realizable_samples(C)), default=0)
