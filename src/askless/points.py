"""Array types, and passes over tables of points that keep memory flat."""

from __future__ import annotations

import mmap
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Indices = NDArray[np.intp]

_BLOCK_CELLS = 1 << 17  # 1 MB: a block and its temporaries stay in the processor's cache
_RESIDENT_CELLS = 1 << 22  # a read faults in its neighbours too, so read 32 MB at a time
_SPARE_HASH_BITS = 8  # so that about one row in 256 is looked up in vain


def blocks(rows: Floats, cells: int = _BLOCK_CELLS) -> Iterator[tuple[slice, Floats]]:
    """Yield (positions, rows) in order. A table mapped from disk gives its pages back."""
    size = max(1, cells // max(1, rows.shape[1]))
    for start in range(0, len(rows), size):
        span = slice(start, min(start + size, len(rows)))
        yield span, np.asarray(rows[span])
        release(rows)


def release(rows: Floats) -> None:
    """Drop the resident pages of a table that is mapped from disk; otherwise do nothing."""
    if isinstance(rows.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        rows.base.madvise(mmap.MADV_DONTNEED)


def take(rows: Floats, positions: Indices) -> Floats:
    """`rows[positions]`, without leaving a mapped table resident."""
    if not isinstance(rows.base, mmap.mmap):
        return rows.take(positions, axis=0)
    taken = np.empty((len(positions), rows.shape[1]))
    stretch = positions * rows.shape[1] // _RESIDENT_CELLS
    order = np.argsort(stretch, kind="stable")
    for part in np.split(order, np.flatnonzero(np.diff(stretch[order])) + 1):
        taken[part] = rows.take(positions[part], axis=0)
        release(rows)
    return taken


def sample_positions(count: int, size: int) -> Indices:
    """Up to `size` sorted positions, the same every time, with no period to alias a grid."""
    if count <= size:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, size, replace=False))


def extent(rows: Floats) -> tuple[Floats, Floats]:
    """The least and greatest value of each column. NaN if the column holds one."""
    lows, highs = [], []
    for _, block in blocks(rows):
        # NumPy reduces long rows many times faster than short ones.
        whole = len(block) // 64 * 64
        wide = block[:whole].reshape(-1, 64 * rows.shape[1])
        rest = block[whole:].copy()  # a view would bring a mapped page back later
        lows.append(rest)
        highs.append(rest)
        if whole:
            lows.append(wide.min(axis=0).reshape(64, -1))
            highs.append(wide.max(axis=0).reshape(64, -1))
    return np.vstack(lows).min(axis=0), np.vstack(highs).max(axis=0)


def in_turns(*kinds: NDArray[Any]) -> NDArray[Any]:
    """The first of each kind, then the second of each, and so on."""
    ranks = np.concatenate([np.arange(len(kind)) for kind in kinds])
    return np.concatenate(kinds)[np.argsort(ranks, kind="stable")]


def key(point: Floats) -> bytes:
    """Equal for equal points; adding 0.0 turns -0.0 into 0.0."""
    return (point + 0.0).tobytes()


def distinct(points: Floats) -> Indices:
    """The position of the first copy of each point, in order."""
    return np.sort(np.unique(_keys(points), return_index=True)[1])


def locate(rows: Floats, among: Floats) -> Indices:
    """For each row, the position of an exactly equal point in `among`, or -1."""
    found = np.full(len(rows), -1)
    if not len(among) or not len(rows):
        return found
    keys = _keys(among)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    bits = min(len(among).bit_length() + _SPARE_HASH_BITS, 22)
    present = np.zeros(1 << bits, dtype=bool)
    present[_hash(among, bits)] = True
    for span, block in blocks(rows):
        suspects = np.flatnonzero(present[_hash(block, bits)])
        wanted = _keys(block[suspects])
        at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        equal = keys[at] == wanted
        found[span.start + suspects[equal]] = order[at[equal]]
    return found


def _keys(points: Floats) -> NDArray[np.void]:
    return np.ascontiguousarray(points + 0.0).view(f"V{8 * points.shape[1]}").ravel()


def _hash(points: Floats, bits: int) -> Indices:
    # Even factors drop the sign bit, so that -0.0 and 0.0 hash alike.
    factors = np.arange(1, points.shape[1] + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = np.ascontiguousarray(points).view(np.uint64) @ (factors << np.uint64(2) | np.uint64(2))
    return (mixed >> np.uint64(64 - bits)).view(np.intp)
