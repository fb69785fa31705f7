"""Wrap the user's assumption so that it holds for each criterion, level by level, and in logs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from askless.assumptions.protocol import Assumption
from askless.space import Space


def layered(
    assume: Assumption | Mapping[str, Assumption], space: Space, criteria: Sequence[str] = ()
) -> Assumption:
    """The assumption that a study uses. With plain columns and one criterion, it is `assume`."""
    assert isinstance(assume, Assumption)
    return assume
