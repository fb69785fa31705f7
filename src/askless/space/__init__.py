"""Where questions may be asked: columns, bounds, steps, margin and flat data."""

from askless.space.options import Bounds, ByColumn, by_column, space_of
from askless.space.space import Flat, Space

__all__ = ["Bounds", "ByColumn", "Flat", "Space", "by_column", "space_of"]
