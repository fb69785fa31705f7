"""Assumptions joined by `&` (both hold) and `|` (one of them holds)."""

from askless.assumptions.combined.both import Both
from askless.assumptions.combined.either import Either

__all__ = ["Both", "Either"]
