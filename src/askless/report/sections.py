"""The page's words and tables, which need no script. Users' text is escaped on the way in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from html import escape

import numpy as np

from askless.answers import Answer
from askless.assumptions.protocol import YES
from askless.errors import AssumptionViolated, ExampleRejected, InputError, OracleFlaky
from askless.journal import Purpose
from askless.points import locate
from askless.report.findings import Findings
from askless.report.picture import MOST_COLUMNS
from askless.results import Boxes, Constraints, Labels, Region
from askless.results.display import coverage_bar, labels_bar, paragraphs, table
from askless.results.wording import counted, percent

_LISTED = 50  # inequalities, boxes or conflicting points
_MOST_TARGETS = 500
_LONGEST_TEXT = 100_000
_AUDIT_LINE = "Audit: "

_AUDITS = {
    Purpose.BOUNDARY: ("Nearest the boundary", "a boundary of another shape"),
    Purpose.PROBE: ("The assumption's weak spots", "a dent, or a wrong direction"),
    Purpose.OUTLYING: ("Furthest out", "a second constraint"),
    Purpose.EXAMPLE: ("Examples leaned on most", "a bad example"),
    Purpose.RANDOM: ("At random", "anything large"),
}
_FAULTS = {
    OracleFlaky: "The oracle contradicts itself",
    ExampleRejected: "The oracle rejects an example",
    AssumptionViolated: "The answers refute the assumption",
}


def headline(findings: Findings) -> str:
    outcome, calls = findings.outcome, counted(len(findings.calls), "call")
    if isinstance(outcome, Exception):
        faults = (words for kind, words in _FAULTS.items() if isinstance(outcome, kind))
        return next(faults, "The oracle has changed")
    if isinstance(outcome, Region):
        whole = "the yes-set" if outcome.held_out.by_volume else "good points"
        if not outcome.evidence.answers.any():
            return f"No yes has been found after {calls}"
        if outcome.coverage < 0.001:
            return f"A safe region, with no coverage shown after {calls}"
        return f"A safe region that covers at least {percent(outcome.coverage)} of {whole}"
    if not len(outcome.evidence.points):
        return "No question has been answered yet"
    decided = len(outcome) - outcome.facts()["unknown"]
    rows = counted(len(outcome), "sampled row" if _is_sample(findings, outcome) else "row")
    share = "All" if decided == len(outcome) > 1 else f"{decided:,} of"
    return f"{share} {rows} decided with {calls}"


def verdict(findings: Findings) -> str:
    outcome, task = findings.outcome, findings.history.task
    if isinstance(outcome, Exception):
        lines = [line for line in str(outcome).splitlines() if not line.startswith("  ")]
        lines[0] = lines[0].removesuffix(" These cannot all be true:")
        lines[0] = lines[0][0].upper() + lines[0][1:]
        kept = counted(len(findings.history.answered), "answer")
        lines.append(f"This page shows nothing inferred. The journal keeps the {kept}.")
        return f'<div class="fault">{paragraphs(lines)}</div>'
    found, spent, *notes = _summary(outcome, audit=False)
    if isinstance(outcome, Region):
        bar, given = (
            coverage_bar(outcome.coverage),
            " and the examples are good" * bool(task.row_count),
        )
    else:
        bar, given = labels_bar(outcome.facts()), ""
        if _is_sample(findings, outcome):
            found += f" These rows are a random sample of the table's {task.row_count:,}."
    promise = (
        f"If the assumption holds within the bounds{given}, every yes and no here is right. "
        "What the answers do not force is called unknown."
    )
    return bar + paragraphs([f"{found} {spent}", promise, *notes])


def conflict(findings: Findings, columns: Sequence[int]) -> str:
    evidence, points = findings.scene.evidence, findings.scene.conflict
    if points is None or not len(points):
        return ""
    arrivals, rows = findings.arrivals(), []
    positions = locate(points, evidence.points)
    for at in positions[positions >= 0][-_LISTED:]:
        source = f"call {arrivals[at]:,}" if arrivals[at] else "given"
        if evidence.rows[at] >= 0:
            source = f"example in row {evidence.rows[at]}" + ", on trust" * (not evidence.asked[at])
        values = [f"{evidence.points[at, column]:.15g}" for column in columns]
        rows.append(["yes" if evidence.answers[at] else "no", source, *values])
    header = ["Answer", "From", *(evidence.space.columns[column] for column in columns)]
    words = "These cannot all be true." if len(points) > 1 else "This is the point at fault."
    if len(rows) < len(points):
        words += f" The last {len(rows)} of {len(points):,} are listed."
    return _section("The conflicting points", paragraphs([words]) + _scrolled(table(header, rows)))


def audit(findings: Findings) -> str:
    outcome = findings.outcome
    entries = [e for e in findings.history.answered.values() if e.own and e.purpose.is_audit]
    counts = Counter((entry.purpose, entry.answer) for entry in entries)
    rows = [
        (*words, f"{counts[purpose, Answer.YES]:,}", f"{counts[purpose, Answer.NO]:,}")
        for purpose, words in _AUDITS.items()
        if counts[purpose, Answer.YES] + counts[purpose, Answer.NO]
    ]
    if not isinstance(outcome, Exception):
        found = outcome.sentences()[2]
    else:
        found = f"it had {counted(len(entries), 'answer')} when the run stopped."
    lines = [
        "The audit asks about points that were already forced. One wrong answer would refute the "
        f"assumption. {found[0].upper()}{found[1:]}"
    ]
    listed = table(("Points asked", "Would expose", "Yes", "No"), rows)
    return _section("The audit", paragraphs(lines) + _scrolled(listed) * bool(rows))


def constraints(findings: Findings) -> str:
    """Boxes or inequalities, whichever the assumption has, with every digit."""
    outcome = findings.outcome
    if isinstance(outcome, Exception) or not outcome.evidence.answers.any():
        return ""
    for form in (_boxes, _inequalities):
        try:
            words, text = form(findings, outcome)
        except InputError:
            continue
        if len(text) > _LONGEST_TEXT:  # a part of them could hold a bad point, so show none
            return _section("The constraints", paragraphs(["They are too long to list here."]))
        listed = _scrolled(f"<pre>{escape(text)}</pre>")
        return _section("The constraints", paragraphs([words]) + listed)
    return ""


def _boxes(findings: Findings, result: Labels | Region) -> tuple[str, str]:
    lower, upper = result.evidence.closure.boxes()
    words = f"What is proved yes is a union of {len(lower):,} box{'es' * (len(lower) != 1)}."
    if len(lower) > _LISTED:
        words += f" These are the first {_LISTED}."
    return words, Boxes(result.evidence.space, lower[:_LISTED], upper[:_LISTED]).to_text()


def _inequalities(findings: Findings, result: Labels | Region) -> tuple[str, str]:
    scene, space = findings.scene, result.evidence.space
    if space.width > MOST_COLUMNS:
        raise InputError("too many columns to list inequalities")
    most = max(_LISTED, 2 * space.width + 8)
    if isinstance(result, Region):
        found = result.constraints(max_rows=most)
        held = f"On their own they cover at least {percent(found.coverage)}."
    else:
        yeses = scene.rows[scene.verdicts == YES]
        if not len(yeses):
            yeses = result.evidence.points[result.evidence.answers]
        A, b = result.evidence.closure.inequalities(most, yeses[:: -(-len(yeses) // _MOST_TARGETS)])
        found = Constraints(space.columns, A, b, float(np.all(yeses @ A.T <= b, axis=1).mean()))
        held = f"They hold about {found.coverage:.0%} of the yeses."
    words = f"Every point that meets all {len(found.b)} of these is proved yes. {held}"
    return words, found.to_text()


def _summary(result: Labels | Region, *, audit: bool) -> list[str]:
    """The summary's line about the audit, or its other lines."""
    return [line for line in result.summary().splitlines() if line.startswith(_AUDIT_LINE) == audit]


def _is_sample(findings: Findings, labels: Labels) -> bool:
    return len(labels) < findings.history.task.row_count


def _section(title: str, body: str) -> str:
    return f"<section><h2>{title}</h2>{body}</section>"


def _scrolled(body: str) -> str:
    return f'<div class="scrolled" tabindex="0">{body}</div>'
