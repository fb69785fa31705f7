"""Monotone rules: more never hurts, or never helps, in each of some columns."""

from askless.assumptions.monotone.assumption import Monotone
from askless.assumptions.monotone.directions import allowed_directions

__all__ = ["Monotone", "allowed_directions"]
