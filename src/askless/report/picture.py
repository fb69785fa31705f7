"""The numbers behind the page's map. The script only draws them; it infers nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from askless.assumptions.oneof import OneOf
from askless.points import Floats, Indices, locate, sample_positions
from askless.report.findings import Findings
from askless.results.scene import Scene
from askless.results.slices import Axis, Slice, sharpen

MOST_COLUMNS = 32

# These keep the page near a megabyte at most, whatever the table and the number of calls.
_ROW_CELLS = 40_000
_QUESTION_CELLS = 24_000
_MOST_QUESTIONS = 2000
_AREA_CELLS = 1 << 20
_FINEST = 512


def picture(
    findings: Findings, columns: Sequence[int], through: Floats, seconds: float
) -> dict[str, Any]:
    scene, space = findings.scene, findings.scene.evidence.space
    axes = [scene.axes[column] for column in columns]
    rows = sample_positions(len(scene.rows), _ROW_CELLS // len(axes))
    assumption = scene.evidence.assumption
    return {
        "through": list(zip(space.columns, through.tolist(), strict=True)),
        "flat": bool(np.count_nonzero(space.lower < space.upper) > len(space.flat.free)),
        "columns": [
            {
                "name": space.columns[axis.column],
                "low": axis.low,
                "high": axis.high,
                "byValue": bool(axis.values),
                "step": float(space.steps[axis.column]),
            }
            for axis in axes
        ],
        "tests": list(assumption.tests[:_MOST_QUESTIONS]) if isinstance(assumption, OneOf) else [],
        "rows": {
            "noun": "rows" if findings.history.task.job == "labels" else "examples",
            "count": max(scene.count, findings.history.task.row_count),
            "verdicts": scene.verdicts[rows].tolist(),
            "values": _values(scene.rows[rows], axes, digits=3),
        },
        "questions": _questions(findings, axes),
        "areas": _areas(scene, columns, through, seconds) if scene.conflict is None else None,
    }


def _questions(findings: Findings, axes: Sequence[Axis]) -> dict[str, Any]:
    evidence, conflict = findings.scene.evidence, findings.scene.conflict
    at_fault = np.zeros(len(evidence.points), dtype=bool)
    if conflict is not None:
        at_fault = locate(evidence.points, conflict) >= 0
    most = min(_MOST_QUESTIONS, _QUESTION_CELLS // len(axes))
    asked, arrivals = np.flatnonzero(evidence.asked), findings.arrivals()
    shown = np.union1d(asked[sample_positions(len(asked), most)], np.flatnonzero(at_fault)[:most])
    shown = shown[np.argsort(arrivals[shown], kind="stable")]
    purposes = [entry.purpose.value for entry in findings.history.answered.values()]
    return {
        "count": len(asked),
        "calls": arrivals[shown].tolist(),
        "purposes": np.array([*purposes, "example"])[findings.answer_positions()[shown]].tolist(),
        "answers": np.where(evidence.answers[shown], 1, -1).tolist(),
        "conflict": np.flatnonzero(at_fault[shown]).tolist(),
        "values": _values(evidence.points[shown], axes, digits=6),
    }


def _values(points: Floats, axes: Sequence[Axis], digits: int) -> list[list[float]]:
    """A list for each axis, rounded to so many digits of the range in view."""
    decimals = [digits - math.floor(math.log10(axis.high - axis.low)) for axis in axes]
    return [
        [round(value, places) for value in points[:, axis.column].tolist()]
        for axis, places in zip(axes, decimals, strict=True)
    ]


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
