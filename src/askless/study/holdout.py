"""Which examples are held out, so that the coverage bound counts only independent evidence.

The bound needs held-out examples that are independent of each other and of all that the learner
sees. So of a group of copies or near copies just one is held out, and a log is held out in whole
stretches, of which rows far enough apart are counted. The rest of each group, and a gap around each
stretch, is neither counted nor learned from ("A cross-validatory method for dependent data").
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from askless.points import Bools, Floats, Indices, key
from askless.study import dependence
from askless.study.dependence import NearCopies

HELD_OUT_SHARE = 0.2
_FEWEST_TO_SPLIT = 10
_MOST_STRETCHES = 5
_GAP = 2  # correlation lengths between a held-out stretch and the rows to learn from


@dataclass(frozen=True, eq=False)
class Split:
    """Which examples choose the questions, which bound the coverage and which spot a plateau.

    It depends on the rows alone. `dependence` names what ties them together, if anything does.
    """

    learned: Bools
    held_out: Bools
    watched: Bools
    dependence: str | None = None

    @classmethod
    def of(cls, rows: Floats, drawn: int) -> Split:
        """`drawn` is how many rows a drawing function gave to be held out, or 0 for a table."""
        return _split(np.asarray(rows, dtype=float).tobytes(), rows.shape, drawn)


@lru_cache(maxsize=2)  # a run asks for the same split several times
def _split(cells: bytes, shape: tuple[int, int], drawn: int) -> Split:
    rows = np.frombuffer(cells).reshape(shape)
    if len(rows) < _FEWEST_TO_SPLIT and not drawn:
        nothing = np.zeros(len(rows), dtype=bool)
        return Split(~nothing, nothing, nothing)
    original = dependence.originals(rows)
    ranks, widths = dependence.ranked(rows[original])
    copies = dependence.near_copies(rows[original], ranks, widths)
    spacing = dependence.correlation_length(ranks)
    if drawn and original.all() and copies is None and spacing == 1:
        # A plateau leads to more draws and so to other questions: it needs its own examples.
        part = np.digitize(np.arange(len(rows)), [drawn, drawn + drawn // 3])
        return Split(part == 2, part == 0, part == 1)
    learned, held_out = np.zeros((2, len(rows)), dtype=bool)
    chosen, withheld = _choose(_lots(rows[original]), copies, spacing)
    learned[original], held_out[np.flatnonzero(original)[chosen]] = ~withheld, True
    if spacing > 1:
        return Split(learned, held_out, held_out, "neighbouring rows are alike, as in a log")
    if copies is not None or not original.all():
        return Split(learned, held_out, held_out, "some are copies or near copies of others")
    return Split(learned, held_out, held_out)


def _choose(lots: Floats, copies: NearCopies | None, spacing: int) -> tuple[Indices, Bools]:
    """The rows to count, and the rows to keep from the learner, which include them."""
    if spacing > 1:
        chosen, withheld = _stretches(len(lots), spacing)
        if copies is None:
            return chosen, withheld
        chosen, near = _one_of_each_group(copies, chosen, 2 * HELD_OUT_SHARE)
        return chosen, withheld | near
    if copies is not None:
        return _one_of_each_group(copies, np.argsort(lots), HELD_OUT_SHARE)
    return np.flatnonzero(lots < HELD_OUT_SHARE), lots < HELD_OUT_SHARE


def _lots(rows: Floats) -> Floats:
    """A uniform number for each row, which stays as the seed, the order or other rows change.

    Copies that arose by chance each draw their own, as independent examples must.
    """
    digests = (
        hashlib.blake2b(key(row) + number.to_bytes(8), digest_size=8).digest()
        for row, number in zip(rows, dependence.copy_numbers(rows).tolist(), strict=True)
    )
    return np.frombuffer(b"".join(digests), dtype=">u8") / 2.0**64


def _stretches(count: int, spacing: int) -> tuple[Indices, Bools]:
    """Hold out the end of each of a few equal parts of a log, and count every `spacing`-th row."""
    gap = min(_GAP * spacing, count // 3)
    parts = int(np.clip(count // (20 * gap), 1, _MOST_STRETCHES))  # gaps take a tenth at most
    length = int(HELD_OUT_SHARE * count / parts)
    chosen, withheld = [], np.zeros(count, dtype=bool)
    for end in np.arange(1, parts + 1) * count // parts:
        chosen.append(np.arange(end - 1, end - 1 - length, -spacing))
        withheld[chosen[-1][-1] - gap : end + gap] = True
    return np.concatenate(chosen), withheld


def _one_of_each_group(
    copies: NearCopies, candidates: Indices, share: float
) -> tuple[Indices, Bools]:
    """Take candidates in turn, each with its near copies, until they make up a share of the rows.

    A candidate that is a near copy of one before it adds no evidence and is passed over.
    """
    from scipy.spatial import KDTree

    points = copies.coordinates
    tree, withheld = KDTree(points), np.zeros(len(points), dtype=bool)
    chosen, room = [], share * len(points)
    for row in candidates:
        if room > 0 and not withheld[row]:
            group = tree.query_ball_point(points[row], copies.radius)
            # One huge group must not use up the room of many small ones.
            room -= min(float(np.sum(~withheld[group])), share * len(points) / 4)
            withheld[group] = True
            chosen.append(row)
    return np.array(chosen, dtype=np.intp), withheld
