"""Tell versions from decimals: as a version 3.10 comes after 3.9, and as a decimal before it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

import polars as pl

from askless.errors import InputError
from askless.tables.spelling import NUMBER

_VERSION = r"^[vV]?[0-9]+(\.[0-9]+){0,2}$"
_TWO_PARTS = r"^[0-9]+(\.[0-9]{1,3})?$"
_VERSION_NAME = re.compile(r"version|(^|[\W_])(ver|release|python|py)($|[\W_])", re.IGNORECASE)
_MOST_IN_DOUBT = 60  # a column with more values that are all decimals is a measured one


def may_be_versions(name: str, cells: pl.Series) -> bool:
    """A quick test on some filled cells, which most columns of decimals fail."""
    if not cells.str.contains(_VERSION).all() or not cells.str.contains("[.vV]").any():
        return False
    if not cells.str.contains(NUMBER).all():
        # One mistyped cell, such as 1.2.5, does not make versions of decimals.
        plain = cells.filter(cells.str.contains(NUMBER))
        return 2 * len(plain) < len(cells) or may_be_versions(name, plain) or _are_whole(plain)
    return (
        cells.n_unique() <= _MOST_IN_DOUBT
        and cells.str.contains(_TWO_PARTS).all()
        and bool(_VERSION_NAME.search(name) or not cells.str.contains(r"\.0[0-9]").any())
    )


def in_order(name: str, cells: pl.Series, what: str, *, is_text: bool) -> list[str] | None:
    """The versions among a column's distinct cells, rising, or None if they are not versions.

    `is_text` says that someone stored the cells as text, which speaks for versions. Ordinary
    decimals such as 0.5, 0.25 could be versions too, so a refusal needs some sign of that.
    """
    if not may_be_versions(name, cells):
        return None
    versions = sorted(cells, key=lambda text: (_parts(text), text))
    if not cells.str.contains(NUMBER).all():
        return versions
    named = bool(_VERSION_NAME.search(name))
    ends_in_zero = cells.str.contains(r"\.[0-9]+0$").any()  # 3.10 would become 3.1
    agree = not any(
        float(low) >= float(high) and _parts(low) != _parts(high)
        for low, high in itertools.pairwise(versions)
    )
    if agree and named and ends_in_zero:
        return versions
    if agree:
        likely = (
            ends_in_zero and len(versions) <= 8 and _count_up(versions, 2) and versions[0] >= "1"
        )
    else:
        likely = named or _count_up(versions, 5)
    if likely and is_text:
        return versions
    if likely or (ends_in_zero and not agree):
        raise InputError(
            f"{what}, column {name!r} could hold versions or decimals: {', '.join(versions[:12])}. "
            f"For versions, give levels={{{name!r}: {versions}}} "
            f"(--levels '{name}={','.join(versions)}'). For decimals, store them as numbers or "
            "set the decimal option to '.'"
        )
    return None


def _are_whole(cells: pl.Series) -> bool:
    return not cells.str.contains(".", literal=True).any()


def _parts(version: str) -> tuple[int, ...]:
    parts = [int(part) for part in version.lstrip("vV").split(".")]
    return (*parts, *[0] * (3 - len(parts)))


def _count_up(versions: Sequence[str], widest_gap: int) -> bool:
    """Whether the second parts follow each other as releases do, like 3.8, 3.9, 3.11."""
    parts = list(map(_parts, versions))
    gaps = [high[1] - low[1] for low, high in itertools.pairwise(parts) if low[0] == high[0]]
    return bool(gaps) and max(gaps) <= widest_gap and max(part[1] for part in parts) < 40
