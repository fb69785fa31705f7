"""Telling before any call that the categories cut the table too fine for inference."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from askless.assumptions.protocol import Assumption
from askless.columns.names import listed
from askless.points import Bools, Floats, blocks
from askless.space import Space
from askless.space.combinations import Combinations

_LITTLE = 0.2  # of the rows, which at best could be inferred
_PLENTY = 0.5


def too_many_levels(
    assume: Assumption | Mapping[str, Assumption], space: Space, rows: Floats
) -> str | None:
    """A warning if the categories leave almost nothing to infer, with `columns` that would help."""
    stated = list(assume.values()) if isinstance(assume, Mapping) else [assume]
    if space.combinations is None or all(a.shares_categories or a.name == "none" for a in stated):
        return None
    codes, width = space.combinations.codes, int(np.count_nonzero(~space.categorical))
    found = np.concatenate([space.combinations.of(block) for _, block in blocks(rows)])
    counts = np.bincount(found[found >= 0], minlength=len(codes))
    names = np.array(space.columns, dtype=object)[space.categorical]
    other_ways = (
        "An order (levels=, --levels) lets answers carry from one level to the next, and "
        "Halfspace(one_hot=True) shares one rule among all."
    )
    if not width:
        return f"Every column is a category, so each distinct row must be asked. {other_ways}"
    kept = np.ones(len(names), dtype=bool)
    if _inferable(codes, counts, kept, width) >= _LITTLE:
        return None
    while kept.any() and _inferable(codes, counts, kept, width) < _PLENTY:
        without = {at: kept & (np.arange(len(kept)) != at) for at in np.flatnonzero(kept)}
        kept = without[max(without, key=lambda at: -len(set(_merged(codes, without[at]))))]
    if _inferable(codes, counts, kept, width) < _PLENTY:  # the table is just small
        return None
    helpful = [name for name in space.columns if name not in names[~kept]]
    return (
        f"The categories split the {len(rows):,} rows into {len(codes):,} combinations of levels, "
        "and inference stays within each, so nearly every row will be asked. If the oracle does "
        f"not read {listed(list(names[~kept]))}, give columns={helpful} (--columns). {other_ways}"
    )


def _inferable(codes: Floats, counts: np.ndarray, kept: Bools, width: int) -> float:
    """At most this share of the rows, since a combination takes a few answers more than columns."""
    sizes = np.bincount(_merged(codes, kept), weights=counts)
    return float(np.maximum(sizes - (width + 2), 0).sum() / max(counts.sum(), 1))


def _merged(codes: Floats, kept: Bools) -> np.ndarray:
    """Which coarser combination each falls into, when only some categories are kept."""
    return Combinations.among(codes, kept).of(codes)
