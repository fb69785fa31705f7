"""The truth is one row of a finite table of candidates by tests."""

from askless.assumptions.oneof.assumption import OneOf
from askless.finite.tree import Ask, Leaf, Tree, leaves, render_tree

__all__ = ["Ask", "Leaf", "OneOf", "Tree", "leaves", "render_tree"]
