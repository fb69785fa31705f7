"""The columns that askless adds to a table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askless.points import Bools
from askless.tables.table import FAILS_COLUMN, LABEL_COLUMN, SOURCE_COLUMN, Table, Verdicts

_SOURCES = ("inferred", "asked", "estimated")
_WORDS = (("unknown", ""), *((label, source) for label in ("yes", "no") for source in _SOURCES))


@dataclass(frozen=True, eq=False)
class Added:
    """Row `i` gets the cells `words[codes[i]]`, under `names`."""

    names: tuple[str, ...]
    words: tuple[tuple[str, ...], ...]
    codes: NDArray[Any]

    @classmethod
    def of(
        cls,
        table: Table,
        verdicts: Verdicts,
        asked: Bools,
        estimated: Bools | None,
        failed_criterion: Any,
    ) -> Added:
        if not len(verdicts) == len(asked) == table.row_count:
            raise ValueError(f"{len(verdicts)} labels for {table.row_count} rows")
        codes = (verdicts > 0).view(np.uint8) + (verdicts < 0).view(np.uint8) * np.uint8(4)
        codes += asked & (verdicts != 0)
        if estimated is not None:
            codes[estimated & ~asked & (verdicts != 0)] += 2
        if failed_criterion is None:
            return cls((LABEL_COLUMN, SOURCE_COLUMN), _WORDS, codes)
        criteria: dict[str, int] = {}
        positions = (criteria.setdefault(name or "", len(criteria)) for name in failed_criterion)
        codes = codes + len(_WORDS) * np.fromiter(positions, np.uint32, len(codes))
        words = tuple((*marks, str(name)) for name in criteria or [""] for marks in _WORDS)
        return cls((LABEL_COLUMN, SOURCE_COLUMN, FAILS_COLUMN), words, codes)

    def columns(self) -> dict[str, NDArray[Any]]:
        words = np.array(self.words, dtype=object)
        return {name: words[self.codes, at] for at, name in enumerate(self.names)}
