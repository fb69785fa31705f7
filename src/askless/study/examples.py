"""Examples from a table, from a drawing function or from nowhere."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from askless.columns import Columns, default_names
from askless.errors import InputError
from askless.journal import Task
from askless.points import Floats
from askless.results.coverage import examples_needed
from askless.space.options import given_limits, require_inside
from askless.study.holdout import Split
from askless.study.options import Options
from askless.tables import Parts, Table, empty_table, matching

_SMALLEST_DRAWN_EPSILON = 1e-4  # about 600,000 draws
_MOST_EMPTY_DRAWS = 1000
_WHAT = "the drawn examples"


class Drawer:
    """Calls `draw(count)`, `draw(rng, count)` or, for one example at a time, `draw()`."""

    def __init__(self, draw: Callable[..., Any], options: Options) -> None:
        if options.epsilon < _SMALLEST_DRAWN_EPSILON:
            raise InputError(
                f"epsilon={options.epsilon:g} would take millions of draws: "
                f"use {_SMALLEST_DRAWN_EPSILON:g} or more"
            )
        self._draw, self._options = draw, options
        self._rng = np.random.default_rng([options.seed, 1])
        parameters = inspect.signature(draw).parameters.values()
        positional = [p for p in parameters if p.kind <= p.VAR_POSITIONAL]
        self._arguments = sum(p.default is p.empty for p in positional) or min(1, len(positional))
        self._description: Columns | None = None

    def first(self, counts: Sequence[int]) -> Table:
        """Separate draws of these sizes, under one description that knows all their levels."""
        parts = Parts(_WHAT)
        for count in counts:
            self._fill(parts, count)
        table = self._options.table(parts.joined(), _WHAT)
        self._description = table.description
        if table.kept is None:
            return table
        by_draw = np.split(table.values, np.searchsorted(table.kept, np.cumsum(counts)[:-1]))
        whole = (
            np.vstack([rows, self.more(count - len(rows))])
            for rows, count in zip(by_draw, counts, strict=True)
        )
        return Table.of(np.vstack(list(whole)), table.description)

    def more(self, count: int) -> Floats:
        """Exactly `count` further examples. Those with a gap or a new level are passed over."""
        assert self._description is not None
        rows = np.empty((0, len(self._description)))
        for _ in range(_MOST_EMPTY_DRAWS):
            if len(rows) == count:
                return rows
            parts = Parts(_WHAT)
            self._fill(parts, count)
            table = matching(parts.joined(), self._description, what=_WHAT)
            rows = np.vstack([rows, table.values])[:count]
        raise InputError("nearly every drawn example has a gap, or a level not seen before")

    def _fill(self, parts: Parts, missing: int) -> None:
        """The function may return fewer examples than it is asked for."""
        empty_draws = 0
        while missing > 0:
            added = parts.add(self._call(missing), missing)
            missing, empty_draws = missing - added, 0 if added else empty_draws + 1
            if empty_draws == _MOST_EMPTY_DRAWS:
                raise InputError("the drawing function returned no example 1,000 times in a row")

    def _call(self, count: int) -> Any:
        if self._arguments == 0:
            return [self._draw() for _ in range(count)]
        return self._draw(count) if self._arguments == 1 else self._draw(self._rng, count)


def region_task(examples: Any, options: Options) -> tuple[Task, Drawer | None]:
    """The task for these examples, in a space that no held-out example has shaped."""
    drawer, drawn = None, 0
    if callable(examples):
        drawer, needed = Drawer(examples, options), examples_needed(options.epsilon, options.delta)
        drawn = 6 * needed
        table = _drawn(drawer, drawn, 2 * needed, options)
    elif examples is None:
        table = _no_examples(options)
    else:
        table = options.table(examples, "examples")
    limits = given_limits(options.limits, table.description)
    if drawer is None:
        require_inside(table.values, table.description, *limits)
    learned = table.values[Split.of(table.values, drawn).learned]
    learned = learned[((learned >= limits[0]) & (learned <= limits[1])).all(axis=1)]
    return options.task(
        "region", table, options.space(learned, table, for_region=True), drawn
    ), drawer


def _drawn(drawer: Drawer, held_out: int, learned: int, options: Options) -> Table:
    # Each part is drawn by itself, since a part of a sorted batch would be no fair sample.
    table = drawer.first([held_out, held_out // 3, learned])
    # The box of n examples misses a share of about 2 * columns / n of the next ones.
    boxed = 0 if options.bounds is not None else int(8 * len(table.columns) / options.epsilon)
    rows = np.vstack([table.values, drawer.more(max(0, boxed - learned))])
    return Table.of(rows, table.description)


def _no_examples(options: Options) -> Table:
    bounds = options.limits
    named = isinstance(bounds, Mapping) or options.columns is not None
    if options.columns is not None:
        columns = tuple(options.columns)
    elif isinstance(bounds, Mapping):
        columns = tuple(dict.fromkeys(map(str, [*bounds, *(options.levels or ())])))
    elif isinstance(bounds, tuple | list | np.ndarray) and len(bounds) == 2:
        columns = default_names(max(map(np.size, bounds)))
    else:
        raise InputError(f"with no examples, bounds must say where to search, not {bounds!r}")
    return empty_table(columns, named=named, levels=options.levels, log=options.log)
