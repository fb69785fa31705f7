"""The minimal sets that meet every one of some sets, one at a time.

This is MMCS, from Murakami and Uno, "Efficient algorithms for dualizing large-scale hypergraphs".
There can be exponentially many, so they are only made as they are needed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from askless.minimizing.sets import singles, union


def minimal_hitting_sets(sets: Sequence[int]) -> Iterator[int]:
    """Each one once. The search keeps its own stack, since it is as deep as there are sets."""
    stack = [iter([(0, -1)])]
    while stack:
        step = next(stack[-1], None)
        if step is None:
            stack.pop()
        elif missed := [other for other in sets if not other & step[0]]:
            stack.append(_extensions(sets, missed, *step))
        else:
            yield step[0]


def _extensions(
    sets: Sequence[int], missed: list[int], chosen: int, allowed: int
) -> Iterator[tuple[int, int]]:
    """Ways to meet one more set, each with the items that may still be added after it."""
    options = min((other & allowed for other in missed), key=int.bit_count)
    allowed &= ~options
    for item in singles(options):
        larger = chosen | item
        # In a minimal hitting set, each item is the only one to meet some set.
        if union(met for other in sets if (met := other & larger).bit_count() == 1) == larger:
            yield larger, allowed
        allowed |= item
