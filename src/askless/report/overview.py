"""The page's first screen: what was studied, what came of it, and how far to trust that."""

from __future__ import annotations

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from askless.errors import AsklessError, AssumptionViolated, ExampleRejected, OracleFlaky
from askless.journal import Purpose
from askless.journal.history import points_of
from askless.minimizing.result import MinimalSets
from askless.points import locate
from askless.report.findings import Findings
from askless.results import Labels, Region, Result, display, wording
from askless.results.alternatives import alternatives
from askless.results.wording import counted, listed, percent

_FAULTS = {
    OracleFlaky: "The oracle contradicts itself",
    ExampleRejected: "The oracle rejects an example",
    AssumptionViolated: "The answers refute the assumption",
}
_MEANINGS = {
    "halfspace": "the answer is yes when some weighted sum of the columns reaches a threshold",
    "convex": "every point between two yeses is a yes",
    "monotone": "moving a column in its good direction never turns a yes into a no",
    "one-of": "the oracle answers as one of the listed candidates does",
    "none": "no shape is claimed, so only the rows that were asked are certain",
}


def overview(findings: Findings) -> dict[str, Any]:
    outcome = findings.outcome
    lines = {
        "Studied": _studied(findings),
        "Oracle": findings.oracle or "Answers that were told by hand",
        "When": _period(findings),
        "Assumption": _assumption(findings),
        "Calls": _calls(findings),
    }
    if not isinstance(outcome, Result):
        return {
            "headline": _fault(outcome),
            "alerts": [],
            "shares": [],
            "lines": lines,
            "notes": [],
        }
    facts, alerts = outcome.facts(), wording.caveats(outcome.run.facts())
    if findings.state == "failed":
        alerts.insert(0, "The last run ended because the oracle failed. Earlier answers stand.")
    if isinstance(outcome, MinimalSets):
        lines = {"Found": " ".join(outcome.findings()), "Trust": " ".join(outcome.proofs())} | lines
    elif isinstance(outcome, Region):
        trust = " ".join([wording.region_trust(facts), *wording.region_examples(facts)])
        lines = {"Found": wording.region_found(facts), "Trust": trust} | lines
    else:
        found = wording.labels_found(facts) + findings.is_sample * (
            f" These rows are a random sample of the table's {findings.history.task.row_count:,}."
        )
        lines = {"Found": found, "Trust": wording.labels_trust(facts)} | lines
    return {
        "headline": "The oracle failed: " * (findings.state == "failed")
        + _found(findings, outcome),
        "alerts": alerts,
        "shares": [] if isinstance(outcome, MinimalSets) else display.shares(facts),
        "lines": lines,
        "notes": outcome.notes,
    }


def _fault(error: AsklessError) -> str:
    faults = (words for kind, words in _FAULTS.items() if isinstance(error, kind))
    return next(faults, "The oracle has changed")


def _found(findings: Findings, result: Result) -> str:
    calls = counted(len(findings.calls), "call")
    if not findings.history.answered and not isinstance(result, Region):
        return "No question has been answered yet"
    if isinstance(result, MinimalSets):
        kind = "minimal set" if all(result.minimal) else "passing set"
        return f"{counted(len(result.masks), kind)} found with {calls}"
    if isinstance(result, Region):
        whole = "the yes-set" if result.held_out.by_volume else "good points"
        if not result.evidence.answers.any():
            return f"No yes has been found after {calls}"
        if result.coverage < 0.001:
            return f"A safe region, with no coverage shown after {calls}"
        return f"A safe region that covers at least {percent(result.coverage)} of {whole}"
    assert isinstance(result, Labels)
    decided = len(result) - int(result.unknown.sum())
    rows = counted(len(result), "sampled row" if findings.is_sample else "row")
    share = "All" if decided == len(result) > 1 else f"{decided:,} of"
    return f"{share} {rows} {'estimated' if result.estimated.any() else 'decided'} with {calls}"


def _studied(findings: Findings) -> str:
    task = findings.history.task
    if task.job == "minimize":
        return f"Which items of a list the oracle needs in order to say {task.keep}."
    count = counted(task.row_count + len(task.gaps), "row" if task.job == "labels" else "example")
    name = f"{Path(task.source['path']).name}, with " if task.source else ""
    text = f"{name}{count} in {counted(task.space.width, 'column')}: {listed(task.columns.names)}."
    if task.criteria.names:
        text += f" A yes passes {task.criteria}."
    return text


def _period(findings: Findings) -> str:
    if findings.period is None:
        return "Not on record"
    times = (datetime.fromtimestamp(time, UTC) for time in findings.period)
    return " to ".join(dict.fromkeys(f"{time:%Y-%m-%d %H:%M}" for time in times)) + " UTC"


def _assumption(findings: Findings) -> str:
    evidence = findings.evidence
    if evidence is None:
        return "Adding items never turns a pass into a failure."
    space, names = evidence.space, np.array(evidence.space.columns)
    stated = evidence.assume.values() if isinstance(evidence.assume, dict) else [evidence.assume]
    sides = [side for one in stated for side in alternatives(one, space)]
    shapes = [side.shape.name for side in sides] + ["monotone" for s in sides if s.directions.any()]
    meanings = (
        f"{shape.capitalize()}: {_MEANINGS[shape]}."
        for shape in dict.fromkeys(shapes)
        if shape in _MEANINGS
    )
    text = " ".join(meanings)
    if (spelled := wording.assumption(evidence.facts())) not in _MEANINGS:
        text = f"{spelled}. {text}"
    if evidence.is_unshaped:
        return text
    if len(evidence.named_criteria) > 1:
        text += " It holds for each criterion alone."
    if space.categorical.any() and not all(side.shape.shares_categories for side in sides):
        text += f" It holds within each level of {listed(names[space.categorical].tolist())}."
    if space.log.any():
        text += f" It holds in the logarithm of {listed(names[space.log].tolist())}."
    return text


def _calls(findings: Findings) -> str:
    """Two ways to split the same total."""
    calls, task, outcome = findings.calls, findings.history.task, findings.outcome
    kinds = Counter(
        "for the audit"
        if entry.purpose.is_audit
        else "to check an answer again"
        if entry.purpose is Purpose.RECHECK
        else "to learn"
        for entry in calls
    )
    if not calls:
        return "None."
    text = f"{len(calls):,} in all: {' + '.join(f'{n:,} {kind}' for kind, n in kinds.items())}."
    if task.job != "labels" or findings.is_sample:
        return text
    rows = outcome.table.values if isinstance(outcome, Labels) else task.rows
    asked = np.unique(points_of(calls, task.space.width), axis=0)
    on_rows = len(np.setdiff1d(locate(rows, asked), [-1]))
    parts = {
        "about rows of the table": on_rows,
        "about other points": len(asked) - on_rows,
        "asked again": len(calls) - len(asked),
    }
    return f"{text} That is {' + '.join(f'{n:,} {kind}' for kind, n in parts.items() if n)}."
