"""A part of a result as linear inequalities, written out for an optimiser or a person."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askless.assumptions.protocol import Inequalities
from askless.columns import Column, Columns, Levels, Moment, Number
from askless.errors import InputError
from askless.points import Bools, Floats
from askless.space import Space

# HiGHS drops coefficients up to 1e-9, refuses those from 1e15, and takes limits from 1e20 for
# infinite. It and GLPK let a row be broken by 1e-7, which must be nothing beside its range.
_LEAST_WEIGHT, _MOST_WEIGHT, _MOST_LIMIT, _LEAST_RANGE = 1e-7, 1e14, 1e19, 0.5
_NEGLIGIBLE = 1e-11  # of a row's range: a term this small is rounding noise
_LEAST_SPREAD = 1e-5  # of a variable that solvers can tell from a constant


@dataclass(frozen=True, eq=False)
class Constraints:
    """Every x with `A @ x <= b` is proved yes. `coverage` is for these alone.

    With categories, each combination of levels has its own in `parts`. `encoding` says how x
    stands for each column that is not a plain number.
    """

    description: Columns
    space: Space
    parts: tuple[Inequalities, ...]
    coverage: float = 0.0

    @classmethod
    def of(cls, columns: Columns, space: Space, parts: Sequence[Inequalities]) -> Constraints:
        return cls(columns, space, tuple(_scaled(part, space) for part in parts))

    def covering(self, coverage: float) -> Constraints:
        return replace(self, coverage=coverage)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.description.names

    @property
    def A(self) -> Floats:
        return self._only().A

    @property
    def b(self) -> Floats:
        return self._only().b

    @property
    def encoding(self) -> dict[str, str]:
        kinds = zip(self.description.kinds, self.space.categorical, strict=True)
        found = {kind.name: _encoding(kind) for kind, is_category in kinds if not is_category}
        return {name: words for name, words in found.items() if words}

    def holds(self, points: Floats) -> Bools:
        coded, held = _coded(points, self.space), np.zeros(len(points), dtype=bool)
        for part in self.parts:
            at = (points[:, list(part.levels)] == list(part.levels.values())).all(axis=1)
            held[at] |= np.all(coded[at] @ part.A.T <= part.b, axis=1)
        return held

    def to_json(self) -> dict[str, Any]:
        """Only plain columns give "A" and "b" at the top, so that no reader misses a level."""
        stored: dict[str, Any] = {"columns": list(self.columns), "coverage": self.coverage}
        parts = [{"A": part.A.tolist(), "b": part.b.tolist()} for part in self.parts]
        if self.encoding:
            logs = [self.columns[at] for at in np.flatnonzero(self.space.log)]
            stored |= {"log": logs, "encoding": self.encoding}
        if not self.space.categorical.any():
            return stored | parts[0]
        levels = ({"where": self._levels(part)} for part in self.parts)
        return stored | {"parts": [where | part for where, part in zip(levels, parts, strict=True)]}

    def to_text(self) -> str:
        """One inequality a line, with every digit: rounding could let a bad point in."""
        logs = zip(self.columns, self.space.log, strict=True)
        names = [f"log({name})" if is_log else name for name, is_log in logs]
        shown = dict(zip(self.columns, names, strict=True))
        lines = [f"{shown[name]} stands for {words}." for name, words in self.encoding.items()]
        for part in self.parts:
            where = " and ".join(f"{name} = {value}" for name, value in self._levels(part).items())
            lines += [f"Where {where}:"] * bool(where)
            lines += ["  " * bool(where) + line for line in _lines(part, names) or ["always"]]
        return "".join(f"{line}\n" for line in lines)

    def to_lp(self) -> str:
        """A model in the LP file format, with free variables and an objective to fill in."""
        part, space, encoding = self._only(), self.space, self.encoding
        self._require_solvable(part)
        logs = zip(self.columns, space.log, strict=True)
        names = _lp_names([f"log_{name}" if is_log else name for name, is_log in logs])
        used = [(names[at], self.columns[at]) for at in np.flatnonzero(~space.categorical)]
        lines = [
            *(f"\\ Only where {json.dumps(self._levels(part))}" for _ in list(part.levels)[:1]),
            *(f"\\ {name} is the column {json.dumps(was)}" for name, was in used if name != was),
            *(
                f"\\ {n} stands for {json.dumps(encoding[was])}"
                for n, was in used
                if was in encoding
            ),
            "Minimize",
            " objective: " + " + ".join(f"0 {name}" for name, _ in used),
            "Subject To",
            *(f" safe{number}: {line}" for number, line in enumerate(_lines(part, names), 1)),
            "Bounds",
            *(f" {name} free" for name, _ in used),
            "End",
        ]
        return "".join(f"{line}\n" for line in lines)

    def _levels(self, part: Inequalities) -> dict[str, Any]:
        kinds = self.description.kinds
        return {kinds[at].name: kinds[at].json_value(code) for at, code in part.levels.items()}

    def _only(self) -> Inequalities:
        if len(self.parts) > 1:
            first = self._levels(self.parts[0])
            flag = ",".join(f"{name}={value}" for name, value in first.items())
            raise InputError(
                f"each of {len(self.parts)} combinations of levels has its own inequalities: pick "
                f"one, as in where={first} (--where {flag})"
            )
        return self.parts[0]

    def _require_solvable(self, part: Inequalities) -> None:
        space, weights = self.space, np.abs(part.A)
        spreads = np.where(space.log, 1.0, space.scale)
        narrow = (spreads < _LEAST_SPREAD) & (space.lower < space.upper)
        odd = (weights > _MOST_WEIGHT) | ((weights > 0) & (weights < _LEAST_WEIGHT / 2))
        odd |= (np.abs(part.b) > _MOST_LIMIT)[:, None] & (weights > 0)
        if names := [repr(self.columns[at]) for at in np.flatnonzero(narrow | odd.any(axis=0))]:
            raise InputError(
                f"solvers would misread an LP file with values as large or as small as those of "
                f"{', '.join(names)}, and could find an unsafe optimum. Give such columns in "
                "other units, or export JSON and rescale it"
            )


def _scaled(part: Inequalities, space: Space) -> Inequalities:
    """The same rows, each times a power of two, which is exact, so that solvers read them right."""
    spreads = np.where(space.log, 1.0, space.scale)
    sizes = np.abs(_coded(np.array([space.lower, space.upper]), space)).max(axis=0)
    ranges, terms = np.abs(part.A) @ spreads, np.abs(part.A) * sizes
    # Such a term is replaced by twice the most that it adds within the bounds, which is safe.
    noise = (terms < _NEGLIGIBLE * ranges[:, None]) & (sizes > 0)
    slopes, limits = np.where(noise, 0.0, part.A), part.b - 2 * (terms * noise).sum(axis=1)
    least = np.abs(slopes).min(axis=1, where=slopes != 0, initial=np.inf)
    wanted = np.maximum(_LEAST_WEIGHT / least, _LEAST_RANGE / np.where(ranges > 0, ranges, 1.0))
    factors = 2.0 ** np.ceil(np.log2(np.maximum(wanted, 1.0)))
    return replace(part, A=slopes * factors[:, None], b=limits * factors)


def _coded(points: Floats, space: Space) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.log(points, out=np.array(points), where=space.log)


def _encoding(kind: Column) -> str:
    if isinstance(kind, Levels):
        return "its rank: " + ", ".join(f"{value} = {at}" for at, value in enumerate(kind.values))
    if isinstance(kind, Moment):
        unit = "days" if kind.unit == "date" else "seconds"
        return unit + f" since {kind.text(0.0)}" * (kind.unit != "duration")
    return "its natural logarithm" * (isinstance(kind, Number) and kind.log)


def _lines(part: Inequalities, names: Sequence[str]) -> list[str]:
    lines, first = [], next(name for at, name in enumerate([*names, ""]) if at not in part.levels)
    for weights, limit in zip(part.A.tolist(), part.b.tolist(), strict=True):
        terms = [
            f"{'-' if weight < 0 else '+'} {abs(weight)!r} {name}"
            for weight, name in zip(weights, names, strict=True)
            if weight
        ]
        lines.append(f"{' '.join(terms).removeprefix('+ ') or f'0 {first}'} <= {limit!r}")
    return lines


# Names that LP readers take for keywords or numbers; "e1" could be an exponent.
_LP_RESERVED = re.compile(
    r"e\d*|(inf|nan).*|free|end|st|subject|such|bounds?|(min|max)(imi[sz]e|imum)?|sos|semis?"
    r"|gen(erals?)?|bin(ary|aries)?|int(egers?)?|objective|safe\d+|c\d+_.*",
    re.IGNORECASE,
)


def _lp_names(columns: Sequence[str]) -> list[str]:
    return [
        name
        if re.fullmatch(r"[A-Za-z]\w{0,99}", name, re.ASCII)
        and not _LP_RESERVED.fullmatch(name)
        and columns.count(name) == 1
        else f"c{position}_{re.sub(r'[^A-Za-z0-9]', '_', name)[:40]}"
        for position, name in enumerate(columns)
    ]
