"""The SQLite file beneath a journal: its locks, its durability and its errors."""

from __future__ import annotations

import errno
import json
import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from askless.errors import InputError

if os.name == "posix":
    import fcntl

_LOCK_WAIT_MS = 2000
_READER_WAIT_MS = 50  # a reader has another way in
_COPY_ATTEMPTS = 50  # a run rewrites the main file only once in hundreds of answers
_LOG_HEADER_BYTES = 32  # these change whenever SQLite starts its log over

DAMAGED = "is damaged or is not a journal. It was left as it is: restore it or name another one"
_UNEXPECTED = "cannot be read. Unless it was edited by hand, this is a bug in askless"
_NO_LOCKS = (
    "is on a drive that has no file locks, as on some network drives: put it on a local disk "
    "with journal= (--journal)"
)
_TROUBLE = {
    "BUSY": "is in use by another run: wait for that one to end, or name another journal",
    "FULL": "cannot grow because the disk is full: free some space and run again",
    "READONLY": "is read-only, or its folder is: name a journal in a folder that you can write to",
    "CANTOPEN": "cannot be opened: its folder must exist and be writable",
    "IOERR": "cannot be written: the disk may be full. Free some space and run again",
    "CORRUPT": DAMAGED,
    "NOTADB": DAMAGED,
}

_running: list[Database] = []  # those that this process's runs hold
_inherited: list[Database] = []  # kept alive after a fork, since closing one would delete its log


