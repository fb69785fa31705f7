"""The input as a frame in memory, with its labels."""

from __future__ import annotations

import importlib.util
from typing import Any

import numpy as np

from askless.points import Bools
from askless.tables.table import (
    ADDED_COLUMNS,
    MARKS,
    Table,
    Verdicts,
    default_names,
    is_added,
    mark_codes,
)


def attach(table: Table, verdicts: Verdicts, asked: Bools) -> Any:
    """The input's own kind of frame, plus `askless_label` and `askless_source`.

    Arrays give pandas if it is installed, else polars. Files and lazy frames give polars.
    """
    codes = mark_codes(table, verdicts, asked)
    source: Any = table.source
    if isinstance(source, np.ndarray) and importlib.util.find_spec("pandas"):
        import pandas as pd

        return _to_pandas(pd.DataFrame(source, columns=default_names(source.shape[1])), codes)
    library = getattr(source, "library", None)
    if library == "pandas":
        return _to_pandas(source.original, codes)
    if library == "pyarrow":
        frame = source.original.drop_columns(list(filter(is_added, source.names)))
        for name, words in _added(codes).items():
            frame = frame.append_column(name, importlib.import_module(library).array(words, "utf8"))
        return frame
    import polars as pl

    from askless.tables.labelled import labelled_batches

    return pl.concat(labelled_batches(table, codes, numbers=True))


def _added(codes: np.ndarray) -> dict[str, np.ndarray]:
    words = np.array(MARKS, dtype=object)
    return {name: words[codes, position] for position, name in enumerate(ADDED_COLUMNS)}


def _to_pandas(frame: Any, codes: np.ndarray) -> Any:
    kept = [not is_added(str(name)) for name in frame.columns]
    return frame.loc[:, kept].assign(**_added(codes))
