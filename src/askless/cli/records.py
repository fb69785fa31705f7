"""The commands that only read a journal: status, answers, verify and report."""

from __future__ import annotations

from contextlib import closing
from typing import Any

import click

from askless import tables, verification
from askless.cli import by_hand, console, parsing
from askless.results.run import counted
from askless.study import opening


def status(journal: str, as_json: bool) -> None:
    with closing(opening.from_journal(journal, only_read=True)) as session:
        history, result = session.history, session.result(lifetime=True)
    lines = [result.summary()]
    facts = result.facts() | {"answers": len(history.answered), "pending": len(history.pending)}
    if len(history.task.rows) < history.task.row_count:
        facts["sampled_from"] = history.task.row_count
        lines.append(f"These rows are a sample of the table's {history.task.row_count:,}.")
    console.summarise("\n".join(lines), facts, as_json, result=True)


def answers(journal: str, output: str) -> None:
    tables.check_output(output, [journal], rows=0)
    with closing(opening.from_journal(journal, only_read=True)) as session:
        history = session.history
        by_hand.require_told(output, history)
        entries = [*history.answered.values(), *history.unanswerable.values()]
        words = [entry.answer.value for entry in entries if entry.answer is not None]
        purposes = {"askless_purpose": [entry.purpose.value for entry in entries]}
        tables.write_rows(output, by_hand.sheet(session, entries, words) | purposes)


def verify(journal: str, labels: str, as_json: bool, **reading: Any) -> None:
    checked = verification.verify(journal, labels, options=parsing.take_read_options(reading))
    facts = {"ok": checked.ok, **vars(checked)}
    if checked.ok or as_json:
        text = f"Verified {counted(checked.checked, 'claim')}: each is forced under "
        console.summarise(f"{text}{checked.assumption}.", facts, as_json)
    if not checked.ok:
        heading = f"verification failed for {counted(checked.failed, 'claim')}:"
        console.error("\n  ".join([heading, *checked.problems]))
        raise click.exceptions.Exit(1)


def report(
    journal: str, output: str, columns: list[str], through: list[str], seconds: float
) -> None:
    from askless.report import write_report

    point = parsing.by_column(through, "--through", (), float)
    write_report(
        journal, output, columns=parsing.names(columns) or None, through=point, seconds=seconds
    )
    console.note(f"Wrote {output}.")
