"""Output files: checked before any paid call, and written whole or not at all."""

from __future__ import annotations

import contextlib
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from askless.errors import InputError, import_extra
from askless.tables.options import STANDARD_STREAM, FilePath, Format, format_of

MAX_SHEET_ROWS = 1_048_575  # Excel's limit, less the header


@contextlib.contextmanager
def atomic_output(path: FilePath) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the block ends without an error.

    "-" is standard output. A device or pipe is written to, and a link is followed.
    """
    with _writing(path):
        if os.fspath(path) == STANDARD_STREAM:
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif _is_stream(path):
            with open(path, "wb") as file:
                yield file
        else:
            target = Path(os.path.realpath(path))
            with _draft(target) as draft:
                with draft.open("wb") as file:
                    if target.exists():
                        shutil.copymode(target, draft)
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(target)


def check_output(
    path: FilePath, inputs: Iterable[FilePath | None] = (), *, rows: int | None = None
) -> None:
    """Raise InputError if `path` cannot be written or is one of `inputs`.

    Give `rows` (0 if unknown) when the output is a table, to check its format too.
    """
    if rows is not None:
        table_format(path, rows)
    with _writing(path):
        if _is_stream(path):
            return
        for other in inputs:
            if other is not None and _same_file(path, other):
                raise InputError(f"the output {path} would replace {other}: choose another name")
        target = Path(os.path.realpath(path))
        if target.is_dir() or os.fspath(path).endswith(os.sep):
            raise InputError(f"the output {path} is a folder: add a file name")
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: the folder {target.parent} does not exist")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: the file is read-only")
        with _draft(target) as draft:
            draft.write_bytes(b"\n")  # an empty file would fit on a full disk


def table_format(path: FilePath, rows: int) -> Format:
    """The format that a table of this many rows gets at `path`."""
    kind = format_of(path) or ("csv" if _is_stream(path) else None)
    if kind is None:
        raise InputError(f"the output {path} must end in .csv, .tsv, .parquet or .xlsx")
    if kind == "xlsx":
        import_extra("xlsxwriter", "excel")
        if rows > MAX_SHEET_ROWS:
            raise InputError(
                f"a sheet holds {MAX_SHEET_ROWS:,} rows and {path} would get {rows:,}: "
                "write .csv or .parquet"
            )
    return kind


@contextlib.contextmanager
def _writing(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has all that it wants, as with `| head`
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


@contextlib.contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """A new file beside the target, since a rename is atomic only within one file system."""
    draft = target.with_name(f".askless-{secrets.token_hex(8)}.part")
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: FilePath) -> bool:
    if os.fspath(path) in (STANDARD_STREAM, "/dev/stdout"):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _same_file(path: FilePath, other: FilePath) -> bool:
    try:
        status = os.fstat(0) if os.fspath(other) == STANDARD_STREAM else os.stat(other)
        return os.path.samestat(os.stat(path), status)
    except OSError:  # one of them is yet to be made
        return os.path.realpath(path) == os.path.realpath(other)
