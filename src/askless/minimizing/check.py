"""Checking claims about minimal sets against the answers on record, without the search."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from askless.errors import InputError
from askless.minimizing.items import Items, read_lines
from askless.minimizing.result import MinimalSets
from askless.minimizing.sets import Answers, singles, within


def check_sets(claim: Any, items: Items, answers: Answers, keep: str) -> tuple[int, list[str]]:
    """How many sets a result or its file claims, and what is wrong with them.

    A file says nothing of what is proved, so each of its sets is taken to be claimed minimal.
    """
    if isinstance(claim, MinimalSets):
        if (claim.items.digest, claim.keep) != (items.digest, keep):
            return len(claim.masks), ["the journal is for other items, or keeps the other answer"]
        found = _problems(items, answers, claim.masks, claim.minimal, claim.complete)
        return len(claim.masks), list(found)
    if not isinstance(claim, str | os.PathLike):
        raise InputError("this journal is from minimize: verify its result, or its file of sets")
    blocks = (list(block) for filled, block in groupby(read_lines(claim), bool) if filled)
    # Where items repeat, the same lines can stand for several sets: take the one that passed.
    passed = {tuple(items.chosen(items.pack(chosen))): chosen for chosen in answers.passed}
    sets = [passed.get(tuple(lines)) or items.unpack(items.point(lines)) for lines in blocks] or [0]
    return len(sets), list(_problems(items, answers, sets, [True] * len(sets), False))


def _problems(
    items: Items, answers: Answers, sets: Sequence[int], minimal: Sequence[bool], complete: bool
) -> Iterator[str]:
    """Each set must have passed, and each proof that is claimed must be there."""
    if answers.contradiction is not None and (complete or any(minimal)):
        yield "the answers show that the test is not monotone, so nothing is proved minimal"
    for chosen, is_minimal in zip(sets, minimal, strict=True):
        if not answers.passes(chosen):
            yield f"no answer says that this set passes: {items.brief(chosen)}"
        elif is_minimal:
            missing = {chosen & ~failed for failed in answers.failed}
            for item in (item for item in singles(chosen) if item not in missing):
                yield f"no answer shows that {items.in_words(item)} is needed"
    if complete and (open_set := _unexplored(answers, sets)) is not None:
        yield f"the list is not proved complete: nothing says whether {items.brief(open_set)} pass"


def _unexplored(answers: Answers, sets: Sequence[int]) -> int | None:
    """A set that holds none of these, and lies within none that failed."""
    stack, seen = [answers.everything], set[int]()
    while stack:
        chosen = stack.pop()
        if chosen in seen or any(within(chosen, failed) for failed in answers.failed):
            continue
        seen.add(chosen)
        held = next((found for found in sets if within(found, chosen)), None)
        if held is None:
            return chosen
        stack.extend(chosen & ~item for item in singles(held))
    return None
