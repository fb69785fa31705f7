"""Convex rules: every point between two yeses is a yes."""

from askless.assumptions.convex.prove.closure import Convex

__all__ = ["Convex"]
