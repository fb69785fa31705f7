"""`askless ask`, `tell` and `answers`: a study through a spreadsheet."""

from __future__ import annotations

import math
import os
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from askless import tables
from askless.answers import VALUE, Answer, Outcome
from askless.cli import console, table_flags
from askless.errors import InputError
from askless.journal import Entry, History
from askless.points import Floats, key
from askless.results.wording import counted
from askless.study import Study
from askless.tables import sheets

_PURPOSE = "askless_purpose"


@dataclass(frozen=True)
class _Reply:
    place: str
    id: int
    outcome: Outcome
    point: Floats


def ask(journal: str, count: int, pending: bool, output: str) -> None:
    with Study.open(journal) as study:
        _require_replaceable(output, study)
        questions = study.pending if pending else study.ask(count)
        history = study.history
        entries = [history.entries[question.id] for question in questions]
        names = history.criteria.names
        tables.write_rows(output, _sheet(history, entries, names))
        waiting = len(history.pending) - len(entries)
    if entries:
        what = f"fill in {', '.join(names)}, or " * bool(names) + "write yes, no or skip"
        console.note(f"{counted(len(entries), 'question')}: {what} under answer.")
    elif not waiting:
        console.note("Nothing is left to ask. The label or region command writes the result.")
    if waiting:
        console.note(f"{counted(waiting, 'earlier question')} unanswered: --pending lists them.")


def tell(journal: str, sheet_file: str, correct: bool, as_json: bool, **reading: Any) -> None:
    cells = tables.read_cells(sheet_file, table_flags.take_read_options(reading))
    counts, refusals = Counter[str](), []
    with Study.open(journal) as study:
        history = study.history
        with study.batch():
            for reply in _replies(cells, history):
                try:
                    counts.update(_record(study, reply, correct))
                except InputError as error:
                    refusals.append(f"{reply.place}: {error}")
            if refusals:
                raise InputError("\n".join([*refusals, "The sheet's other answers are recorded."]))
        facts = {name: counts[name] for name in ("recorded", "repeated", "changed")}
        facts["pending"] = len(study.pending)
    text = "{recorded:,} recorded, {repeated:,} already known, {pending:,} pending.".format(**facts)
    console.summarise(text, facts, as_json)


def answers(journal: str, output: str) -> None:
    with Study.open(journal, read_only=True) as study:
        _require_replaceable(output, study)
        history = study.history
        entries = [*history.answered.values(), *history.unanswerable.values()]
        purposes = {_PURPOSE: [entry.purpose.value for entry in entries]}
        tables.write_rows(output, _sheet(history, entries, _measured(history)) | purposes)


def _record(study: Study, reply: _Reply, correct: bool) -> list[str]:
    """Tell one reply, and say what to count it as."""
    history = study.history
    columns, asked = history.task.columns, history.entries[reply.id].point
    changed = key(reply.point) != key(asked)
    point = columns.values(reply.point) if changed else None
    is_new = study.tell(reply.id, reply.outcome, correct=correct, point=point)
    if changed:
        described = columns.describe(reply.point)
        console.note(f"Question {reply.id} came back changed, and is recorded as {described}.")
    elif is_new and reply.outcome.answer is Answer.FAILED:
        console.note(f"Question {reply.id} is recorded as a failure: {reply.outcome.detail}.")
    return ["recorded" if is_new else "repeated", *["changed"] * changed]


def _measured(history: History) -> tuple[str, ...]:
    """The criteria, and whatever else the oracle measured."""
    names = dict.fromkeys(history.criteria.names)
    for entry in history.entries.values():
        names.update(dict.fromkeys(_measurements(entry, history)))
    return tuple(names)


def _measurements(entry: Entry, history: History) -> dict[str, Any]:
    """A lone number belongs to the only criterion. With none, it is just a yes or a no."""
    measured, names = entry.measurements or {}, history.criteria.names
    if measured.keys() == {VALUE} and len(names) <= 1:
        return dict.fromkeys(names, measured[VALUE])
    return measured


def _sheet(history: History, entries: list[Entry], measured: tuple[str, ...]) -> dict[str, Any]:
    """A table of questions, with whatever is known about each."""
    columns, space = history.task.columns, history.task.space
    rows = [
        sheets.shown(e.point, columns, space) if e.answer is None else columns.json_values(e.point)
        for e in entries
    ]
    results = [_measurements(entry, history) for entry in entries]
    return {
        tables.own_name("id", columns.names): [entry.id for entry in entries],
        **{name: [row[name] for row in rows] for name in columns.names},
        **{
            tables.measurement_name(name, columns.names): [_cell(r.get(name)) for r in results]
            for name in measured
        },
        tables.own_name("answer", columns.names): [
            None if entry.answer is None else entry.answer.value for entry in entries
        ],
    }


def _cell(measurement: float | None) -> float | None:
    return None if measurement is None or math.isnan(measurement) else measurement


def _replies(cells: tables.Cells, history: History) -> list[_Reply]:
    """The rows that are filled in. A cell that cannot be read refuses them all."""
    columns = history.task.columns
    texts = cells.text(tables.own_name("id", columns.names))
    outcomes = dict(enumerate(cells.outcomes(columns.names, history.criteria)))
    filled = {row: outcome for row, outcome in outcomes.items() if outcome is not None}
    ids = {row: texts[row].removesuffix(".0") for row in filled}
    for row, id in ids.items():
        if not id.isdecimal() or int(id) not in history.entries:
            raise InputError(f"{cells.place(row)}: the journal has no question {texts[row]!r}")
    asked = np.array([history.entries[int(id)].point for id in ids.values()])
    points = sheets.returned(cells, list(filled), asked, columns, history.task.space)
    return [
        _Reply(cells.place(row), int(ids[row]), outcome, point)
        for (row, outcome), point in zip(filled.items(), points, strict=True)
    ]


def _require_replaceable(path: str, study: Study) -> None:
    """Refuse to write over a file, unless it is a sheet that holds nothing the journal lacks."""
    tables.check_output(path, study.inputs, rows=0)
    if path in ("-", "/dev/stdout") or not os.path.isfile(path) or not os.path.getsize(path):
        return
    history = study.history
    try:
        cells = tables.read_cells(path)
        replies = _replies(cells, history)
    except InputError as error:
        raise InputError(
            f"{path} may hold answers or other work, so it is not replaced: delete it or choose "
            f"another name. It does not read as a sheet of this study: {error}"
        ) from None
    if not all(_is_recorded(reply, history) for reply in replies):
        raise InputError(
            f"{path} holds answers that the journal does not have: run askless tell on it first, "
            "or choose another name"
        )
    own = {*map(cells.find, _sheet(history, [], _measured(history))), _PURPOSE}
    added = [repr(name) for name in cells.names if name not in own and any(cells.columns[name])]
    if added or cells.source.has_other_sheets:
        raise InputError(
            f"{path} holds {', '.join(added) or 'other sheets'}, which the journal does not keep: "
            "delete the file or choose another name"
        )


def _is_recorded(reply: _Reply, history: History) -> bool:
    entry = history.entries[reply.id]
    if history.task.noise and entry.calls:  # one answer of the several that are needed
        return True
    recorded = history.answered.get(key(reply.point), entry)
    if not reply.outcome.measurements or reply.outcome.answer is Answer.FAILED:
        return recorded.answer is reply.outcome.answer
    known = _measurements(recorded, history)
    return all(
        math.isclose(value, known.get(name, math.nan))
        for name, value in reply.outcome.measurements.items()
    )
