"""Read tables from memory and files, and write them back with labels.

Importing this package imports no table library: the modules that need polars are loaded on use.
"""

from askless.columns import default_names
from askless.tables.attaching import attach
from askless.tables.cells import Cells
from askless.tables.joining import Parts
from askless.tables.marks import (
    Marks,
    origin_of,
    read_labels,
    read_outcomes,
)
from askless.tables.options import ReadOptions
from askless.tables.output import atomic_output, check_output
from askless.tables.reading import as_table, empty_table, matching, named, read_cells, read_table
from askless.tables.table import (
    LABEL_COLUMN,
    MAX_COLUMNS,
    SOURCE_COLUMN,
    Table,
    measurement_name,
    own_name,
)
from askless.tables.writing import write_labelled, write_rows

__all__ = [
    "LABEL_COLUMN",
    "MAX_COLUMNS",
    "SOURCE_COLUMN",
    "Cells",
    "Marks",
    "Parts",
    "ReadOptions",
    "Table",
    "as_table",
    "atomic_output",
    "attach",
    "check_output",
    "default_names",
    "empty_table",
    "matching",
    "measurement_name",
    "named",
    "origin_of",
    "own_name",
    "read_cells",
    "read_labels",
    "read_outcomes",
    "read_table",
    "write_labelled",
    "write_rows",
]
