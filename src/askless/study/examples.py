"""Examples from a table, from a drawing function or from nowhere."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from askless.columns import default_names
from askless.errors import InputError
from askless.journal import Task
from askless.points import Floats
from askless.results.coverage import examples_needed
from askless.space.options import given_limits, require_inside
from askless.study.holdout import Split
from askless.study.options import Options
from askless.tables import Table, empty_table

_SMALLEST_DRAWN_EPSILON = 1e-4  # about 600,000 draws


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
        self.first: Table | None = None

    def more(self, count: int) -> Floats:
        """Exactly `count` examples. The function may return fewer than it is asked for."""
        parts, missing, empty_draws = [], count, 0
        while missing > 0:
            table = self._table(missing)
            self.first = self.first or table
            if table.columns != self.first.columns:
                raise InputError(
                    f"the drawing function gave the columns {self.first.columns}, "
                    f"and then {table.columns}"
                )
            empty_draws = 0 if len(table.values) else empty_draws + 1
            if empty_draws == 1000:
                raise InputError("the drawing function returned no example 1,000 times in a row")
            parts.append(table.values[:missing])
            missing -= len(parts[-1])
        return np.vstack(parts)

    def _table(self, count: int) -> Table:
        if self._arguments == 0:
            drawn = [self._draw() for _ in range(count)]
        else:
            drawn = self._draw(count) if self._arguments == 1 else self._draw(self._rng, count)
        return self._options.table(drawn, "the drawn examples")


def region_task(examples: Any, options: Options) -> tuple[Task, Drawer | None]:
    """The task for these examples, in a space that no held-out example has shaped."""
    drawer, drawn = None, 0
    if callable(examples):
        drawer, needed = Drawer(examples, options), examples_needed(options.epsilon, options.delta)
        drawn = 6 * needed
        # Each part is drawn by itself, since a part of a sorted batch would be no fair sample.
        rows = np.vstack([drawer.more(drawn), drawer.more(drawn // 3)])
        # The box of n examples misses a share of about 2 * columns / n of the next ones.
        boxed = 0 if options.bounds is not None else int(8 * rows.shape[1] / options.epsilon)
        assert drawer.first is not None
        table = replace(drawer.first, values=np.vstack([rows, drawer.more(max(2 * needed, boxed))]))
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


def _no_examples(options: Options) -> Table:
    bounds = options.limits
    named = isinstance(bounds, Mapping) or options.columns is not None
    if options.columns is not None:
        columns = tuple(options.columns)
    elif isinstance(bounds, Mapping):
        columns = tuple(map(str, bounds))
    elif isinstance(bounds, tuple | list | np.ndarray) and len(bounds) == 2:
        columns = default_names(max(map(np.size, bounds)))
    else:
        raise InputError(f"with no examples, bounds must say where to search, not {bounds!r}")
    return empty_table(columns, named=named, levels=options.levels, log=options.log)
