"""A file that is read more than once: for its numbers, and again to write it back."""

from __future__ import annotations

import os
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from askless.errors import InputError
from askless.tables.options import STANDARD_STREAM, FilePath, ReadOptions, format_of
from askless.tables.source import Source
from askless.tables.store import no_scratch_space

HEAD_BYTES = 1 << 16


class FileSource(Source):
    """`path` can be read repeatedly: a pipe or standard input is first copied to scratch."""

    def __init__(self, path: FilePath, options: ReadOptions) -> None:
        self.options, self.decimal = options, options.decimal
        self.format = format_of(path)
        self.what = os.fspath(path)
        self.path = Path(path).absolute()
        self.origin = STANDARD_STREAM if self.what == STANDARD_STREAM else self.path
        try:
            if self.what == STANDARD_STREAM:
                self.what = "standard input"
                self.read_from_copy(_pieces(sys.stdin.buffer))
            else:
                with self.path.open("rb") as file:
                    if not self.path.is_file():
                        self.read_from_copy(_pieces(file))
            self._stamp = self._current_stamp()
        except OSError as error:
            raise InputError(f"cannot read {self.what}: {error.strerror}") from error

    def read_from_copy(self, pieces: Iterable[bytes]) -> None:
        try:
            handle, name = tempfile.mkstemp(prefix="askless-")
            weakref.finalize(self, Path(name).unlink, missing_ok=True)
            with open(handle, "wb") as copy:
                copy.writelines(pieces)
        except OSError as error:
            raise no_scratch_space(error) from error
        self.path = Path(name)
        self._stamp = self._current_stamp()

    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(HEAD_BYTES)

    def require_unchanged(self) -> None:
        try:
            unchanged = self._current_stamp() == self._stamp
        except OSError:
            unchanged = False
        if not unchanged:
            raise InputError(
                f"{self.what} has changed since it was read, so labels might land on the wrong "
                "rows. Run again: answers in a journal are kept"
            )

    def _current_stamp(self) -> tuple[int, ...]:
        # A small file can be rewritten within one tick of the file system's clock.
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, zlib.crc32(self.head())


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(HEAD_BYTES), b"")
