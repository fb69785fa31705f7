"""The description of a table's columns, which alone turns the user's values into points and back.

Everything below the user's edge sees points: vectors of 64-bit floats.
"""

from askless.columns.description import Columns
from askless.columns.kinds import Column, Levels, Number
from askless.columns.moments import Moment
from askless.columns.names import column_position, default_names, find_column
from askless.columns.rows import LeftOutColumn, Values

__all__ = [
    "Column",
    "Columns",
    "LeftOutColumn",
    "Levels",
    "Moment",
    "Number",
    "Values",
    "column_position",
    "default_names",
    "find_column",
]
