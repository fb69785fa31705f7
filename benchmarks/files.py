"""Reading a table and writing it back with labels: time beside polars, and peak memory."""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from askless import label
from askless.points import blocks
from askless.tables import read_table, write_labelled
from benchmarks.measure import print_table, timed

COLUMNS = [f"c{column}" for column in range(10)]
PART_ROWS = 100_000
SPELLINGS = {
    "17 digits": (None, {}),
    "3 decimals": (3, {}),
    "3 decimals, every cell quoted": (3, {"quote_style": "always"}),
    "3 decimals, semicolons and decimal commas": (3, {"separator": ";", "decimal_comma": True}),
}


def gauss(rows: int, decimals: int | None = None) -> pl.LazyFrame:
    def parts(*_):
        rng = np.random.default_rng(0)
        for _ in range(rows // PART_ROWS):
            values = rng.standard_normal((PART_ROWS, len(COLUMNS)))
            yield pl.DataFrame(values if decimals is None else values.round(decimals), COLUMNS)

    return register_io_source(parts, schema=dict.fromkeys(COLUMNS, pl.Float64))


def round_trip(path: Path) -> None:
    table = read_table(path)
    verdicts = np.random.default_rng(0).integers(-1, 2, len(table.values), dtype=np.int8)
    write_labelled(table, path.with_stem("labels"), verdicts, np.zeros(len(verdicts), bool))


def polars_round_trip(path: Path, options: dict) -> None:
    reading = {name: value for name, value in options.items() if name != "quote_style"}
    pl.read_csv(path, **reading).write_csv(path.with_stem("copy"), **options)


def best_of_three(work, *args) -> tuple[float, float]:
    """The least elapsed time and the least processor time, in seconds."""
    runs = []
    for _ in range(3):
        start = time.process_time()
        runs.append((timed(work, *args)[1], time.process_time() - start))
    return tuple(np.min(runs, axis=0))


def speed_rows(folder: Path):
    path = folder / "rows.csv"
    for name, (decimals, options) in SPELLINGS.items():
        gauss(1_000_000, decimals).sink_csv(path, **options)
        ours, peer = (
            best_of_three(round_trip, path),
            best_of_three(polars_round_trip, path, options),
        )
        yield name, ours[0], peer[0], ours[0] / peer[0], ours[1] / peer[1]


def cost_of_labelling(path: Path) -> tuple[int, float, float]:
    start, weights = time.process_time(), np.cos(np.arange(len(COLUMNS)))
    labels = label(path, lambda row: weights @ list(row.values()) > 0.3, assume="halfspace")
    write_labelled(labels.table, path.with_stem("labels"), labels.verdicts, labels.asked)
    for span, block in blocks(labels.table.values):
        assert (labels.verdicts[span] == np.where(block @ weights > 0.3, 1, -1)).all()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        labels.calls,
        time.process_time() - start,
        peak / (1e6 if sys.platform == "darwin" else 1e3),
    )


def write_input(path: Path, rows: int) -> None:
    if path.suffix == ".csv":
        gauss(rows, 6).sink_csv(path)
    else:
        gauss(rows).sink_parquet(path)


def in_new_process(work, *args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *args).result()


def size_rows(folder: Path):
    for suffix in (".parquet", ".csv"):
        for rows in (2_000_000, 20_000_000):
            path = folder / f"rows{suffix}"
            in_new_process(write_input, path, rows)
            yield suffix, rows, *in_new_process(cost_of_labelling, path)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Memory comes first, since a new process inherits the peak of the one that starts it.
        print_table(
            "Reading, labelling and writing back a table of 10 columns",
            ["Format", "Rows", "Calls", "Processor seconds", "Peak memory (MB)"],
            size_rows(Path(folder)),
        )
        print_table(
            "A 1,000,000 × 10 CSV file, beside polars' read_csv and write_csv",
            ["Numbers", "askless (s)", "polars (s)", "Ratio", "Ratio of processor time"],
            speed_rows(Path(folder)),
        )


if __name__ == "__main__":
    main()
