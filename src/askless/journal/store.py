"""A journal's tables. docs/formats.md describes them."""

from __future__ import annotations

import json
import math
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import platformdirs

from askless.answers import Answer, Failure, Outcome
from askless.columns import Columns
from askless.errors import InputError
from askless.journal import format_1
from askless.journal.database import DAMAGED, Database
from askless.journal.records import Entry, Purpose, Task
from askless.minimizing.items import Items
from askless.points import sample_positions, take

FORMAT_VERSION = 2
_APPLICATION_ID = 0x41534B4C  # "ASKL"
_STORED_CELLS = 2_000_000  # of a larger table to label, only a sample is stored
_SAMPLED_CELLS = 200_000

# A run that was killed stays "running". One that is "cut short" had spent its budget.
State = Literal["running", "finished", "cut short", "interrupted", "failed"]

_SCHEMA = (
    "CREATE TABLE oracle (columns TEXT NOT NULL, id TEXT, version TEXT)",
    """CREATE TABLE tasks (id INTEGER PRIMARY KEY, fingerprint TEXT UNIQUE NOT NULL,
        opened INTEGER NOT NULL, settings TEXT NOT NULL, state TEXT, command TEXT)""",
    "CREATE TABLE task_rows (task INTEGER PRIMARY KEY, cells BLOB NOT NULL)",
    """CREATE TABLE questions (id INTEGER PRIMARY KEY, task INTEGER, purpose TEXT NOT NULL,
        point TEXT NOT NULL, lead INTEGER NOT NULL, alone INTEGER NOT NULL,
        withdrawn INTEGER NOT NULL, replaces INTEGER, lessons INTEGER, stale_to INTEGER)""",
    """CREATE TABLE calls (id INTEGER PRIMARY KEY, question INTEGER NOT NULL,
        answer TEXT NOT NULL, seconds REAL NOT NULL, detail TEXT NOT NULL, cause TEXT,
        measurements TEXT, passes TEXT, time REAL)""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Journal:
    """Tasks, questions and calls in a file. A run holds it `exclusive` until it is closed."""

    def __init__(self, path: str | os.PathLike[str], *, exclusive: bool = False) -> None:
        self._db = Database(path, exclusive)
        self._task_id: int | None = None
        self.path, self.transaction, self.close = (
            self._db.path,
            self._db.transaction,
            self._db.close,
        )

    @classmethod
    def existing(cls, path: str | os.PathLike[str], *, only_read: bool = False) -> Journal:
        """Open a journal that has a task. One that is only read may be in use by a run."""
        if not Path(path).is_file():
            raise InputError(f"there is no journal at {path}: label or region starts one")
        journal = cls(path)
        if only_read:
            journal._db.reach_past_locks()
        if journal._is_new():
            raise InputError(f"the journal {path} is empty: label or region fills it")
        if not journal._db.run("SELECT 1 FROM tasks"):
            raise InputError(f"the journal {path} {DAMAGED} (it holds no task)")
        if not only_read:
            journal._upgrade()
        with suppress(InputError):  # a log that cannot be folded in can still be read
            journal._db.settle()
        return journal

    @classmethod
    def private(cls) -> Journal:
        """A new file that only this user can read, for answers that have no other home."""
        folder = platformdirs.user_state_path("askless", ensure_exists=True)
        handle, path = tempfile.mkstemp(".journal", time.strftime("%Y%m%d-%H%M%S-"), folder)
        os.close(handle)
        return cls(path, exclusive=True)

    @property
    def has_failed(self) -> bool:
        """Whether SQLite has refused a statement, so that the file may lack an answer."""
        return self._db.has_failed

    def revision(self) -> int:
        """Changes whenever another process has written."""
        return self._db.run("PRAGMA data_version")[0][0]

    def begin(self, task: Task, oracle_id: str | None) -> None:
        """Make this the current task, unless the journal is for other columns or another oracle."""
        with self.transaction():
            if self._is_new():
                for statement in (*_SCHEMA, "INSERT INTO oracle VALUES ('[]', NULL, NULL)"):
                    self._db.run(statement)
            self._upgrade()
            self._claim(task.columns, oracle_id)
            self._write_task(task)
        self._db.settle()  # only now is the file known to be ours to change

    def tasks(self) -> Iterator[Task]:
        """The stored tasks, latest first. Each is the current one while it is looked at."""
        for id, task in self._read_tasks(leaving_out=None):
            self._task_id = id
            yield task

    def other_tasks(self) -> Iterator[Task]:
        return (task for _, task in self._read_tasks(leaving_out=self._task_id))

    def has_task(self, task: Task) -> bool:
        return bool(self._db.run("SELECT 1 FROM tasks WHERE fingerprint = ?", task.fingerprint))

    def swap_version(self, version: str) -> str | None:
        """Note the digest of the oracle's code, and give the one from the last run."""
        with self.transaction(sync=False):
            [(last,)] = self._db.run("SELECT version FROM oracle")
            self._db.run("UPDATE oracle SET version = ?", version)
        return last

    def oracle_id(self) -> str | None:
        return self._db.run("SELECT id FROM oracle")[0][0]

    def state(self) -> str | None:
        """How the current task's last run stands: see `State`. None if it has had no run."""
        return self._task_row()[4]

    def command(self) -> list[str] | None:
        """The arguments of the command line that last opened the current task, if one did."""
        return json.loads(self._task_row()[5] or "null")

    def set_command(self, command: Sequence[str]) -> None:
        text = json.dumps(list(command))
        with self.transaction(sync=False):
            self._db.run("UPDATE tasks SET command = ? WHERE id = ?", text, self._task_id)

    def inputs(self) -> list[Path]:
        """This file, and those that its tasks were read from."""
        sources = (
            json.loads(text)["source"] for (text,) in self._db.run("SELECT settings FROM tasks")
        )
        return [self.path, *(Path(source["path"]) for source in sources if source)]

    def set_state(self, state: State) -> None:
        with self.transaction(sync=False):
            self._db.run("UPDATE tasks SET state = ? WHERE id = ?", state, self._task_id)

    def period(self) -> tuple[float, float] | None:
        """When the first and the last call returned, in Unix time, if that is on record."""
        calls = self._db.run("SELECT * FROM calls")
        times = [time for call in calls if (time := format_1.padded(call, 9)[8])]
        return (min(times), max(times)) if times else None

    def read(
        self, task: Task, until: int | None = None
    ) -> tuple[dict[int, Entry], list[tuple[Entry, Outcome]]]:
        """The questions by id, as points of this task, and their calls in order."""
        # Calls first: a process that is writing adds a question before any of its calls.
        last = math.inf if until is None else until
        calls = self._db.run("SELECT * FROM calls WHERE question <= ? ORDER BY id", last)
        questions = self._db.run("SELECT * FROM questions WHERE id <= ? ORDER BY id", last)
        with self._db.reporting():
            entries = {row[0]: self._entry(task, *format_1.padded(row, 10)) for row in questions}
            limits = str(task.criteria)
            return entries, [
                (entries[row[1]], _outcome(limits, *format_1.padded(row, 9)[2:8])) for row in calls
            ]

    def write_question(self, entry: Entry, task: Task) -> None:
        values = entry.stored or task.columns.stored(entry.point)
        with self.transaction(sync=False):
            self._db.run(
                """INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (id) DO UPDATE SET withdrawn = excluded.withdrawn""",
                *(entry.id, self._task_id if entry.own else None, entry.purpose.value),
                *(json.dumps(values), entry.lead, entry.alone, entry.withdrawn, entry.replaces),
                *(entry.lessons, entry.stale_to),
            )

    def write_call(self, entry: Entry, outcome: Outcome, task: Task) -> None:
        cause = outcome.cause and outcome.cause.value
        measurements = outcome.measurements and json.dumps(outcome.measurements)
        with self.transaction():
            self._db.run(
                "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(entry.id, outcome.answer.value, outcome.seconds, outcome.detail, cause),
                *(measurements, str(task.criteria), time.time()),
            )

    def _task_row(self) -> tuple[Any, ...]:
        [row] = self._db.run("SELECT * FROM tasks WHERE id = ?", self._task_id)
        return format_1.padded(row, 6)

    def _entry(self, task: Task, *row: Any) -> Entry:
        id, owner, purpose, text, lead, alone, withdrawn, replaces, lessons, stale_to = row
        stored, own = json.loads(text), owner == self._task_id
        point = task.columns.restored(stored)
        if own and np.isnan(point).any():  # it could never count as answered
            raise ValueError(f"question {id} does not fit its task's columns")
        return Entry(
            *(id, point, Purpose(purpose), own, lead, alone > 0),
            *(withdrawn > 0, replaces, lessons, stale_to or 0, stored),
        )

    def _upgrade(self) -> None:
        with self.transaction():
            if self._db.run("PRAGMA user_version") == [(1,)]:
                for statement in format_1.UPGRADE:
                    self._db.run(statement)

    def _write_task(self, task: Task) -> None:
        self._db.run(
            """INSERT INTO tasks (fingerprint, settings, opened)
            VALUES (?, ?, (SELECT coalesce(max(opened), 0) + 1 FROM tasks))
            ON CONFLICT (fingerprint)
            DO UPDATE SET settings = excluded.settings, opened = excluded.opened, command = NULL""",
            *(task.fingerprint, json.dumps(task.settings())),
        )
        query = "SELECT id, id IN (SELECT task FROM task_rows) FROM tasks WHERE fingerprint = ?"
        [(self._task_id, stored)] = self._db.run(query, task.fingerprint)
        if not stored:
            whole = task.job != "labels" or task.rows.size <= _STORED_CELLS
            most = task.row_count if whole else _SAMPLED_CELLS // task.space.width
            rows = take(task.rows, sample_positions(task.row_count, most))
            cells = rows.astype("<f8", copy=False).tobytes()
            self._db.run("INSERT INTO task_rows VALUES (?, ?)", self._task_id, cells)

    def _read_tasks(self, leaving_out: int | None) -> Iterator[tuple[int, Task]]:
        query = "SELECT id, settings FROM tasks WHERE id IS NOT ? ORDER BY opened DESC"
        for id, settings in self._db.run(query, leaving_out):
            with self._db.reporting():
                [(cells,)] = self._db.run("SELECT cells FROM task_rows WHERE task = ?", id)
                task = Task.from_settings(
                    format_1.task_settings(json.loads(settings)), np.frombuffer(cells, "<f8")
                )
            yield id, task

    def _is_new(self) -> bool:
        """True for an empty file, false for a sound journal, and an error for anything else."""
        [(application, version, tables, health)] = self._db.run(
            """SELECT *, (SELECT count(*) FROM sqlite_master), (SELECT * FROM pragma_quick_check)
            FROM pragma_application_id, pragma_user_version"""
        )
        if tables and (application != _APPLICATION_ID or health != "ok"):
            raise InputError(f"the journal {self.path} {DAMAGED}")
        if version > FORMAT_VERSION:
            raise InputError(
                f"the journal {self.path} has format {version}, and this askless reads up to "
                f"{FORMAT_VERSION}: upgrade askless"
            )
        if tables and len(self._db.run("SELECT 1 FROM oracle")) != 1:
            raise InputError(f"the journal {self.path} {DAMAGED} (it names no oracle)")
        return not tables

    def _adopt_format_1_id(self, oracle_id: str | None) -> None:
        """Only format 1 has calls with no time. The oracle is then checked like an edited one."""
        if isinstance(oracle_id, format_1.OracleId) and oracle_id.former != oracle_id:
            self._db.run(
                """UPDATE oracle SET id = ?, version = 'unknown'
                WHERE id = ? AND NOT EXISTS (SELECT 1 FROM calls WHERE time IS NOT NULL)""",
                *(str(oracle_id), oracle_id.former),
            )

    def _claim(self, columns: Columns, oracle_id: str | None) -> None:
        self._adopt_format_1_id(oracle_id)
        [(stored_columns, stored_id)] = self._db.run("SELECT columns, id FROM oracle")
        of_items = isinstance(columns, Items)
        names = json.dumps([columns.digest] if isinstance(columns, Items) else columns.names)
        problem = None
        if stored_columns != names and of_items:
            problem = "about other items, or these in another order: use another journal"
        elif stored_columns != names:
            problem = (
                f"for the columns {stored_columns}, not {names}: name those in that order with "
                "columns (--columns), or use another journal"
            )
        elif oracle_id is not None and stored_id not in (None, oracle_id):
            problem = (
                f"from the oracle {stored_id!r}, not {oracle_id!r}: name another journal or, if it "
                "is the same oracle, pass the old name as its oracle_id (--oracle-id)"
            )
        if problem is not None:
            answered = self._db.run(
                "SELECT 1 FROM calls WHERE answer != 'failed' OR measurements IS NOT NULL LIMIT 1"
            )
            out_by_hand = stored_id is None and self._db.run("SELECT 1 FROM questions LIMIT 1")
            if answered or out_by_hand:
                raise InputError(f"the journal {self.path} holds answers {problem}")
            # With nothing to protect, as after a mistyped command, it starts over.
            for table in ("calls", "questions", "task_rows", "tasks"):
                self._db.run(f"DELETE FROM {table}")
        self._db.run("UPDATE oracle SET columns = ?, id = coalesce(?, id)", names, oracle_id)


def _outcome(limits: str, *row: Any) -> Outcome:
    answer, seconds, detail, cause, measured, passes = row
    if measured is not None and (limits or not passes):
        measurements = dict(json.loads(measured))
        return Outcome(Answer(answer), seconds, detail, cause and Failure(cause), measurements)
    if answer in ("yes", "no") and cause is None and (passes or "") != limits:
        detail = "this answer is for other limits, and has no measurement to judge anew"
        return Outcome(Answer.FAILED, seconds, detail, Failure.OTHER)
    return Outcome(Answer(answer), seconds, detail, cause and Failure(cause))
