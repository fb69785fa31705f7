"""The journal file. docs/formats.md describes its tables."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import platformdirs

from askless.answers import Answer, Failure, Outcome
from askless.errors import InputError
from askless.journal.records import Entry, Purpose, Task
from askless.points import sample_positions, take

FORMAT_VERSION = 1
_APPLICATION_ID = 0x41534B4C  # "ASKL"
_STORED_CELLS = 2_000_000  # of a larger table to label, only a sample is stored
_LOCK_WAIT_MS = 2000

_SCHEMA = (
    "CREATE TABLE oracle (columns TEXT NOT NULL, id TEXT, version TEXT)",
    """CREATE TABLE tasks (id INTEGER PRIMARY KEY, fingerprint TEXT UNIQUE NOT NULL,
        opened INTEGER NOT NULL, settings TEXT NOT NULL)""",
    "CREATE TABLE task_rows (task INTEGER PRIMARY KEY, cells BLOB NOT NULL)",
    """CREATE TABLE questions (id INTEGER PRIMARY KEY, task INTEGER, purpose TEXT NOT NULL,
        point TEXT NOT NULL, lead INTEGER NOT NULL, alone INTEGER NOT NULL,
        withdrawn INTEGER NOT NULL, replaces INTEGER)""",
    """CREATE TABLE calls (id INTEGER PRIMARY KEY, question INTEGER NOT NULL,
        answer TEXT NOT NULL, seconds REAL NOT NULL, detail TEXT NOT NULL, cause TEXT)""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_TROUBLE = {
    "BUSY": "is in use by another run: wait for that one to end, or name another journal",
    "FULL": "cannot grow because the disk is full: free some space and run again",
    "READONLY": "is read-only, or its folder is: name a journal in a folder that you can write to",
    "CANTOPEN": "cannot be opened: its folder must exist and be writable",
    "IOERR": "cannot be written: the disk may be full. Free some space and run again",
}
_DAMAGED = "is damaged or is not a journal. It was left as it is: restore it or name another one"


