"""The open rows that the label chooser works on, so that no question costs a scan of the table."""

from __future__ import annotations

import numpy as np

from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN
from askless.points import Floats, Indices, distinct, take

_SIZE = 2048
_SHARD_ROWS_PER_ANSWER = 32
_MOST_SHARD_CELLS = 1 << 20


def open_rows(pool: Pool, rng: np.random.Generator) -> tuple[Floats, bool]:
    """Distinct open rows from evenly spread shards of the table, and whether there may be more.

    Shards grow with the answers, and the rows taken from one lie close together. So early
    questions roam the whole table, and late ones see every row that they could force.
    """
    count, width = pool.rows.shape
    shard_rows = min(_SHARD_ROWS_PER_ANSWER * len(pool.closure.points), _MOST_SHARD_CELLS // width)
    stride = -(-count // max(_SIZE, shard_rows))
    found: list[Indices] = []
    total = 0
    for offset in rng.permutation(stride):
        shard = _around_an_open_row(pool, np.arange(offset, count, stride), rng)
        for part in np.array_split(shard, 1 + len(shard) // (2 * _SIZE)):
            if total <= _SIZE:
                found.append(part[pool.settle(part) == UNKNOWN])
                total += len(found[-1])
        if total > _SIZE:
            break
    rows = take(pool.rows, np.concatenate(found)[:_SIZE])
    return rows[distinct(rows)], total > _SIZE


def _around_an_open_row(pool: Pool, shard: Indices, rng: np.random.Generator) -> Indices:
    """The shard, nearest first. Where open rows are scarce, all are taken and order is no use."""
    if len(shard) <= _SIZE:
        return shard
    tried = rng.choice(shard, 8 * len(shard) // _SIZE)
    anchors = tried[pool.settle(tried) == UNKNOWN]
    if len(anchors) < 4:
        return shard
    gaps = (take(pool.rows, shard) - take(pool.rows, anchors[:1])) / pool.closure.space.scale
    return shard[np.argsort(np.einsum("ij,ij->i", gaps, gaps))]
