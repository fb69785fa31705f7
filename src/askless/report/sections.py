"""The sections below the first screen that need no script, as data for the template."""

from __future__ import annotations

import contextlib
from collections import Counter
from dataclasses import replace
from typing import Any

from askless.answers import Answer
from askless.errors import AsklessError, ExampleRejected, InputError, OracleFlaky
from askless.journal import Purpose
from askless.minimizing.result import MinimalSets
from askless.points import locate
from askless.report.findings import Findings
from askless.results import Labels, Region, Result
from askless.results.alternatives import alternatives
from askless.results.wording import counted, percent
from askless.study.advice import stated_for

Section = dict[str, Any] | None

_LISTED = 50  # inequalities, boxes, sets or conflicting points
_LONGEST_TEXT = 400_000
_MOST_COLUMNS = 32  # with more, no one reads inequalities

_AUDITS = {
    Purpose.BOUNDARY: ("Nearest the boundary", "a boundary of another shape"),
    Purpose.PROBE: ("The assumption's weak spots", "a dent, or a wrong direction"),
    Purpose.OUTLYING: ("Furthest out", "a second constraint"),
    Purpose.EXAMPLE: ("Examples leaned on most", "a bad example"),
    Purpose.RANDOM: ("At random", "any large flaw: these back the error bound"),
}
_CLASHES = {
    "halfspace": "A weighted average of the yeses below is also a weighted average of the noes. "
    "A plane would have to put that one point on both of its sides.",
    "convex": "The no below is a weighted average of the yeses, so it lies between them. A convex "
    "set has no such hole or dent.",
    "monotone": "The no below is at least as good as the yes in every column, so it would have to "
    "be a yes too.",
}


def conflict(findings: Findings) -> Section:
    """Always with every column, since any of them may be what sets the points apart."""
    error = findings.outcome
    if not isinstance(error, AsklessError):
        return None
    section = {"words": _why_refuted(findings, error), "steps": error.steps, "rows": []}
    if findings.evidence is None or (points := findings.scene.conflict) is None:
        return section
    evidence, rows = findings.evidence, []
    positions = locate(points, evidence.points)
    for at in positions[positions >= 0][-_LISTED:]:
        source = f"call {findings.arrivals[at]:,}" if findings.arrivals[at] else "given"
        if evidence.rows[at] >= 0:
            source = f"example in row {evidence.rows[at]}" + ", on trust" * (not evidence.asked[at])
        values = evidence.columns.texts(evidence.points[at]).values()
        rows.append(["yes" if evidence.answers[at] else "no", source, *values])
    if 0 < len(rows) < len(points):
        section["words"] = f"{section['words']} The last {len(rows)} of {len(points):,} are listed."
    return section | {"header": ["Answer", "From", *evidence.space.columns], "rows": rows}


def _why_refuted(findings: Findings, error: AsklessError) -> str:
    evidence, criterion = findings.evidence, getattr(error, "criterion", None)
    if isinstance(error, ExampleRejected):
        return "The oracle says no to this example, which was given as good."
    if evidence is None or isinstance(error, OracleFlaky) or not hasattr(error, "points"):
        return "Asked again about the same point, the oracle gave another answer or none."
    sides = alternatives(stated_for(evidence, criterion), evidence.space)
    words = "No rule of the assumed shape gives all the answers below."
    if len(sides) == 1:
        words = _CLASHES.get(sides[0].shape.name, words)
        if sides[0].directions.any() and sides[0].shape.name != "monotone":
            words += " A yes may first be moved in its good directions, and a no against them."
    if evidence.space.log.any():
        words += " Columns in logs are averaged in logs."
    return words + f" Yes and no refer to the criterion {criterion} alone." * bool(criterion)


