"""Read tables from memory and files, and write them back with labels.

Importing this package imports no table library: the modules that need polars are loaded on use.
"""

from askless.tables.attaching import attach
from askless.tables.reading import as_table
from askless.tables.table import LABEL_COLUMN, MAX_COLUMNS, SOURCE_COLUMN, Table

__all__ = ["LABEL_COLUMN", "MAX_COLUMNS", "SOURCE_COLUMN", "Table", "as_table", "attach"]
