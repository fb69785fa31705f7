"""Tables that are slow to compute, kept in $ASKLESS_BENCH_CACHE. Delete one to compute it anew."""

import os
from collections.abc import Callable
from pathlib import Path

import pandas as pd


def cached(name: str, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    folder = Path(os.environ.get("ASKLESS_BENCH_CACHE", Path(__file__).parent / "cache"))
    path = folder / f"{name}.parquet"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")  # so that no reader sees half a file
        compute().to_parquet(draft)
        draft.replace(path)
    return pd.read_parquet(path)
