"""Independent truth for the measures: literal definitions, and exact values of named classes."""

import json
from pathlib import Path


def known_values() -> list[dict]:
    """Each class's `name`, `matrix`, `pool` (None: every column) and `values`.

    `labelings`, `std`, `aic`, `shd` and `shd_top` refer to the pool, the rest to the whole class.
    `td` and `xtd` are indexed by m from 0.
    """
    return json.loads(Path(__file__).with_name("values.json").read_text())