class Journal:
    """A SQLite file. Its locks are SQLite's, and die with the process.

    A run opens it `exclusive`, which keeps every other process out, and writes ahead to a log,
    which takes one sync for each commit. At all other times it is one file with no log.
    """

    def __init__(self, path: str | os.PathLike[str], *, exclusive: bool = False) -> None:
        self.path = Path(path)
        self._exclusive, self._logging = exclusive, False
        self._task_id: int | None = None
        self._snapshot: tempfile.TemporaryDirectory[str] | None = None
        with self._reporting():
            self._db = _connect(self.path)
            if exclusive:
                self._db.execute("PRAGMA locking_mode = EXCLUSIVE")

    @classmethod
    def existing(cls, path: str | os.PathLike[str], *, only_read: bool = False) -> Journal:
        """Open a journal that has a task. One that is only read may be in use by a run."""
        if not Path(path).is_file():
            raise InputError(f"there is no journal at {path}: label or region starts one")
        journal = cls(path)
        with journal._reporting():
            try:
                journal._db.execute(f"PRAGMA busy_timeout = {50 if only_read else _LOCK_WAIT_MS}")
                is_new = journal._is_new()
                journal._fold_log()
            except sqlite3.OperationalError:
                if not only_read:
                    raise
                is_new = journal._read_from_snapshot()
        if is_new:
            raise InputError(f"the journal {path} is empty: label or region fills it")
        return journal

    @classmethod
    def private(cls) -> Journal:
        """A new file that only this user can read, for answers that have no other home."""
        folder = platformdirs.user_state_path("askless", ensure_exists=True)
        handle, path = tempfile.mkstemp(".journal", time.strftime("%Y%m%d-%H%M%S-"), folder)
        os.close(handle)
        return cls(path, exclusive=True)

    def close(self) -> None:
        with suppress(sqlite3.Error):  # the log then stays, and the next open folds it in
            if self._logging:
                self._fold_log()
        self._db.close()
        if self._snapshot is not None:
            self._snapshot.cleanup()

    @contextmanager
    def transaction(self, sync: bool = True) -> Iterator[None]:
        """Make many writes one. What was written before an error is still committed.

        Every commit survives the death of the process. With `sync` it survives a power cut too.
        """
        if self._db.in_transaction:
            yield
            return
        with self._reporting():
            # Without a log, a commit that is not synced could damage the file in a power cut.
            level = "NORMAL" if self._logging and not sync else "EXTRA"
            self._db.execute(f"PRAGMA synchronous = {level}")
            self._db.execute("BEGIN EXCLUSIVE")
        try:
            yield
        finally:
            with self._reporting():
                self._db.commit()

    def revision(self) -> int:
        """Changes whenever another process has written."""
        with self._reporting():
            return self._db.execute("PRAGMA data_version").fetchone()[0]

    def begin(self, task: Task, oracle_id: str | None) -> None:
        """Make this the current task, unless the journal is for other columns or another oracle."""
        with self.transaction(), self._reporting():
            if self._is_new():
                for statement in _SCHEMA:
                    self._db.execute(statement)
                self._db.execute("INSERT INTO oracle VALUES ('[]', NULL, NULL)")
            self._claim(task.space.columns, oracle_id)
            self._db.execute(
                """INSERT INTO tasks (fingerprint, settings, opened)
                VALUES (?, ?, (SELECT coalesce(max(opened), 0) + 1 FROM tasks))
                ON CONFLICT (fingerprint)
                DO UPDATE SET settings = excluded.settings, opened = excluded.opened""",
                (task.fingerprint, json.dumps(task.settings())),
            )
            self._task_id, stored = self._db.execute(
                "SELECT id, id IN (SELECT task FROM task_rows) FROM tasks WHERE fingerprint = ?",
                (task.fingerprint,),
            ).fetchone()
            if not stored:
                most = _STORED_CELLS // task.space.width if task.job == "labels" else task.row_count
                rows = take(task.rows, sample_positions(task.row_count, most))
                cells = rows.astype("<f8", copy=False).tobytes()
                self._db.execute("INSERT INTO task_rows VALUES (?, ?)", (self._task_id, cells))
        # Only now is the file known to be ours to change.
        with self._reporting():
            if self._exclusive:
                mode = self._db.execute("PRAGMA journal_mode = WAL").fetchone()[0]
                self._logging = mode == "wal"
            elif not self._db.in_transaction:
                self._fold_log()

    def tasks(self) -> Iterator[Task]:
        """The stored tasks, latest first. Each is the current one while it is looked at."""
        for id, task in self._read_tasks(leaving_out=None):
            self._task_id = id
            yield task

    def other_tasks(self) -> Iterator[Task]:
        return (task for _, task in self._read_tasks(leaving_out=self._task_id))

    def swap_version(self, version: str) -> str | None:
        """Note the digest of the oracle's code, and give the one from the last run."""
        with self.transaction(sync=False), self._reporting():
            last = self._db.execute("SELECT version FROM oracle").fetchone()[0]
            self._db.execute("UPDATE oracle SET version = ?", (version,))
        return last

    def has_task(self, task: Task) -> bool:
        with self._reporting():
            query = "SELECT 1 FROM tasks WHERE fingerprint = ?"
            return self._db.execute(query, (task.fingerprint,)).fetchone() is not None

    def oracle_id(self) -> str | None:
        with self._reporting():
            return self._db.execute("SELECT id FROM oracle").fetchone()[0]

    def read(self) -> tuple[dict[int, Entry], list[tuple[Entry, Outcome]]]:
        """Every question by id, and every call in order."""
        with self._reporting():
            # Calls first: a run that is writing adds a question before any of its calls.
            calls = self._db.execute("SELECT * FROM calls ORDER BY id").fetchall()
            entries = {}
            for id, task, purpose, point, lead, alone, withdrawn, replaces in self._db.execute(
                "SELECT * FROM questions ORDER BY id"
            ):
                values, own = np.array(json.loads(point), dtype=float), task == self._task_id
                entries[id] = Entry(
                    id, values, Purpose(purpose), own, lead, alone > 0, withdrawn > 0, replaces
                )
            return entries, [
                (entries[id], Outcome(Answer(answer), seconds, detail, cause and Failure(cause)))
                for _, id, answer, seconds, detail, cause in calls
            ]

    def write_question(self, entry: Entry) -> None:
        task, point = self._task_id if entry.own else None, json.dumps(entry.point.tolist())
        with self.transaction(sync=False), self._reporting():
            self._db.execute(
                """INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (id) DO UPDATE SET withdrawn = excluded.withdrawn""",
                (
                    entry.id,
                    task,
                    entry.purpose.value,
                    point,
                    entry.lead,
                    entry.alone,
                    entry.withdrawn,
                    entry.replaces,
                ),
            )

    def write_call(self, entry: Entry, outcome: Outcome) -> None:
        cause = outcome.cause and outcome.cause.value
        with self.transaction(), self._reporting():
            self._db.execute(
                "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?)",
                (entry.id, outcome.answer.value, outcome.seconds, outcome.detail, cause),
            )

    def _read_tasks(self, leaving_out: int | None) -> Iterator[tuple[int, Task]]:
        with self._reporting():
            query = "SELECT id, settings FROM tasks WHERE id IS NOT ? ORDER BY opened DESC"
            for id, settings in self._db.execute(query, (leaving_out,)).fetchall():
                found = self._db.execute("SELECT cells FROM task_rows WHERE task = ?", (id,))
                cells = np.frombuffer(found.fetchone()[0], "<f8")
                yield id, Task.from_settings(json.loads(settings), cells)

    def _fold_log(self) -> None:
        self._db.execute("PRAGMA synchronous = EXTRA")
        self._db.execute("PRAGMA journal_mode = DELETE")
        self._logging = False

    def _read_from_snapshot(self) -> bool:
        """Get past a run's lock, or a read-only folder, by reading a copy."""
        self._db.close()
        self._snapshot = tempfile.TemporaryDirectory(prefix="askless-")
        copy = Path(self._snapshot.name, "journal")
        for suffix in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{self.path.resolve()}{suffix}", f"{copy}{suffix}")
        self._db = _connect(copy)
        return self._is_new()

    def _is_new(self) -> bool:
        """True for an empty file, false for a sound journal, and an error for anything else."""
        application, version, tables, health = self._db.execute(
            """SELECT *, (SELECT count(*) FROM sqlite_master), (SELECT * FROM pragma_quick_check)
            FROM pragma_application_id, pragma_user_version"""
        ).fetchone()
        if tables and (application != _APPLICATION_ID or health != "ok"):
            raise InputError(f"the journal {self.path} {_DAMAGED}")
        if version > FORMAT_VERSION:
            raise InputError(
                f"the journal {self.path} has format {version}, and this askless reads up to "
                f"{FORMAT_VERSION}: upgrade askless"
            )
        return not tables

    def _claim(self, columns: Sequence[str], oracle_id: str | None) -> None:
        stored_columns, stored_id = self._db.execute("SELECT columns, id FROM oracle").fetchone()
        if self._db.execute("SELECT 1 FROM calls WHERE answer != 'failed'").fetchone() is None:
            # With no answer to protect, as after a mistyped command, any oracle may take over.
            if json.loads(stored_columns) != list(columns) or stored_id not in (
                None,
                oracle_id or stored_id,
            ):
                for table in ("calls", "questions", "task_rows", "tasks"):
                    self._db.execute(f"DELETE FROM {table}")
        elif json.loads(stored_columns) != list(columns):
            raise InputError(
                f"the journal {self.path} holds answers for the columns {stored_columns}, not "
                f"{json.dumps(list(columns))}: use those columns in that order, or another journal"
            )
        elif oracle_id is not None and stored_id not in (None, oracle_id):
            raise InputError(
                f"the journal {self.path} holds answers from the oracle {stored_id!r}, not "
                f"{oracle_id!r}: name another journal or, if it is the same oracle, pass the old "
                "name as its oracle_id (--oracle-id)"
            )
        self._db.execute(
            "UPDATE oracle SET columns = ?, id = coalesce(?, id)",
            (json.dumps(list(columns)), oracle_id),
        )

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (sqlite3.Error, ValueError, KeyError, TypeError) as error:
            kind = getattr(error, "sqlite_errorname", "_").split("_")[1]
            trouble = _TROUBLE.get(kind, _DAMAGED)
            raise InputError(f"the journal {self.path} {trouble} ({error})") from error


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(
        path.absolute(), _LOCK_WAIT_MS / 1000, isolation_level=None, check_same_thread=False
    )
