"""Wrap the user's assumption so that it holds for each criterion, level by level, and in logs.

From the outside in: criteria, then categories, then logs. The user's assumption sees plain columns.
Each layer is imported on use, so that a plain run loads none.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from askless.assumptions.protocol import Assumption, Transcript
from askless.columns import Columns, Number
from askless.columns.names import listed
from askless.errors import InputError
from askless.space import Space, space_of

Assume = Assumption | Mapping[str, Assumption]

_MOST_TRIES = 24  # sets of columns tried in logs, each of which costs a search for a conflict


def layered(assume: Assume, space: Space, criteria: Sequence[str] = ()) -> Assumption:
    """The assumption that a study uses. With plain columns and one criterion, it is `assume`."""
    if not isinstance(assume, Mapping):
        inners = dict.fromkeys(criteria or [""], _over_columns(assume, space))
    else:
        _require_same_names(assume, criteria)
        inners = {name: _over_columns(assume[name], space) for name in criteria}
    if len(inners) == 1:
        return next(iter(inners.values()))
    from askless.assumptions.criteria import EachCriterion

    return EachCriterion(inners)


def logs_that_fit(
    assume: Assume, transcript: Transcript, columns: Columns, criteria: Sequence[str] = ()
) -> list[str]:
    """After a refutation: more columns in whose logarithms the assumption fits every answer.

    Few answers fit many sets by luck. A law of products has all its columns in logs, so the
    largest set that fits is the best guess.
    """
    space, points = transcript.space, transcript.points
    candidates = [
        at
        for at, kind in enumerate(columns.kinds)
        if isinstance(kind, Number) and not kind.log and space.lower[at] > 0
        if len(np.unique(points[:, at])) > 2  # two values are in line however they are scaled
    ]
    for chosen, _ in zip(_largest_first(candidates), range(_MOST_TRIES), strict=False):
        kinds = [replace(k, log=True) if at in chosen else k for at, k in enumerate(columns.kinds)]  # type: ignore[call-arg]
        try:
            trial = space_of(points, replace(columns, kinds=tuple(kinds)))
            closure = layered(assume, trial, criteria).closure(trial)
        except InputError:  # it does not suit logs at all
            return []
        closure.record(points, transcript.answers, transcript.headroom)
        if closure.conflict() is None:
            return [columns.names[at] for at in chosen]
    return []


def _largest_first(items: list[int]) -> Iterator[list[int]]:
    """All of them, then all but one, then each alone."""
    if items:
        yield items
    if len(items) > 2:
        yield from ([other for other in items if other != item] for item in items)
    if len(items) > 1:
        yield from ([item] for item in items)


def _over_columns(inner: Assumption, space: Space) -> Assumption:
    if inner.name == "none":
        return inner
    shares = inner.shares_categories
    if space.log.any():
        from askless.assumptions.recoded import LogCoding, Recoded

        inner = Recoded(inner, LogCoding)
    if space.combinations is None:
        return inner
    if shares and len(space.combinations.codes) > 1:
        from askless.assumptions.recoded import Recoded, one_hot_coding

        return Recoded(inner, one_hot_coding)
    from askless.assumptions.categories import Categories

    return Categories(inner)


def _require_same_names(assume: Mapping[str, Assumption], criteria: Sequence[str]) -> None:
    if not criteria:
        raise InputError(
            f"assume is given by criterion, for {listed(list(assume))}, but passes names none. "
            "Name them there too, as in passes={'yield': '>= 0.9'}. For directions by column, "
            "use Monotone({column: +1})"
        )
    if unknown := [name for name in assume if name not in criteria]:
        raise InputError(f"assume names {listed(unknown)}, but the criteria are {listed(criteria)}")
    if missing := [name for name in criteria if name not in assume]:
        raise InputError(f"assume has nothing for {listed(missing)}: give each criterion its own")
    if shapeless := [name for name in criteria if assume[name].name == "none"]:
        raise InputError(
            f'assume gives "none" to {listed(shapeless)}, but a yes needs a proof for every '
            'criterion: give each a shape, or use assume="none" for the whole'
        )