class Database:
    """Its locks die with the process.

    A run opens it `exclusive`, which keeps every other process out, and writes ahead to a log,
    which takes one sync for each commit. At all other times it is one file with no log.

    POSIX drops SQLite's lock when the process closes any handle on the file, as an oracle that
    copies its folder does. So a run also holds its log with `flock`, which has no such flaw.
    """

    def __init__(self, path: str | os.PathLike[str], exclusive: bool) -> None:
        self.path = Path(path)
        self._log = Path(f"{os.path.realpath(path)}-wal")
        self._exclusive, self._logging, self.has_failed = exclusive, False, False
        self._held_log: IO[bytes] | None = None
        self._snapshot: tempfile.TemporaryDirectory[str] | None = None
        self._writing = threading.RLock()
        self._kept_out = _is_held(self._log)
        self._connect(self.path)
        if exclusive:
            self.run("PRAGMA locking_mode = EXCLUSIVE")

    def run(self, statement: str, *values: object) -> list[Any]:
        """The rows that one statement gives."""
        if self._kept_out:
            raise InputError(f"the journal {self.path} {_TROUBLE['BUSY']}")
        with self._naming_trouble():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self, sync: bool = True) -> Iterator[None]:
        """Make many writes one. What was written before an error is still committed.

        Every commit survives the death of the process. With `sync` it survives a power cut too.
        """
        if self._connection.in_transaction:
            yield
            return
        with self._writing:
            # Without a log, a commit that is not synced could damage the file in a power cut.
            self.run(f"PRAGMA synchronous = {'NORMAL' if self._logging and not sync else 'EXTRA'}")
            self.run("BEGIN EXCLUSIVE")
            try:
                yield
            finally:
                with self._naming_trouble():
                    self._connection.commit()

    def settle(self) -> None:
        """Start a run's log, or fold in that of a killed run. This changes the file."""
        if self._exclusive and self not in _running:
            self._logging = self.run("PRAGMA journal_mode = WAL") == [("wal",)]
            self.run("SELECT count(*) FROM sqlite_master")  # the first read makes the log's file
            with suppress(OSError):  # SQLite's own lock still holds
                self._held_log = _hold(self._log, alone=True)
            _running.append(self)
        elif not self._exclusive and not self._connection.in_transaction:
            self._fold_log()

    def reach_past_locks(self) -> None:
        """For a reader: if a run holds the file, or its folder is read-only, read a copy."""
        with suppress(InputError):  # a damaged file is just as damaged in the copy
            self.run(f"PRAGMA busy_timeout = {_READER_WAIT_MS}")
            self.run("SELECT count(*) FROM sqlite_master")
            return
        self._connection.close()
        self._kept_out = False
        self._snapshot = tempfile.TemporaryDirectory(prefix="askless-")
        copy = Path(self._snapshot.name, "journal")
        own = next((run for run in _running.copy() if run._log == self._log), None)
        with self._naming_trouble():
            if own is None:
                self._copy_files(copy)
            self._connect(copy)
            if own is not None:  # opening the file here would drop that run's lock
                with own._writing:
                    own._connection.backup(self._connection)

    def close(self) -> None:
        with self._writing:
            if self in _running:
                _running.remove(self)
            if self._logging:
                with suppress(InputError):  # the log then stays, and the next open folds it in
                    self._fold_log()
            self._connection.close()
        if self._held_log is not None:
            self._held_log.close()
        if self._snapshot is not None:
            self._snapshot.cleanup()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Around the reading of stored records, which may be wrong, or may meet a bug."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            trouble = DAMAGED if isinstance(error, json.JSONDecodeError) else _UNEXPECTED
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"the journal {self.path} {trouble} ({cause})") from error

    @contextmanager
    def _naming_trouble(self) -> Iterator[None]:
        """Only SQLite's own verdict on the file counts as damage."""
        try:
            yield
        except OSError as error:
            raise InputError(f"the journal {self.path} cannot be read: {error}") from error
        except sqlite3.DatabaseError as error:
            self.has_failed = True
            kind = getattr(error, "sqlite_errorname", "SQLITE_ERROR").split("_")[1]
            trouble = _TROUBLE.get(kind, _UNEXPECTED)
            if kind in ("BUSY", "IOERR") and _lacks_locks(self._log):
                trouble = _NO_LOCKS
            raise InputError(f"the journal {self.path} {trouble} ({error})") from error

    def _copy_files(self, copy: Path) -> None:
        """The copies fit together unless the writer changed the main file or restarted its log."""
        for _ in range(_COPY_ATTEMPTS):
            before = self._generation()
            for suffix in ("", "-wal", "-journal"):
                Path(f"{copy}{suffix}").unlink(missing_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copyfile(f"{self.path.resolve()}{suffix}", f"{copy}{suffix}")
            if self._generation() == before:
                return
        raise InputError(f"the journal {self.path} changes too fast to be read: try again")

    def _generation(self) -> bytes | int:
        try:
            with self._log.open("rb") as log:
                return log.read(_LOG_HEADER_BYTES)
        except FileNotFoundError:
            return self.path.stat().st_mtime_ns

    def _fold_log(self) -> None:
        self.run("PRAGMA synchronous = EXTRA")
        self.run("PRAGMA journal_mode = DELETE")
        self._logging = False

    def _connect(self, path: Path) -> None:
        with self._naming_trouble():
            self._connection = sqlite3.connect(
                path.absolute(),
                timeout=_LOCK_WAIT_MS / 1000,
                isolation_level=None,
                check_same_thread=False,
            )
            # On macOS a plain sync stops at the drive's cache.
            self._connection.execute("PRAGMA fullfsync = ON")


def _hold(log: Path, alone: bool) -> IO[bytes]:
    """Lock the log until the file that is returned is closed."""
    file = log.open("rb")
    try:
        if os.name == "posix":
            fcntl.flock(file, fcntl.LOCK_EX if alone else fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        file.close()
        raise
    return file


def _is_held(log: Path) -> bool:
    try:
        _hold(log, alone=False).close()
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _lacks_locks(beside: Path) -> bool:
    """Tried on a new file: SQLite reports a lock that cannot work like one that is taken."""
    try:
        with tempfile.NamedTemporaryFile(prefix=beside.name, dir=beside.parent) as file:
            if os.name == "posix":
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
    return False


def _forget_runs() -> None:
    """A child that an oracle forks may outlive the run, and must not keep its journal locked."""
    for run in _running:
        if run._held_log is not None:
            run._held_log.close()
    _inherited.extend(_running)
    _running.clear()


if os.name == "posix":
    os.register_at_fork(after_in_child=_forget_runs)
