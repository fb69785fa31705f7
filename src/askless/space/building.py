"""A space from the user's `bounds`, `steps` and `margin`, with the rest filled in from the data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import islice

import numpy as np

from askless.blas import one_thread
from askless.columns import Columns, Number
from askless.columns.names import listed
from askless.errors import InputError
from askless.points import Bools, Floats, extent, sample_positions, take
from askless.space import options
from askless.space.combinations import Combinations
from askless.space.detect import FLOAT32_ROUNDING, detect_flat, detect_steps
from askless.space.options import Bounds, ByColumn
from askless.space.space import Space

_SAMPLE_ROWS = 2048
_LARGEST_VALUE = 1e100  # squares and products of values must not overflow
_MOST_PARTS = 1024  # each takes a millisecond to describe; rarer combinations share one


@dataclass(frozen=True, eq=False)
class _Settings:
    """What holds for each column whatever the levels. `margin` is NaN where none was given.

    `opened` marks columns that are constant in the data, and are to vary all the same.
    """

    names: np.ndarray
    lower: Floats
    upper: Floats
    given: Bools
    steps: Floats
    margin: Floats
    single: Bools
    log: Bools
    opened: Bools

    def only(self, kept: Bools) -> _Settings:
        return _Settings(*(getattr(self, field.name)[kept] for field in fields(self)))


@one_thread
def space_of(
    rows: Floats,
    columns: Columns | Sequence[str],
    *,
    bounds: Bounds | None = None,
    steps: ByColumn | None = None,
    margin: ByColumn | None = None,
    for_region: bool = False,
) -> Space:
    """The space of these finite rows. With no rows, `bounds` must cover every column of numbers.

    A region speaks about points to come. So there a column of 0 and 1 ranges over both, an ordered
    column over all its levels, and every combination of levels has the bounds of the whole.
    """
    columns = options.described(columns)
    lower, upper, given, opened = _bounds(rows, columns, bounds, for_region)
    sample = take(rows, sample_positions(len(rows), _SAMPLE_ROWS))
    found_steps = detect_steps(sample) if len(sample) else np.zeros(len(columns))
    chosen_steps = options.given_steps(steps, columns)
    chosen_steps = np.where(np.isnan(chosen_steps), found_steps, chosen_steps)
    # A step below the precision of the values is no grid at all.
    chosen_steps[chosen_steps < 2.0**-53 * np.maximum(-lower, upper)] = 0.0
    settings = _Settings(
        names=np.array(columns.names, dtype=object),
        lower=lower,
        upper=upper,
        given=given,
        steps=chosen_steps,
        margin=options.given_margins(margin, columns),
        single=columns.single,
        log=columns.log,
        opened=opened,
    )
    _require_usable(settings)
    if columns.categorical.any():
        return _with_categories(rows, settings, columns.categorical, for_region)
    return _with_logs(rows, settings)


def _bounds(
    rows: Floats, columns: Columns, bounds: Bounds | None, for_region: bool
) -> tuple[Floats, Floats, Bools, Bools]:
    """Lower and upper bounds, which are given, and which open up a column of constant data."""
    box = np.array(extent(rows)) if len(rows) else np.full((2, len(columns)), np.nan)
    limits = np.array(options.given_limits(bounds, columns))
    if (box[0] < limits[0]).any() or (box[1] > limits[1]).any():
        options.require_inside(rows, columns, *limits)
    given, ends = np.isfinite(limits[0]), box
    if for_region:
        is_switch = np.isin(box, (0, 1)).all(axis=0) & (box[0] == box[1]) & ~columns.log
        is_switch &= [isinstance(kind, Number) for kind in columns.kinds]
        has_limits = np.isfinite(columns.limits[0]) & ~columns.categorical
        ends = np.where(has_limits, columns.limits, np.where(is_switch, [[0.0], [1.0]], box))
    lower, upper = np.where(given, limits, ends)
    opened = ~given & (box[0] == box[1]) & (lower < upper)
    return lower, upper, given | (not len(rows)), opened


def collapsed_note(space: Space) -> str | None:
    """For a region: names the columns that it cannot vary, since the examples have one value."""
    stuck = ~space.flat.slopes.any(axis=0) & ~space.given & ~space.categorical
    names = [name for name, is_stuck in zip(space.columns, stuck, strict=True) if is_stuck]
    if not names:
        return None
    return (
        f"The examples have a single value in {listed(names)}, so the region holds no other. "
        "Give bounds to let that vary."
    )


def _with_categories(
    rows: Floats, settings: _Settings, categorical: Bools, for_region: bool
) -> Space:
    combinations = Combinations.among(rows, categorical)
    within, parts = settings.only(~categorical), []
    if len(within.names):
        for _, positions in islice(combinations.split(rows), _MOST_PARTS):
            own = take(rows, positions)[:, ~categorical]
            parts.append(_with_logs(own, within if for_region else _fitted(within, own)))
        # The last part serves rare combinations, and those that held-out examples bring.
        sample = take(rows, sample_positions(len(rows), _SAMPLE_ROWS))[:, ~categorical]
        parts.append(_with_logs(sample, within))
    whole = _measured(rows, settings, categorical)
    return replace(
        whole,
        categorical=categorical,
        combinations=combinations,
        parts=tuple(parts),
    )


def _fitted(settings: _Settings, rows: Floats) -> _Settings:
    """With the box of these rows as default bounds: another level's values may be nonsense here."""
    low, high = extent(rows)
    lower, upper = np.where(settings.given, [settings.lower, settings.upper], [low, high])
    return replace(settings, lower=lower, upper=upper)


