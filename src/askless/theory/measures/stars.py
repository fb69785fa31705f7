"""Star numbers, and the teaching dimensions that equal them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from numpy.typing import ArrayLike

from askless.finite.bitsets import Concepts, Effort
from askless.finite.candidates import read_candidates
from askless.theory.measures.result import Measure, Star, effort_of, until_exhausted
from askless.theory.sizes import require_count


def star_number(C: ArrayLike, *, time_limit: float | None = None) -> Measure[Star]:
    """The most points on which some concept has, for each point, one that differs only there."""
    return _of_class(C, (True, False), math.inf, time_limit)


def one_star_number(C: ArrayLike, *, time_limit: float | None = None) -> Measure[Star]:
    """The star number when the centre must be 1 on every point of the star."""
    return _of_class(C, (True,), math.inf, time_limit)


def teaching_dimension(C: ArrayLike, m: int, *, time_limit: float | None = None) -> Measure[Star]:
    """The most points of a pool of at most `m` that it takes to teach a concept on that pool.

    This is min(star number, m), by Proposition 2 of the synthesis paper, and is computed so.
    The witness is a star: on that pool, its centre is taught by no fewer than all the points.
    """
    require_count(0, m=m)
    return _of_class(C, (True, False), int(m), time_limit)


def extended_teaching_dimension(
    C: ArrayLike, m: int, *, time_limit: float | None = None
) -> Measure[Star]:
    """`teaching_dimension` over all labellings, in the class or not. The two are always equal."""
    return teaching_dimension(C, m, time_limit=time_limit)


def _of_class(
    C: ArrayLike, centre_labels: tuple[bool, ...], most: float, time_limit: float | None
) -> Measure[Star]:
    effort = effort_of(time_limit)
    concepts = Concepts(read_candidates(C).matrix)
    return largest_star(concepts, range(len(concepts.says_yes)), centre_labels, most, effort)


def largest_star(
    concepts: Concepts,
    points: Sequence[int],
    centre_labels: tuple[bool, ...],
    most: float,
    effort: Effort,
) -> Measure[Star]:
    """The size of the largest star on these points, or `most` if that is less."""
    # An arm is a point with the centre's label there, held as the concepts that agree with it.
    arms = {concepts.saying(x, label): x for x in reversed(points) for label in centre_labels}
    upper = min(len(concepts.tests(points)), len(concepts.rows) - 1, most)
    search = _StarSearch(int(upper), effort)
    with until_exhausted():
        search.run(concepts.everyone, [arm for arm in arms if 0 < arm < concepts.everyone])
    chosen = sorted(search.best, key=arms.__getitem__)
    centres = concepts.everyone
    neighbours: list[int] = []
    for arm in chosen:
        neighbours = [*(others & arm for others in neighbours), centres & ~arm]
        centres &= arm
    star = Star(
        tuple(arms[arm] for arm in chosen),
        concepts.first_row(centres),
        tuple(map(concepts.first_row, neighbours)),
    )
    return Measure(len(chosen), search.upper, star)


class _StarSearch:
    """Branch and bound in the manner of maximum clique, with chains in place of colours.

    Two arms that are nested on the centres left cannot both join the star. So if the arms fall
    into k chains, at most k more can join.
    """

    def __init__(self, upper: int, effort: Effort) -> None:
        self.best: list[int] = []
        self.upper, self.effort = upper, effort

    def run(self, everyone: int, arms: list[int]) -> None:
        self._dive(everyone, arms)
        self._extend([], everyone, [], arms)
        self.upper = len(self.best)

    def _dive(self, centres: int, arms: list[int]) -> None:
        """A greedy star, which keeps as many centres as it can at each step."""
        neighbours: list[int] = []
        while arms and len(self.best) < self.upper:
            self.effort.spend()
            arm = max(arms, key=lambda arm: (arm & centres).bit_count())
            self.best.append(arm)
            centres, neighbours, arms = _join(arm, centres, neighbours, arms, 1)

    def _extend(
        self, star: list[int], centres: int, neighbours: list[int], arms: list[int]
    ) -> None:
        if len(star) > len(self.best):
            self.best = star
        if len(star) + len(arms) <= len(self.best) or len(self.best) >= self.upper:
            return
        self.effort.spend()
        chains = self._chains(centres, arms)
        arms = [arm for chain in chains for arm in chain]
        while len(star) + len(chains) > len(self.best) < self.upper:
            if not star:
                self.upper = min(self.upper, len(chains))
            for _ in chains.pop():
                arm = arms.pop()
                wanted = max(1, len(self.best) - len(star))
                self._extend([*star, arm], *_join(arm, centres, neighbours, arms, wanted))

    def _chains(self, centres: int, arms: list[int]) -> list[list[int]]:
        chains: list[list[int]] = []
        ends: list[int] = []
        for arm in sorted(arms, key=lambda arm: -(arm & centres).bit_count()):
            kept = arm & centres
            for position, end in enumerate(ends):
                if kept & end == kept:
                    ends[position] = kept
                    chains[position].append(arm)
                    break
            else:
                if len(ends) % 64 == 63:
                    self.effort.spend()
                ends.append(kept)
                chains.append([arm])
        return chains


def _join(
    arm: int, centres: int, neighbours: list[int], arms: list[int], wanted: int
) -> tuple[int, list[int], list[int]]:
    """Add an arm: the centres left, each arm's neighbours, and the arms that can be one of
    `wanted` more. Such an arm keeps a centre, and a neighbour for each of the others.
    """
    neighbours = [*(others & arm for others in neighbours), centres & ~arm]
    centres &= arm
    size = centres.bit_count()
    arms = [other for other in arms if wanted <= (other & centres).bit_count() < size]
    for others in neighbours:
        if len(arms) < wanted:
            break
        arms = [other for other in arms if other & others]
    return centres, neighbours, arms if len(arms) >= wanted else []
