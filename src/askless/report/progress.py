"""How much was proved after each number of calls, from closures of the answers up to then."""

from __future__ import annotations

import time
from collections import deque
from typing import Any

import numpy as np

from askless.assumptions.protocol import UNKNOWN, YES
from askless.points import Floats, Indices, sample_positions
from askless.report.findings import Findings
from askless.results import Evidence, Labels, Region
from askless.results.wording import counted

_SAMPLE_CELLS = 8000
_SAMPLE_LIMITS = 100, 2000
_SECONDS = 0.25


def progress(findings: Findings, result: Labels | Region) -> dict[str, Any]:
    """The curve for the page: `counts` of `sample` points are proved after so many `calls`."""
    evidence, arrivals = result.evidence, findings.arrivals
    size = int(np.clip(_SAMPLE_CELLS // evidence.space.width, *_SAMPLE_LIMITS))
    if isinstance(result, Labels):
        points, only, title = findings.scene.rows, None, "Rows decided"
        noun, whole = "row", findings.history.task.row_count
    else:
        # As for the coverage bound, held-out examples must not count toward covering themselves.
        arrivals = np.where(evidence.rows >= 0, 0, arrivals)[~evidence.held_out]
        evidence, points, only = evidence.subset(~evidence.held_out), result.held_out.points, YES
        title, noun, whole = "Coverage", "held-out example", len(points)
        if result.held_out.by_volume or not len(points):
            points, whole = evidence.space.uniform(np.random.default_rng(0), size), -1
            title, noun = "Share of the bounds proved yes", "random point"
    points = points[sample_positions(len(points), size)]
    counts = _proved_after(evidence, arrivals, points, only)
    counts[len(findings.calls)] = counts[max(counts)]
    measured = counted(len(points), noun)
    return {
        "title": title,
        "basis": f"all {measured}" if len(points) == whole else f"a sample of {measured}",
        "sample": max(1, len(points)),
        "calls": sorted(counts),
        "counts": [counts[calls] for calls in sorted(counts)],
    }


def _proved_after(
    evidence: Evidence, arrivals: Indices, points: Floats, only: int | None
) -> dict[int, int]:
    """Bisects the calls until time runs out. What is forced stays forced, so a point is tried
    only within the stretch where it became so: once for each halving, not once for each call.
    """
    marks = np.union1d(arrivals, [0]).tolist()

    def forced(mark: int, among: Floats) -> Any:
        verdicts = evidence.subset(arrivals <= marks[mark]).infer(among, only)
        return verdicts != UNKNOWN if only is None else verdicts == only

    at_first = forced(0, points)
    gained = points[~at_first]
    gained = gained[forced(len(marks) - 1, gained)]
    counts = {0: int(at_first.sum())}
    counts[marks[-1]] = counts[0] + len(gained)
    stretches = deque([(0, len(marks) - 1, gained)])
    deadline = time.thread_time() + _SECONDS
    while stretches and time.thread_time() < deadline:
        start, end, gained = stretches.popleft()
        if end - start > 1 and len(gained):
            middle = (start + end) // 2
            early = forced(middle, gained)
            counts[marks[middle]] = counts[marks[start]] + int(early.sum())
            stretches.extend([(start, middle, gained[early]), (middle, end, gained[~early])])
    return counts
