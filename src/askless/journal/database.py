"""The SQLite file beneath a journal: its locks, its durability and its errors."""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from askless.errors import InputError

_LOCK_WAIT_MS = 2000
_READER_WAIT_MS = 50  # a reader has another way in

_TROUBLE = {
    "BUSY": "is in use by another run: wait for that one to end, or name another journal",
    "FULL": "cannot grow because the disk is full: free some space and run again",
    "READONLY": "is read-only, or its folder is: name a journal in a folder that you can write to",
    "CANTOPEN": "cannot be opened: its folder must exist and be writable",
    "IOERR": "cannot be written: the disk may be full. Free some space and run again",
}
DAMAGED = "is damaged or is not a journal. It was left as it is: restore it or name another one"


class Database:
    """Its locks are SQLite's, and die with the process.

    A run opens it `exclusive`, which keeps every other process out, and writes ahead to a log,
    which takes one sync for each commit. At all other times it is one file with no log.
    """

    def __init__(self, path: str | os.PathLike[str], exclusive: bool) -> None:
        self.path = Path(path)
        self._exclusive, self._logging = exclusive, False
        self._snapshot: tempfile.TemporaryDirectory[str] | None = None
        self._connect(self.path)
        if exclusive:
            self.run("PRAGMA locking_mode = EXCLUSIVE")

    def run(self, statement: str, *values: object) -> list[Any]:
        """The rows that one statement gives."""
        with self.reporting():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self, sync: bool = True) -> Iterator[None]:
        """Make many writes one. What was written before an error is still committed.

        Every commit survives the death of the process. With `sync` it survives a power cut too.
        """
        if self._connection.in_transaction:
            yield
            return
        # Without a log, a commit that is not synced could damage the file in a power cut.
        self.run(f"PRAGMA synchronous = {'NORMAL' if self._logging and not sync else 'EXTRA'}")
        self.run("BEGIN EXCLUSIVE")
        try:
            yield
        finally:
            with self.reporting():
                self._connection.commit()

    def settle(self) -> None:
        """Start a run's log, or fold in that of a killed run. This changes the file."""
        if self._exclusive:
            self._logging = self.run("PRAGMA journal_mode = WAL") == [("wal",)]
        elif not self._connection.in_transaction:
            self._fold_log()

    def reach_past_locks(self) -> None:
        """For a reader: if a run holds the file, or its folder is read-only, read a copy."""
        try:
            self._connection.execute(f"PRAGMA busy_timeout = {_READER_WAIT_MS}")
            self._connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        except sqlite3.DatabaseError:  # a damaged file is just as damaged in the copy
            self._connection.close()
            self._snapshot = tempfile.TemporaryDirectory(prefix="askless-")
            copy = Path(self._snapshot.name, "journal")
            for suffix in ("", "-wal"):
                with self.reporting(), suppress(FileNotFoundError):
                    shutil.copyfile(f"{self.path.resolve()}{suffix}", f"{copy}{suffix}")
            self._connect(copy)

    def close(self) -> None:
        if self._logging:
            with suppress(InputError):  # the log then stays, and the next open folds it in
                self._fold_log()
        self._connection.close()
        if self._snapshot is not None:
            self._snapshot.cleanup()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Name the cause of an error in SQLite, or in reading what it returned."""
        try:
            yield
        except InputError:
            raise
        except (sqlite3.Error, OSError, ValueError, LookupError, TypeError) as error:
            code = "_CANTOPEN" if isinstance(error, OSError) else "_"
            trouble = _TROUBLE.get(getattr(error, "sqlite_errorname", code).split("_")[1], DAMAGED)
            raise InputError(f"the journal {self.path} {trouble} ({error})") from error

    def _fold_log(self) -> None:
        self.run("PRAGMA synchronous = EXTRA")
        self.run("PRAGMA journal_mode = DELETE")
        self._logging = False

    def _connect(self, path: Path) -> None:
        with self.reporting():
            self._connection = sqlite3.connect(
                path.absolute(), _LOCK_WAIT_MS / 1000, isolation_level=None, check_same_thread=False
            )
