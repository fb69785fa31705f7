"""The commands on a 0/1 table of candidates by tests: identify and measure."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

import click
import numpy as np

from askless import tables
from askless.answers import Answer
from askless.assumptions.oneof import OneOf, render_tree
from askless.cli import console, jobs, oracle_flags, table_flags
from askless.cli.parsing import Flags
from askless.columns import Column, Columns, Levels, Number
from askless.points import Floats
from askless.results import Labels
from askless.results.wording import counted
from askless.study import opening

_AUDIT = 3  # the default would be many times what identifying costs


class _NamedTests(Columns):
    """Shows the oracle a test's name beside its index, both from a point of one number."""

    def _cells(self, point: Floats) -> Iterator[tuple[Column, float]]:
        return super()._cells(np.tile(point, 2))

    def by_column(self, points: Floats) -> dict[str, Any]:
        return super().by_column(np.tile(points, 2))


def identify(given: Flags) -> None:
    path, tree, as_json = given.pop("table"), given.pop("tree"), given.pop("as_json")
    table = _read(path, given)
    wants_oracle = not tree or any(given[name] for name in oracle_flags.ORACLES)
    with console.oracle_prints_to_stderr():
        oracle = oracle_flags.take_oracle(given, "--tree", needed=wants_oracle)
    if tree:
        text = render_tree(table.decision_tree(), table.candidates, table.tests)
        click.echo(text, err=as_json and wants_oracle)
    if oracle is None:
        return

    shown = _NamedTests((Number("test", whole=True), Levels("name", table.tests)))
    rows = tables.named(np.arange(len(table.tests))[:, None], ["test"])
    given["journal"] = given["journal"] or ("askless.journal" if path == "-" else f"{path}.journal")
    given["audit"] = _AUDIT if given["audit"] is None else given["audit"]
    # A test's index only means something with these names, so they are part of the oracle's.
    given["oracle_id"] = given["oracle_id"] or f"{oracle.oracle_id} on {_digest(table.tests)}"
    labels = cast(
        Labels, jobs.run(opening.for_labels, rows, oracle, given | {"assume": table}, shown)
    )
    rows_left = table.survivors(labels.evidence.points, labels.evidence.answers)
    names = [table.candidates[row] for row in rows_left]
    if len(names) == 1:
        verdict = f"It is {names[0]}."
    else:
        why = "no test tells them apart" if labels.stop == "done" else "not every test was run"
        verdict = f"It is one of {', '.join(names)}: {why}."
    spent = f"It took {counted(labels.calls, 'call')}, {labels.audit_calls} of them for the audit."
    facts = labels.run.facts() | {"candidates": names, "journal": given["journal"]}
    console.summarise("\n".join([verdict, spent, *labels.notes]), facts, as_json, result=True)


def _digest(tests: tuple[str, ...]) -> str:
    return f"tests {zlib.crc32(repr(tests).encode()):08x}"


def _read(path: str, given: Flags) -> OneOf:
    """A column with any yes, no, 0 or 1 is a test. The first of the others names the candidates."""
    cells = tables.read_cells(path, table_flags.take_read_options(given))
    for note in cells.notes:
        console.note(note)
    bits = {name: list(map(_bit, column)) for name, column in cells.columns.items()}
    tests = [name for name, column in bits.items() if {"0", "1"} & set(column)]
    words = [name for name in bits if name not in tests and any(cells.columns[name])]
    for name in words[1:]:
        console.note(f"Left out, as it holds no 0 or 1: {name!r}.")
    matrix = np.array([bits[name] for name in tests], dtype=str).T
    return OneOf(matrix, candidates=cells.columns[words[0]] if words else None, tests=tests)


def _bit(cell: str) -> str:
    with suppress(ValueError):
        cell = f"{float(cell):g}" if float(cell) in (0, 1) else cell
    return {Answer.YES: "1", Answer.NO: "0"}.get(Answer.of_text(cell), cell)


def measure(table: str, time_limit: float, as_json: bool, **reading: Any) -> None:
    from askless.theory import summarize

    summary = summarize(_read(table, reading).matrix, time_limit=time_limit)
    console.summarise(str(summary), summary.to_json(), as_json, result=True)
