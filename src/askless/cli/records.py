"""The commands that only read a journal: status, why, verify and report."""

from __future__ import annotations

from typing import Any

import click

from askless import tables, verification
from askless.cli import console, parsing, table_flags
from askless.errors import AssumptionViolated, InputError, OracleFailed
from askless.results import Labels, Region, Result, load_region
from askless.results.region import is_region_file
from askless.results.wording import counted, percent_up
from askless.study import Study

_STATES = {
    "running": "A run is under way, or was killed: the same command resumes it.",
    "interrupted": "The last run was interrupted: the same command resumes it.",
    "failed": "The last run ended because the oracle failed.",
}


def status(journal: str, as_json: bool) -> None:
    with Study.open(journal, read_only=True) as study:
        history = study.history
        state = history.journal.state() if history.journal else None
        facts: dict[str, Any] = {"answers": len(history.answered), "pending": len(history.pending)}
        facts["state"] = state
        try:
            result = study.result()
        except (AssumptionViolated, OracleFailed) as error:
            paid = history.paid()
            facts |= {"calls": len(paid), "audit_calls": sum(e.purpose.is_audit for e in paid)}
            facts |= {"stop": "refuted", "still_allowed": getattr(error, "still_allowed", [])}
            text = "It took {calls:,} calls, {audit_calls:,} of them for the audit.".format(**facts)
            console.summarise(f"{text} Every answer is kept.", facts, as_json, result=True)
            raise
    lines = [result.summary(), *([_STATES[state]] if state in _STATES else [])]
    if len(history.task.rows) < history.task.row_count:
        facts["sampled_from"] = history.task.row_count
        lines.append(f"These rows are a sample of the table's {history.task.row_count:,}.")
    console.summarise("\n".join(lines), result.facts() | facts, as_json, result=True)


def why(record: str, row: int | None, at: tuple[str, ...], as_json: bool) -> None:
    if (row is None) == (not at):
        raise InputError("give either --row N, counting from 0, or a point such as --at a=1,b=2")
    result = result_of(record, whole=row is not None)
    if not isinstance(result, Labels | Region):
        raise InputError(
            "why explains labels and regions: askless status shows this journal's result"
        )
    columns = result.evidence.columns
    if row is None:
        point = columns.point(parsing.by_column(at, "--at", columns.names, str))
        explanation, subject = result.why_at(point), columns.describe(point)
    elif isinstance(result, Labels):
        if row < 0:
            raise InputError(f"--row counts from 0, so it cannot be {row}")
        explanation, found = result.why(row), result.point(row)
        subject = f"Row {row}" + ("" if found is None else f" ({columns.describe(found)})")
    else:
        raise InputError("a region has no rows to label: give a point, such as --at a=1,b=2")
    console.summarise(f"{subject}:\n{explanation}", explanation.facts(), as_json, result=True)


def result_of(record: str, whole: bool = False, output: str = "-") -> Result:
    """A saved region, or what a journal shows. `whole` reads a very large table again."""
    if is_region_file(record):
        tables.check_output(output, [record])
        return load_region(record)
    with Study.open(record, read_only=True, whole=whole) as study:
        tables.check_output(output, study.inputs)
        return study.result()


def verify(journal: str, labels: str, as_json: bool, **reading: Any) -> None:
    checked = verification.verify(journal, labels, options=table_flags.take_read_options(reading))
    facts = {"ok": checked.ok, **vars(checked)}
    if checked.ok or as_json:
        how = f"each is forced under {checked.assumption}"
        if checked.assumption == "none":
            how = "each is an answer, or the journal's own estimate"
        text = f"Verified {counted(checked.checked, 'claim')}: {how}."
        if checked.error_bound is not None:
            text += f" The journal shows an error bound of {percent_up(checked.error_bound)}."
        console.summarise(text, facts, as_json)
    if not checked.ok:
        heading = f"verification failed for {counted(checked.failed, 'claim')}:"
        console.error("\n  ".join([heading, *checked.problems]))
        raise click.exceptions.Exit(1)


def report(
    journal: str, output: str, columns: list[str], through: list[str], seconds: float | None
) -> None:
    from askless.report import write_report

    point = parsing.by_column(through, "--through", (), str)
    write_report(
        journal, output, columns=table_flags.names(columns) or None, through=point, seconds=seconds
    )
    console.note(f"Wrote {output}.")
