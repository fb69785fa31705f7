"""The input as a frame in memory, with its labels."""

from __future__ import annotations

import importlib.util
from typing import Any

import numpy as np

from askless.columns import default_names
from askless.points import Bools
from askless.tables.added import Added
from askless.tables.reading import source_of
from askless.tables.table import Table, Verdicts, is_added


def attach(
    table: Table,
    verdicts: Verdicts,
    asked: Bools,
    estimated: Bools | None = None,
    failed_criterion: Any = None,
) -> Any:
    """The input's own kind of frame, plus the columns that `write_labelled` adds.

    Arrays and lists give pandas if it is installed, else polars. Files and lazy frames give polars.
    """
    added = Added.of(table, verdicts, asked, estimated, failed_criterion)
    source: Any = table.source
    has_no_library = getattr(source, "library", "python") == "python"
    if (
        has_no_library
        and not getattr(source, "is_file", False)
        and importlib.util.find_spec("pandas")
    ):
        import pandas as pd

        if isinstance(source, np.ndarray):
            return _to_pandas(pd.DataFrame(source, columns=default_names(source.shape[1])), added)
        source = source_of(table)
        return _to_pandas(pd.DataFrame(source.original).infer_objects(), added)
    library = getattr(source, "library", None)
    if library == "pandas":
        return _to_pandas(source.original, added)
    if library == "pyarrow":
        frame = source.original.drop_columns(list(filter(is_added, source.names)))
        for name, words in added.columns().items():
            frame = frame.append_column(name, importlib.import_module(library).array(words, "utf8"))
        return frame
    import polars as pl

    from askless.tables.labelled import labelled_batches

    return pl.concat(labelled_batches(table, added, numbers=True))


def _to_pandas(frame: Any, added: Added) -> Any:
    kept = [not is_added(str(name)) for name in frame.columns]
    return frame.loc[:, kept].assign(**added.columns())
