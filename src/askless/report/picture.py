"""The areas of the page's map. The script only draws them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from askless.points import Floats, Indices
from askless.results.scene import Scene
from askless.results.slices import Slice, sharpen

MOST_COLUMNS = 32

_AREA_CELLS = 1 << 20  # keeps the areas to a few hundred kilobytes
_FINEST = 512
_NAMED_TESTS = 2000


def picture(
    scene: Scene, columns: Sequence[int], through: Floats, seconds: float
) -> dict[str, Any]:
    space, has_areas = scene.evidence.space, not scene.evidence.is_unshaped
    axes = [scene.axes[column] for column in columns]
    return {
        "through": through.tolist(),
        "flat": bool(np.count_nonzero(space.lower < space.upper) > len(space.flat.free)),
        "axes": [
            {
                "column": axis.column,
                "low": axis.low,
                "high": axis.high,
                "byValue": bool(axis.values),
                "step": float(space.steps[axis.column]),
            }
            for axis in axes
        ],
        "tests": list(getattr(scene.evidence.assume, "tests", ())[:_NAMED_TESTS]),
        "areas": _areas(scene, columns, through, seconds)
        if has_areas and scene.conflict is None
        else None,
    }


def _areas(scene: Scene, columns: Sequence[int], through: Floats, seconds: float) -> dict[str, Any]:
    """Cells by pair of positions in `columns`. Pairs of the first columns get the finest."""
    pairs = [[first, second] for second in range(len(columns)) for first in range(second)] or [[0]]
    slices = [scene.slice([columns[at] for at in pair], through) for pair in pairs]
    finest = min(_FINEST, math.isqrt(_AREA_CELLS // len(pairs)))
    sharpen(slices, finest, seconds)
    done = [(pair, cut) for pair, cut in zip(pairs, slices, strict=True) if cut.side]
    return {",".join(map(str, pair)): _encode(cut) for pair, cut in done}


def _encode(cut: Slice) -> dict[str, Any]:
    """Runs of equal cells, row by row, each as 3 * length + verdict + 1."""
    cells = cut.cells()
    flat = cells.ravel()
    starts: Indices = np.flatnonzero(np.diff(flat, prepend=2))
    runs = 3 * np.diff(starts, append=len(flat)) + flat[starts] + 1
    return {"shape": [*cells.shape, 1][:2], "runs": runs.tolist()}