def going_on(findings: Findings, progress: dict[str, Any] | None) -> Section:
    """For a run that did not finish: what more calls would buy, and how to spend them."""
    result = findings.outcome
    if not isinstance(result, Result):
        return None
    unbounded = result.error_bound > result.run.max_error and findings.state != "finished"
    if result.stop != "budget" and findings.state != "failed" and not unbounded:
        return None
    lines = []
    if findings.state == "failed":
        lines.append("Mend the oracle first. Its error output is in the journal, and not here.")
    if isinstance(result, Labels) and (left := int(result.unknown.sum()) - result.facts()["gaps"]):
        lines.append(
            f"Deciding the other {counted(left, 'row')} takes at most about as many calls."
        )
    if progress is not None and result.stop == "budget":
        lines += _recent_gain(findings, progress)
    if result.error_bound > result.run.max_error:
        lines.append("More calls would also lower the error bound: 1% takes about 300 random ones.")
    if isinstance(result, MinimalSets):
        lines.append("More calls would leave out more items, or show that each is needed.")
    return {"lines": lines, "steps": [findings.resume]}


def _recent_gain(findings: Findings, progress: dict[str, Any]) -> list[str]:
    calls, counts = progress["calls"], progress["counts"]
    half = max(at for at, count in enumerate(calls) if 2 * count <= calls[-1])
    if calls[-1] == calls[half]:
        return []
    gain = (counts[-1] - counts[half]) / progress["sample"]
    what = "decided" if isinstance(findings.outcome, Labels) else "added"
    whole = "of the rows" if isinstance(findings.outcome, Labels) else "of coverage"
    return [
        f"The last {counted(calls[-1] - calls[half], 'call')} {what} about {gain:.0%} {whole}, and "
        "as many again would likely do less."
    ]


def audit(findings: Findings) -> Section:
    entries = [e for e in findings.history.answered.values() if e.own and e.purpose.is_audit]
    counts = Counter((entry.purpose, entry.answer) for entry in entries)
    rows = [
        (*words, f"{counts[purpose, Answer.YES]:,}", f"{counts[purpose, Answer.NO]:,}")
        for purpose, words in _AUDITS.items()
        if counts[purpose, Answer.YES] + counts[purpose, Answer.NO]
    ]
    if not rows or findings.evidence is None:
        return None
    words = (
        "It asks about points that were already forced. One wrong answer refutes the assumption."
    )
    if findings.evidence.is_unshaped:
        words = "It asks about rows drawn at random, and counts where the estimate was wrong."
    return {"words": words, "header": ("Points asked", "Would expose", "Yes", "No"), "rows": rows}


def sets(findings: Findings) -> list[list[str]]:
    result = findings.outcome
    if not isinstance(result, MinimalSets):
        return []
    return [[result.items.labels[at] for at in chosen] for chosen in result.positions[:_LISTED]]


def rule(result: object) -> Section:
    """Boxes or inequalities with every digit, and all of them: a part could hold a bad point."""
    if not isinstance(result, Labels | Region) or not result.evidence.answers.any():
        return None
    result = replace(result, evidence=replace(result.evidence))  # with a closure of its own
    width, files = result.evidence.space.width, {}
    elsewhere = {"words": "askless export writes them.", "text": "", "files": {}}
    try:
        if "boxes" in result.exports:
            whole, best = result.boxes(), result.boxes(max_rows=_LISTED)
            text, coverage, files["txt"] = best.to_text(), best.coverage or 0.0, whole.to_text()
            words = f"Every point in any one of these {len(best.lower)} boxes is proved yes."
            if len(best.lower) < len(whole.lower):
                words += f" They cover the most of the {len(whole.lower):,} in the download."
        elif "inequalities" in result.exports and width <= _MOST_COLUMNS:
            found = result.constraints(max_rows=max(_LISTED, 2 * width + 8))
            text = files["txt"] = found.to_text()
            coverage = found.coverage
            count = "those for its levels" if found.parts[0].levels else f"{len(found.b)} of these"
            words = f"Every point that meets all {count} is proved yes."
            with contextlib.suppress(InputError):  # several parts, or values beyond a solver
                files["lp"] = found.to_lp()
        else:
            return None
    except InputError as error:  # too many columns or rows for this shape
        return elsewhere | {"words": f"None are listed: {error}."}
    if max(map(len, files.values())) > _LONGEST_TEXT:
        return elsewhere | {"words": "They are too long for this page: askless export writes them."}
    held = f"They hold {percent(coverage)} of the rows labelled yes."
    if isinstance(result, Region):
        held = f"On their own they cover at least {percent(coverage)}."
    return {"words": f"{words} {held}", "text": text, "files": files}
