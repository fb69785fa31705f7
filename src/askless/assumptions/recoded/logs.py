"""The logarithms of the log columns.

Neighbouring floats can share a logarithm, and dominance allows no margin. So each value is first
rounded to a narrow bin, whose logarithms are surely in order. The first value met in a bin stands
for it. Another value there is coded just above or below it, and is never a premise of a proof.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from askless.assumptions.protocol import Assumption, Closure, Inequalities
from askless.assumptions.recoded.coding import Coding, RecodedSpace
from askless.points import Bools, Floats
from askless.space import Flat, Space

_BIN_BITS = 14  # so the logarithms of two bins differ by about 2**-39 or more
_NUDGE = 2.0**-42  # well under that, and over the rounding of a logarithm of up to 256
_ERROR = 2.0**-37  # of a code, from the true logarithm; errs toward "unknown"


class LogCoding(Coding):
    def __init__(self, outer: Space, *, for_snapping: bool = False) -> None:
        self.outer, self._columns = outer, np.flatnonzero(outer.log).tolist()
        self._bins = {at: np.empty(0, dtype=np.int64) for at in self._columns}
        self._values = {at: np.empty(0) for at in self._columns}
        # The bounds come first, so that no point within them is coded beyond them.
        self.meet(np.array([outer.lower, outer.upper]))
        if not for_snapping:
            self.inner = RecodedSpace.of(self._in_logs(), LogCoding(outer, for_snapping=True))

    def meet(self, points: Floats) -> Bools:
        is_first = np.ones(len(points), dtype=bool)
        for at in self._columns:
            values = np.concatenate([self._values[at], points[:, at]])
            self._bins[at], first = np.unique(_bins(values), return_index=True)
            self._values[at] = values[first]
            is_first &= self._first(at, points[:, at], points[:, at]) == points[:, at]
        return is_first

    def encode(self, points: Floats) -> Floats:
        coded = np.array(points)
        for at in self._columns:
            values = points[:, at]
            centres = (_bins(values) << _BIN_BITS).view(float)
            coded[:, at] = np.log(centres) + _NUDGE * np.sign(
                values - self._first(at, values, values)
            )
        return coded

    def decode(self, coded: Floats) -> Floats:
        points = self._exp(coded)
        return self._as_met(points, np.where(self.outer.log, self.outer.onto_grid(points), points))

    def inequalities(
        self, inner: Assumption, closure: Closure, max_rows: int, targets: Floats
    ) -> list[Inequalities]:
        return inner.inequalities(closure, max_rows, self.encode(targets))

    def boxes(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """A side ends on the value whose code it is, or else a little further in."""
        sides = []
        for coded, inward in ((lower, 1.0), (upper, -1.0)):
            points = self._exp(coded)
            safe = points * (1 + inward * _ERROR * self.outer.log)
            met = self._as_met(points, safe)
            sides.append(np.where(inward * (self.encode(met) - coded) >= 0, met, safe))
        solid = (sides[0] <= sides[1]).all(axis=1)
        return sides[0][solid], sides[1][solid]

    def _exp(self, coded: Floats) -> Floats:
        return np.exp(coded, out=np.array(coded), where=self.outer.log)

    def _as_met(self, points: Floats, otherwise: Floats) -> Floats:
        found = np.array(otherwise)
        for at in self._columns:
            found[:, at] = self._first(at, points[:, at], otherwise[:, at])
        return found

    def _first(self, column: int, values: Floats, otherwise: Floats) -> Floats:
        """The first value met in the bin of each of these."""
        met, bins = self._bins[column], _bins(values)
        nearest = np.minimum(met.searchsorted(bins), len(met) - 1)
        return np.where(met[nearest] == bins, self._values[column][nearest], otherwise)

    def _in_logs(self) -> Space:
        outer, log, logs = self.outer, self.outer.log, self.outer.logs
        assert logs is not None
        lower, upper = self.encode(np.array([outer.lower, outer.upper]))
        # A margin moves the logarithm furthest at the least value. An oracle that takes the
        # logarithm itself rounds that too, as it would any other column.
        share = np.divide(outer.least_margin, outer.lower, out=np.zeros(outer.width), where=log)
        moved = -np.log1p(-np.minimum(share + outer.relative_margin, 1 - _ERROR))
        rounded = outer.relative_margin * (np.abs(logs.centre) + logs.scale)
        return replace(
            outer,
            lower=lower,
            upper=upper,
            steps=np.where(log, 0.0, outer.steps),
            single=outer.single & ~log,
            least_margin=np.where(log, moved + rounded + _ERROR, outer.least_margin),
            flat=_loosened(logs.flat, log),
            centre=logs.centre,
            scale=logs.scale,
            log=np.zeros_like(log),
            logs=None,
        )


def _bins(values: Floats) -> NDArray[np.int64]:
    """Positive floats are in the order of their bits. This rounds off the last few."""
    return (np.ascontiguousarray(values).view(np.int64) + (1 << _BIN_BITS - 1)) >> _BIN_BITS


def _loosened(flat: Flat, log: Bools) -> Flat:
    """The flat of the true logarithms, with room for the error of their codes."""
    room = _ERROR * (log + log[flat.free] @ np.abs(flat.slopes))
    room[flat.free] = 0.0
    return replace(flat, tolerance=flat.tolerance + room)