def _with_logs(rows: Floats, settings: _Settings) -> Space:
    space, log = _measured(rows, settings), settings.log
    if not log.any():
        return space
    lower, upper = (np.log(ends, out=ends.copy(), where=log) for ends in (space.lower, space.upper))
    in_logs = replace(settings, lower=lower, upper=upper, log=np.zeros_like(log))
    return replace(space, logs=_measured(np.log(rows, out=np.array(rows), where=log), in_logs))


def _measured(rows: Floats, settings: _Settings, categorical: Bools | None = None) -> Space:
    lower, upper, log = settings.lower, settings.upper, settings.log
    sample = take(rows, sample_positions(len(rows), _SAMPLE_ROWS))
    typical = sample if len(sample) else np.vstack([lower, upper])
    spread = np.where(np.ptp(typical, axis=0) > 0, typical.std(axis=0), (upper - lower) / 4)
    # Single precision rounds each value, each product and each partial sum of a linear rule.
    relative = FLOAT32_ROUNDING * (3 + np.sqrt(len(lower)))
    # A log column may span many decades, so its typical value says nothing about its small ones.
    default_margin = np.where(log, 0.0, relative * np.abs(typical).mean(axis=0))
    by_default = np.isnan(settings.margin)
    if categorical is None:
        flat = detect_flat(rows, sample, lower, upper)
    else:  # the flats that matter are those of the parts
        flat = detect_flat(rows, sample[:0], lower, upper)
    return Space(
        columns=tuple(settings.names),
        lower=lower,
        upper=upper,
        given=settings.given,
        steps=settings.steps,
        single=settings.single,
        least_margin=np.where(by_default, default_margin, settings.margin),
        relative_margin=float(relative) if by_default.any() else 0.0,
        flat=flat.freeing(settings.opened) if settings.opened.any() else flat,
        centre=np.median(typical, axis=0),
        scale=np.where(spread > 0, spread, 1.0),
        log=log,
    )


def _require_usable(settings: _Settings) -> None:
    names, lower, log = settings.names, settings.lower, settings.log
    for name in names[np.isnan(lower)]:
        raise InputError(f"with no examples, bounds must be given for {name!r}")
    for name in names[np.maximum(-lower, settings.upper) > _LARGEST_VALUE]:
        raise InputError(f"{name!r} goes beyond ±{_LARGEST_VALUE:g}: rescale that column")
    for at in np.flatnonzero(log & (lower < 1 / _LARGEST_VALUE)):
        raise InputError(
            f"{names[at]!r} reaches down to {lower[at]:g}, but a log column and its bounds must be "
            f"positive (at least {1 / _LARGEST_VALUE:g})"
        )
    for at in np.flatnonzero(log & (settings.margin >= lower)):
        raise InputError(
            f"the margin of the log column {names[at]!r} would take its least value, "
            f"{lower[at]:g}, to 0 or below: give a smaller margin"
        )
