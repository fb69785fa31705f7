"""A part of a region as linear inequalities, written out for an optimiser or a person."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from askless.points import Floats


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
