"""What the page needs to look up a row, and to judge a point that its reader enters."""

from __future__ import annotations

import base64
from typing import Any

import numpy as np

from askless.columns import Column, Levels, Moment, Number
from askless.points import Floats, Indices, sample_positions, take
from askless.report.findings import Findings
from askless.results import Evidence, Labels, Region
from askless.results.alternatives import alternatives
from askless.study.advice import stated_for

# A cell takes 11 bytes of the page. Of a larger table, it holds a sample.
_WHOLE_TABLE_CELLS, _SAMPLE_CELLS, _ANSWER_CELLS = 200_000, 12_000, 64_000
_MOST_CONFLICTING = 200


def columns(evidence: Evidence) -> list[dict[str, Any]]:
    space = evidence.space
    margins = space.margins(np.array([space.lower, space.upper])).max(axis=0)
    return [
        {
            "name": kind.name,
            "lower": space.lower[at],
            "upper": space.upper[at],
            "centre": space.centre[at],
            "scale": space.scale[at],
            "margin": margins[at],
            "category": bool(space.categorical[at]),
            **_spelling(kind),
        }
        for at, kind in enumerate(evidence.columns.kinds)
    ]


def _spelling(kind: Column) -> dict[str, Any]:
    if isinstance(kind, Levels):
        return {"levels": [str(value) for value in kind.values]}
    if isinstance(kind, Moment):
        return {"unit": kind.unit, "zoned": kind.zone is not None}
    assert isinstance(kind, Number)
    levels = {"levels": ["False", "True"]} if kind.boolean else {}
    return {"single": kind.single, "log": kind.log, **levels}


def answers(findings: Findings) -> dict[str, Any]:
    """Fewer answers force less, so where there are too many, any choice of them is safe."""
    evidence, conflict = findings.scene.evidence, findings.scene.conflict
    kept, at_fault = _kept_answers(evidence), np.zeros(len(evidence.points), dtype=bool)
    for point in () if conflict is None else conflict[-_MOST_CONFLICTING:]:
        at_fault |= (evidence.points == point).all(axis=1)
    kept = np.union1d(kept, np.flatnonzero(at_fault))
    kept = kept[np.argsort(findings.arrivals[kept], kind="stable")]
    audits = [entry.purpose.is_audit for entry in findings.history.answered.values()]
    passed = np.nan_to_num(np.sign(evidence.headroom[kept])).astype(int)
    return {
        "count": int(evidence.asked.sum()),
        "values": _packed(evidence.points[kept]),
        "verdicts": np.where(evidence.answers[kept], 1, -1).tolist(),
        "calls": np.where(evidence.asked, findings.arrivals, -1)[kept].tolist(),
        "audits": np.flatnonzero(
            np.array([*audits, False])[findings.answer_positions[kept]]
        ).tolist(),
        "conflict": np.flatnonzero(at_fault[kept]).tolist(),
        "criteria": [
            {"name": name, "passed": signs.tolist(), "sides": _sides(evidence, name)}
            for name, signs in zip(evidence.named_criteria or [""], passed.T, strict=True)
        ],
    }


def _kept_answers(evidence: Evidence) -> Indices:
    most = _ANSWER_CELLS // evidence.space.width
    if len(evidence.points) <= most:
        return np.arange(len(evidence.points))
    asked, examples = np.flatnonzero(evidence.asked), np.flatnonzero(~evidence.asked)
    asked = asked[sample_positions(len(asked), most - min(len(examples), most // 2))]
    # The outermost examples force the most.
    reach = np.square(evidence.space.standardize(evidence.points[examples])).sum(axis=1)
    return np.append(asked, examples[np.argsort(-reach)[: most - len(asked)]])


def _sides(evidence: Evidence, criterion: str) -> list[dict[str, Any]]:
    return [
        {"shape": shape.name, "shared": shape.shares_categories, "directions": directions.tolist()}
        for shape, directions in alternatives(stated_for(evidence, criterion), evidence.space)
    ]


def rows(findings: Findings) -> dict[str, Any]:
    """The rows with the library's own labels. `numbers` are their places in the user's table."""
    result, task = findings.outcome, findings.history.task
    values = result.table.values if isinstance(result, Labels) else task.rows
    is_whole = values.size <= _WHOLE_TABLE_CELLS and task.job == "labels"
    most = len(values) if is_whole else max(100, _SAMPLE_CELLS // values.shape[1])
    kept = sample_positions(len(values), most)
    verdicts, fails = np.full(len(kept), int(isinstance(result, Region))), list[str]()
    if isinstance(result, Labels):
        verdicts = result.of_complete_rows(result.verdicts)[kept]
        fails = [] if result.fails is None else result.of_complete_rows(result.fails)[kept].tolist()
    names = ["", *findings.scene.evidence.named_criteria]
    return {
        "noun": "rows" if task.job == "labels" else "examples",
        "count": task.row_count + len(task.gaps),
        "whole": len(kept) == task.row_count,
        "numbers": task.positions()[kept].tolist() if len(values) == task.row_count else [],
        "values": _packed(take(values, kept)),
        "verdicts": verdicts.tolist(),
        "fails": [names.index(name) - 1 for name in fails],
    }


def _packed(points: Floats) -> str:
    """Every digit, in half the bytes of JSON."""
    return base64.b64encode(points.astype("<f8").tobytes()).decode()
