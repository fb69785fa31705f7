"""Where questions may be asked: columns, bounds, steps, margin, levels and flat data."""

from askless.space.building import collapsed_note, space_of
from askless.space.flat import Flat
from askless.space.options import Bounds, ByColumn, by_column, directions_in
from askless.space.space import Space

__all__ = [
    "Bounds",
    "ByColumn",
    "Flat",
    "Space",
    "by_column",
    "collapsed_note",
    "directions_in",
    "space_of",
]
