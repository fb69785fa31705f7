"""Set cover: the fewest answers that rule out a set of candidates."""

from __future__ import annotations

import heapq
from bisect import bisect
from operator import neg

from askless.finite.bitsets import Effort, Groups, Tests


def greedy_cover(rest: int, cuts: Tests) -> list[int]:
    """A few tests whose cuts hold all of `rest`, none of them spare. Such tests must exist."""
    queue = [(-(cut & rest).bit_count(), test, cut & rest) for cut, test in cuts.items()]
    heapq.heapify(queue)
    chosen, before, covered = [], [], 0
    while covered != rest:
        stale, test, cut = heapq.heappop(queue)
        gain = (cut & ~covered).bit_count()
        if gain == -stale:
            chosen.append((cut, test))
            before.append(covered)
            covered |= cut
        elif gain:
            heapq.heappush(queue, (-gain, test, cut))
    kept, after = [], 0
    for (cut, test), earlier in zip(reversed(chosen), reversed(before), strict=True):
        if earlier | after != rest:
            kept.append(test)
            after |= cut
    return sorted(kept)


def cover(
    rest: int, cuts: list[int], most: int, effort: Effort, groups: Groups | None = None
) -> list[int] | None:
    """At most `most` cuts that together hold all of `rest`, or None if there are none.

    With `groups`, any one group may be left over. Cuts come back as parts of those given: see
    `whole_cuts`.
    """
    need = rest.bit_count() if groups is None else groups.count(rest) - 1
    if need <= 0 or most <= 0:
        return [] if need <= 0 else None
    effort.spend(len(cuts))
    cuts = sorted({cut & rest for cut in cuts}, key=int.bit_count, reverse=True)
    sizes = list(map(int.bit_count, cuts))
    if sum(sizes[:most]) < need:
        return None
    if groups is None and (most <= 2 or sizes[0] == need):
        return _one_or_two(rest, cuts, sizes)
    # Either branch on the largest cut used, which must be one of the first `leading`,
    # or on the cut that holds the rarest member, whichever has fewer cases.
    leading = 1
    while leading < len(cuts) and sum(sizes[leading : leading + most]) >= need:
        leading += 1
    del cuts[bisect(sizes, sum(sizes[: most - 1]) - need, key=neg) :]  # too small to finish
    rarest, only_once = _rarest(rest, cuts)
    if groups is None and only_once:
        return _take_forced(rest, cuts, only_once, most, effort)
    holders = [cut for cut in cuts if cut & rarest]
    by_member = len(holders) < leading
    if by_member:
        leading, cuts = len(holders), holders + [cut for cut in cuts if not cut & rarest]
    tried: list[int] = []
    for position, cut in enumerate(cuts[:leading]):
        if cut not in map(cut.__and__, tried):  # a part of a cut that failed fails too
            found = cover(rest ^ cut, cuts[position + 1 :], most - 1, effort, groups)
            if found is not None:
                return [cut, *found]
            tried.append(cut)
    if groups is not None and by_member:  # the member is in the group that is left over
        return cover(rest & ~groups.group_of(rarest), cuts[leading:], most, effort)
    return None


def whole_cuts(parts: list[int], cuts: Tests) -> list[int]:
    """Tests whose cuts contain the parts that `cover` returned."""
    return sorted({next(t for cut, t in cuts.items() if part & cut == part) for part in parts})


def _one_or_two(rest: int, cuts: list[int], sizes: list[int]) -> list[int] | None:
    """The search spends most of its time here. Cuts come largest first."""
    if cuts[0] == rest:
        return [rest]
    need = rest.bit_count()
    for position, cut in enumerate(cuts):
        if 2 * sizes[position] < need:
            break
        left = rest ^ cut
        for other in cuts[position + 1 : bisect(sizes, sizes[position] - need, key=neg)]:
            if left & other == left:
                return [cut, other]
    return None


def _rarest(rest: int, cuts: list[int]) -> tuple[int, int]:
    """A member that few cuts hold; and all that exactly one holds, if each is held at all."""
    once = twice = thrice = often = 0
    for cut in cuts:
        often |= thrice & cut
        thrice |= twice & cut
        twice |= once & cut
        once |= cut
    rare = rest ^ once or rest ^ twice or rest ^ thrice or rest ^ often or rest
    return rare & -rare, rest ^ twice if once == rest else 0


def _take_forced(
    rest: int, cuts: list[int], only_once: int, most: int, effort: Effort
) -> list[int] | None:
    forced = [cut for cut in cuts if cut & only_once]
    for cut in forced:
        rest &= ~cut
    found = cover(rest, cuts, most - len(forced), effort) if len(forced) <= most else None
    return None if found is None else forced + found
