"""Gather blocks of values into one array, on disk when they are many."""

from __future__ import annotations

import mmap
import tempfile
from collections.abc import Iterable

import numpy as np

from askless.errors import InputError
from askless.points import Floats

SPILL_BYTES = 200_000_000


def gather(parts: Iterable[Floats], width: int) -> Floats:
    """Stack C-contiguous blocks. Past SPILL_BYTES the result's `base` is an `mmap.mmap`."""
    parts = iter(parts)
    held = bytearray()  # grows in place, where a list of blocks would need twice the memory
    for part in parts:
        held += part.data
        if len(held) > SPILL_BYTES:
            return _mapped(held, parts, width)
    return np.ndarray((len(held) // (8 * width), width), buffer=held)


def _mapped(held: bytearray, rest: Iterable[Floats], width: int) -> Floats:
    # The file has no name, so nothing is left behind however the process ends.
    try:
        with tempfile.TemporaryFile() as file:
            file.write(held)
            held.clear()
            for part in rest:
                file.write(part.data)
            file.flush()
            pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise no_scratch_space(error) from error
    return np.ndarray((len(pages) // (8 * width), width), buffer=pages)


def no_scratch_space(error: OSError) -> InputError:
    return InputError(
        f"cannot keep the table in {tempfile.gettempdir()}: {error.strerror}. "
        "Free some space there, or set TMPDIR to another folder"
    )
