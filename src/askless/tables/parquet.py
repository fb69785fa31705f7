"""Parquet files, read a slice at a time."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

import polars as pl

from askless.errors import InputError
from askless.tables.files import FileSource
from askless.tables.options import FilePath, ReadOptions

# Each read decodes from the start of a row group, so it should span much of one. Slices hold
# memory lower than polars' own streaming, which keeps several whole row groups.
_BATCHES_A_READ = 4
_PANDAS_INDEX = "__index_level_"


class ParquetSource(FileSource):
    def __init__(self, path: FilePath, options: ReadOptions) -> None:
        super().__init__(path, options)
        with self._reading():
            self._scan = pl.scan_parquet(self.path, glob=False, hive_partitioning=False)
            self.names = tuple(self._scan.collect_schema())
            self._height = self._scan.select(pl.len()).collect().item()
        self.nameless = [name for name in self.names if name.startswith(_PANDAS_INDEX)]

    def batches(
        self, floats: Sequence[str] = (), mark: str = ".", texts: Sequence[str] = ()
    ) -> Iterator[pl.DataFrame]:
        scan = self._scan
        if floats or texts:
            scan = scan.select(pl.nth([self.names.index(name) for name in (*floats, *texts)]))
        size = self.batch_rows
        for start in range(0, max(1, self._height), size * _BATCHES_A_READ):
            with self._reading():
                frame = scan.slice(start, size * _BATCHES_A_READ).collect()
            yield from frame.iter_slices(size) if frame.height else [frame]

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"cannot read {self.what} as Parquet: {cause}") from error
