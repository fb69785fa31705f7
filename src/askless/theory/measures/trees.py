"""The measures that are the least depth of a decision tree."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

from numpy.typing import ArrayLike

from askless.errors import InputError
from askless.finite.bitsets import Concepts, Effort, Groups, Sides, Tests, members
from askless.finite.candidates import read_candidates
from askless.finite.cover import greedy_cover
from askless.finite.search import TreeSearch
from askless.finite.tree import Tree, grow
from askless.theory.measures.closures import intersections
from askless.theory.measures.result import Measure, Scheme, effort_of, until_exhausted
from askless.theory.measures.stars import one_star_number


def identification_complexity(
    C: ArrayLike,
    pool: Iterable[int] | None = None,
    *,
    synthesize: bool = True,
    time_limit: float | None = None,
) -> Measure[Tree]:
    """The fewest adaptive queries, in the pool or not, that always fix the pool's labels.

    This is AIC, Definition 6 of the synthesis paper. The witness is a tree of depth `upper`.
    With `synthesize=False`, queries stay in the pool.
    """
    effort = effort_of(time_limit)
    table = read_candidates(C)
    points = table.test_indices(pool, "pool")
    concepts = Concepts(table.matrix, points)
    tests = concepts.tests(None if synthesize else points)
    return _shallowest(concepts, tests, concepts, points.tolist(), effort)


def compression_size(
    C: ArrayLike, sample: Iterable[int], *, time_limit: float | None = None
) -> Measure[Tree]:
    """The fewest adaptive queries that certify a positive sample, for every target that holds it.

    This is Definition 2 of the Valiant paper. The witness is a tree of depth `upper`. At each of
    its leaves, either all concepts contain the sample or none does.
    """
    effort = effort_of(time_limit)
    table = read_candidates(C)
    points = table.test_indices(sample, "sample").tolist()
    concepts = Concepts(table.matrix)
    sides, enough = _certifying(concepts, points)
    return _shallowest(concepts, concepts.tests(), sides, enough, effort)


def worst_compression_size(C: ArrayLike, *, time_limit: float | None = None) -> Measure[Scheme]:
    """The largest `compression_size` of any sample. The witness's sample needs `lower` queries."""
    effort = effort_of(time_limit)
    matrix = read_candidates(C).matrix
    concepts = Concepts(matrix)
    star = one_star_number(matrix, time_limit=None if time_limit is None else time_limit / 4)
    tests = concepts.tests()
    lower, upper, scheme = 0, star.upper, Scheme((), grow(concepts, lambda _: None))
    with until_exhausted():
        # A sample matters only through the concepts that contain it, so closed samples suffice.
        for closed in chain([sum(1 << x for x in star.witness.points)], intersections(matrix)):
            if lower == upper:
                break
            effort.spend()
            sample = tuple(members(closed))
            sides, enough = _certifying(concepts, sample)
            if len(enough) <= lower:
                continue
            if not TreeSearch(concepts.everyone, tests, sides, effort).within(
                concepts.everyone, tests, lower
            ):
                size = _shallowest(concepts, tests, sides, enough, effort)
                if size.lower > lower:
                    lower, scheme = size.lower, Scheme(sample, size.witness)
                if size.value is None:
                    return Measure(lower, upper, scheme)
        upper = lower
    return Measure(lower, upper, scheme)


def _certifying(concepts: Concepts, sample: Iterable[int]) -> tuple[Sides, list[int]]:
    """The concepts that contain a sample, and a few of its points that only they contain."""
    points = list(sample)
    sides = Sides(concepts.fitting(points, [True] * len(points)), concepts.everyone)
    if not sides.inside:
        raise InputError(f"no concept is 1 on all of the sample {points!s:.80}: drop some points")
    return sides, greedy_cover(sides.outside, {concepts.saying(x, False): x for x in points})


def _shallowest(
    concepts: Concepts, tests: Tests, groups: Groups, enough: list[int], effort: Effort
) -> Measure[Tree]:
    """Asking the points of `enough` in turn tells the groups apart: that is the tree to beat."""
    search = TreeSearch(concepts.everyone, tests, groups, effort)
    with until_exhausted():
        search.run(len(enough))

    def planned(alive: int) -> int | None:
        return search.plan[alive][1] if alive in search.plan else None

    def in_turn(alive: int) -> int | None:
        if groups.count(alive) <= 1:
            return None
        return next(x for x in enough if 0 < alive & concepts.says_yes[x] < alive)

    beaten = search.root in search.plan and search.depth(search.root) <= len(enough)
    tree = grow(concepts, planned if beaten else in_turn)
    return Measure(search.lower, tree.depth, tree)
