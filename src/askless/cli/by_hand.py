"""`askless ask` and `askless tell`: a study through a spreadsheet."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from askless import tables
from askless.answers import Answer
from askless.cli import console, parsing
from askless.errors import AssumptionViolated, InputError
from askless.journal import Entry, History
from askless.points import Floats, key
from askless.results.evidence import describe
from askless.results.run import counted
from askless.space import Space
from askless.study import Study
from askless.study.session import Session

# A spreadsheet shows about 10 digits of a number and holds 15. A value that comes back this close,
# against both its own size and its column's spread, is the one that was asked.
_SHOWN_DIGITS = range(10, 16)
_SAME_OF_VALUE, _SAME_OF_SPREAD = 1e-9, 1e-7


@dataclass(frozen=True)
class _Reply:
    place: str
    entry: Entry
    answer: Answer
    point: Floats


def ask(journal: str, count: int, pending: bool, output: str) -> None:
    tables.check_output(output, [journal], rows=0)
    with Study.open(journal) as study:
        history = study.session.history
        require_told(output, history)
        questions = study.pending if pending else study.ask(count)
        entries = [history.entries[question.id] for question in questions]
        tables.write_rows(output, sheet(study.session, entries, [None] * len(entries)))
        waiting = len(history.pending) - len(entries)
    if entries:
        console.note(f"{counted(len(entries), 'question')}: write yes, no or skip under answer.")
    elif not waiting:
        console.note("Nothing is left to ask. The label or region command writes the result.")
    if waiting:
        console.note(f"{counted(waiting, 'earlier question')} unanswered: --pending lists them.")


def tell(journal: str, sheet_file: str, correct: bool, as_json: bool, **reading: Any) -> None:
    cells = tables.read_cells(sheet_file, parsing.take_read_options(reading))
    counts, refusals = Counter[str](), []
    with Study.open(journal) as study, study.session.history.transaction():
        history = study.session.history
        for reply in list(_replies(cells, history)):
            before = len(history.calls)
            try:
                # A conflict is raised once the whole sheet is safe.
                with contextlib.suppress(AssumptionViolated):
                    study.tell(reply.entry.id, reply.answer, correct=correct, point=reply.point)
            except InputError as error:
                refusals.append(f"{reply.place}: {error}")
                continue
            counts["recorded" if len(history.calls) > before else "repeated"] += 1
            if key(reply.point) != key(reply.entry.point):
                counts["changed"] += 1
                console.note(
                    f"Question {reply.entry.id} came back changed, and is recorded as "
                    f"{describe(reply.point, history.task.space.columns)}."
                )
        if refusals:
            raise InputError("\n".join([*refusals, "The sheet's other answers are recorded."]))
        study.session.doubts.require_none()
        facts = {name: counts[name] for name in ("recorded", "repeated", "changed")}
        facts["pending"] = len(history.pending)
    text = "{recorded:,} recorded, {repeated:,} already known, {pending:,} pending.".format(**facts)
    console.summarise(text, facts, as_json)


def sheet(session: Session, entries: list[Entry], answers: list[Any]) -> dict[str, list[Any]]:
    """A table of questions. Those without an answer are rounded to survive a spreadsheet."""
    space = session.history.task.space
    columns: dict[str, list[Any]] = {name: [] for name in space.columns}
    for entry, answer in zip(entries, answers, strict=True):
        values = session.arguments.values(entry.point).items()
        for (name, value), slack in zip(values, _slack(entry.point, space), strict=True):
            shorter = (float(f"{value:.{digits}g}") for digits in _SHOWN_DIGITS)
            shown = next((near for near in shorter if abs(near - value) <= slack), value)
            columns[name].append(shown if answer is None and isinstance(value, float) else value)
    return {
        tables.own_name("id", space.columns): [entry.id for entry in entries],
        **columns,
        tables.own_name("answer", space.columns): answers,
    }


def _slack(point: Floats, space: Space) -> Floats:
    slack = np.minimum(_SAME_OF_VALUE * np.abs(point), _SAME_OF_SPREAD * space.scale)
    return np.where(space.steps > 0, np.minimum(slack, space.steps / 4), slack)


def _replies(cells: tables.Cells, history: History) -> Iterator[_Reply]:
    space = history.task.space
    ids, words = (cells.text(tables.own_name(name, space.columns)) for name in ("id", "answer"))
    filled = [row for row, word in enumerate(words) if word]
    present = [at for at, name in enumerate(space.columns) if cells.find(name)]
    if len(present) not in (0, space.width):
        cells.numbers(space.columns)  # names the missing column
    returned = cells.numbers(space.columns, filled) if present and filled else None
    for number, row in enumerate(filled):
        id, answer = ids[row].removesuffix(".0"), Answer.of_text(words[row])
        if not id.isdecimal() or int(id) not in history.entries:
            raise InputError(f"{cells.place(row)}: the journal has no question {ids[row]!r}")
        if answer is Answer.FAILED:
            raise InputError(
                f"{cells.place(row)}: {words[row]!r} is not yes, no or skip. Nothing was recorded"
            )
        entry = history.entries[int(id)]
        point = entry.point
        if returned is not None:
            returned[number] = space.representable(returned[number])
            same = np.abs(returned[number] - point) <= _slack(point, space)
            point = np.where(same, point, returned[number])
        yield _Reply(cells.place(row), entry, answer, point)


def require_told(path: str, history: History) -> None:
    """Refuse to write over a sheet that is the only copy of some answer."""
    if not os.path.isfile(path):
        return
    try:
        cells = tables.read_cells(path)
        words = cells.text(tables.own_name("answer", history.task.space.columns))
    except InputError:  # not a sheet of questions
        return
    with contextlib.suppress(InputError):
        replies = _replies(cells, history) if any(words) else ()
        if all(_is_recorded(reply, history) for reply in replies):
            return
    raise InputError(
        f"{path} holds answers that the journal does not have: run askless tell on it first, "
        "or choose another name"
    )


def _is_recorded(reply: _Reply, history: History) -> bool:
    recorded = history.answered.get(key(reply.point), reply.entry)
    voted = history.task.noise and reply.entry.calls  # one answer of the several that are needed
    return recorded.answer is reply.answer or bool(voted)
