"""Monotone rules: more never hurts, or never helps, in each of some columns."""

from askless.assumptions.monotone.assumption import Monotone

__all__ = ["Monotone"]
