"""Convex rules: every point between two yeses is a yes."""

from askless.assumptions.convex.assumption import Convex

__all__ = ["Convex"]
