"""Parts of a region that an optimiser or a person can use: inequalities and safe ranges."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from askless.assumptions.protocol import Closure
from askless.points import Floats

_BISECTIONS = 12


@dataclass(frozen=True, eq=False)
class Constraints:
    """Every x with `A @ x <= b` is proved yes. `coverage` is a lower bound for these alone."""

    columns: tuple[str, ...]
    A: Floats
    b: Floats
    coverage: float

    def to_json(self) -> dict[str, Any]:
        return {
            "columns": list(self.columns),
            "A": self.A.tolist(),
            "b": self.b.tolist(),
            "coverage": self.coverage,
        }

    def to_text(self) -> str:
        """One inequality a line, with every digit: rounding could let a bad point in."""
        return "".join(f"{line}\n" for line in self._lines(self.columns))

    def to_lp(self) -> str:
        """A model in the LP file format, with free variables and an objective to fill in."""
        names = _lp_names(self.columns)
        renamed = zip(names, self.columns, strict=True)
        lines = [
            *(f"\\ {name} is the column {json.dumps(was)}" for name, was in renamed if name != was),
            "Minimize",
            " objective: " + " + ".join(f"0 {name}" for name in names),
            "Subject To",
            *(f" safe{number}: {line}" for number, line in enumerate(self._lines(names), 1)),
            "Bounds",
            *(f" {name} free" for name in names),
            "End",
        ]
        return "".join(f"{line}\n" for line in lines)

    def _lines(self, names: Sequence[str]) -> list[str]:
        lines = []
        for weights, limit in zip(self.A.tolist(), self.b.tolist(), strict=True):
            terms = [
                f"{'-' if weight < 0 else '+'} {abs(weight)!r} {name}"
                for weight, name in zip(weights, names, strict=True)
                if weight
            ]
            lines.append(f"{' '.join(terms).removeprefix('+ ') or f'0 {names[0]}'} <= {limit!r}")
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
        if re.fullmatch(r"[A-Za-z]\w{0,99}", name, re.ASCII) and not _LP_RESERVED.fullmatch(name)
        else f"c{position}_{re.sub(r'[^A-Za-z0-9]', '_', name)[:40]}"
        for position, name in enumerate(columns)
    ]


def widest_box(closure: Closure, nominal: Floats, together: bool) -> tuple[Floats, Floats]:
    """Find how far each side goes alone, grow all in that proportion, then each in turn."""
    space, width = closure.space, len(nominal)
    point = np.concatenate([nominal, nominal])  # a box is its lower corner, then its upper one
    limits = np.concatenate([space.lower, space.upper])

    def forced(box: Floats) -> bool:
        return closure.forces_box(box[:width], box[width:])

    stretch = partial(_stretch, forced)
    sides = np.eye(2 * width, dtype=bool)
    alone = np.array([stretch(point, np.where(side, limits, point))[side][0] for side in sides])
    box = alone
    if together:
        box = stretch(point, alone)
        for side in sides:
            box = stretch(box, np.where(side, alone, box))
    return box[:width], box[width:]


def _stretch(forced: Callable[[Floats], bool], safe: Floats, goal: Floats) -> Floats:
    """The box furthest along the way from `safe` to `goal` that is still forced."""
    if (safe == goal).all() or forced(goal):
        return goal
    found = 0
    for _ in range(
        5 * _BISECTIONS
    ):  # halvings count once a first step has held: bounds can be vast
        middle = (safe + goal) / 2
        if forced(middle):
            safe, found = middle, found + 1
        else:
            goal, found = middle, found + (found > 0)
        if found == _BISECTIONS:
            break
    return safe
