"""Finding out how examples depend on each other: copies, near copies and neighbours in a log.

Each test errs toward finding dependence, which lowers the coverage bound and never raises it.
They work on ranks, so that units, skew and outliers do not matter.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from askless.points import Bools, Floats, Indices, blocks, distinct, locate, sample_positions

_FEWEST_POINTS = 12  # fewer points or loose clusters are taken for the modes of one source
_FEW_LEVELS = 32
_SAMPLE = 512  # rows whose neighbours are looked at
_MOST_COPIES = 4096
_STANDARD_ERRORS = 4.0  # by how much chance must be ruled out
_SHORT_LAGS = 8  # so that a log which takes turns among a few sources shows its dependence too
_INDEPENDENT_BELOW = 0.3  # rows count as independent once their correlation is below this


def copy_numbers(rows: Floats) -> Indices:
    """1 for the first copy of each point, 2 for the second, and so on."""
    first = locate(rows, rows)
    order = np.argsort(first, kind="stable")
    numbers = np.empty(len(rows), dtype=np.intp)
    numbers[order] = np.arange(len(rows)) - np.searchsorted(first[order], first[order]) + 1
    return numbers


def originals(rows: Floats) -> Bools:
    """The rows that are left without the copies that chance cannot explain.

    On a coarse grid independent draws do coincide. But then their counts have no common factor,
    and the cells next to them are taken too.
    """
    first, numbers = locate(rows, rows), copy_numbers(rows)
    points, counts = rows[numbers == 1], np.bincount(first)
    if len(points) == len(rows):
        return numbers == 1
    continuous = sum(len(np.unique(column)) > 0.9 * len(points) for column in points.T) >= 2
    if continuous and len(points) > _FEW_LEVELS:
        return numbers == 1
    kept = counts // (np.gcd.reduce(counts) if continuous or len(points) >= _FEWEST_POINTS else 1)
    copied = np.mean(kept[kept > 0] > 1)
    if copied > _share_with_neighbours(points) + _STANDARD_ERRORS / np.sqrt(4 * len(points)):
        return numbers == 1
    return numbers <= kept[first]


def _share_with_neighbours(points: Floats) -> float:
    """How many distinct points have another one level away, in the column where most do.

    A column that the others determine cannot move alone, so it is left out. A column with two
    levels may be one of several that stand for one category, so a move in any of them counts.
    """
    levels = np.column_stack([np.unique(c, return_inverse=True)[1] for c in points.T]).astype(float)
    levels = levels[:, np.argsort(levels.max(axis=0), kind="stable")]
    for column in reversed(range(levels.shape[1])):
        others = np.delete(levels, column, axis=1)
        if others.size and len(distinct(others)) == len(points):
            levels = others
    moves = np.eye(levels.shape[1])
    found = np.array(
        [np.maximum(locate(levels + m, levels), locate(levels - m, levels)) for m in moves]
    )
    by_switch = (found[levels.max(axis=0) == 1] >= 0).any(axis=0)
    return float(((found >= 0) | by_switch).mean(axis=1).max())


def ranked(rows: Floats) -> tuple[Floats, Floats]:
    """Each value's rank between 0 and 1, and the width of the range that it shares with its ties.

    Constant columns are left out. The ranks of a lone column show nothing, so it keeps its values.
    """
    varying = [column for column in rows.T if np.ptp(column) > 0]
    ranks, widths = np.empty((2, len(rows), len(varying)))
    for at, column in enumerate(varying):
        levels, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(varying) == 1 and len(levels) > _FEW_LEVELS:
            ranks[:, at] = (column - levels[0]) / np.ptp(levels)
            widths[:, at] = np.diff(levels).min() / np.ptp(levels)
        else:
            ranks[:, at] = (np.cumsum(counts) - counts / 2)[level] / len(rows)
            widths[:, at] = counts[level] / len(rows)
    return ranks, widths


@dataclass(frozen=True, eq=False)
class NearCopies:
    """Rows are near copies of each other if their `coordinates` lie within `radius`."""

    coordinates: Floats
    radius: float


def near_copies(rows: Floats, ranks: Floats, widths: Floats) -> NearCopies | None:
    if len(rows) < 2 * _FEWEST_POINTS or not ranks.shape[1]:
        return None
    return _few_tight_clusters(rows) or _many_clusters(ranks, widths)


def _few_tight_clusters(rows: Floats) -> NearCopies | None:
    """From 5 to 96 clusters, each far smaller than the gaps between them. Ranks would blur that."""
    picked = sample_positions(len(rows), 4 * _SAMPLE)
    rows = rows[:, [len(np.unique(column)) > _FEW_LEVELS for column in rows[picked].T]]
    if not rows.shape[1]:
        return None
    scaled = rows / _scale(rows[picked])
    neighbours = np.unique(np.maximum(len(picked) // np.array([96, 48, 24, 12, 7, 4]), 4))
    logs = _log_distances(scaled[picked[:: 1 + len(picked) // 64]], scaled[picked], neighbours)
    distances = np.exp(np.quantile(logs, 0.5, axis=0, method="lower"))
    # Without clusters the distance at most doubles. A handful of them must be tighter than a
    # dozen to count, and at distance 0 lie exact copies, which may have arisen by chance.
    handful = neighbours[1:] * _FEWEST_POINTS > len(picked)
    tight = np.where(handful | (rows.shape[1] == 1), 6.0, 2.5)
    ends = (distances[:-1] > 1e-100) & (distances[1:] > tight * distances[:-1])
    return NearCopies(scaled, float(distances[1:][ends].max()) * 0.6) if ends.any() else None


def _scale(points: Floats) -> Floats:
    return np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), np.inf)


def _many_clusters(ranks: Floats, widths: Floats) -> NearCopies | None:
    """Clusters that hold too many rows for their size, even if they overlap.

    Among independent points in m dimensions, twice as many neighbours lie 2^(1/m) times as far
    away ("Maximum likelihood estimation of intrinsic dimension"), and m can only seem to fall with
    distance. Where a cluster of copies ends, the distance jumps by more than it does further out.
    Ties are first spread over their range, which makes a grid look like any other distribution.
    """
    from scipy.special import digamma

    doublings = int(np.log2(np.clip(2 * len(ranks) // _FEWEST_POINTS, 1, _MOST_COPIES)))
    neighbours = 2 ** np.arange(doublings + 1)
    spread = ranks + widths * np.random.default_rng(0).uniform(-0.5, 0.5, ranks.shape)
    logs = _log_distances(spread[sample_positions(len(spread), _SAMPLE)], spread, neighbours)
    jumps = np.diff(logs, axis=1) / np.diff(digamma(neighbours))  # each estimates 1 / m
    means = jumps.mean(axis=0)
    least = means - _STANDARD_ERRORS * jumps.std(axis=0) / np.sqrt(len(jumps))
    radii = []
    for step in range(doublings - 1):
        usual = means[step + 1 :].min()
        if least[step] > 1.15 * usual:
            excess = np.maximum(jumps[:, step] - usual, 0)
            middles = (logs[:, step] + logs[:, step + 1]) / 2
            radii.append(float(np.exp(np.average(middles, weights=excess**2))))
    return NearCopies(ranks, max(radii)) if radii else None


def _log_distances(points: Floats, among: Floats, neighbours: Indices) -> Floats:
    """From each point to its k-th neighbour other than itself, for each k."""
    from scipy.spatial.distance import cdist

    found = []
    for _, block in blocks(points, cells=16 * points.shape[1]):
        squares = np.partition(cdist(block, among, "sqeuclidean"), neighbours[-1], axis=1)
        found.append(np.sort(squares[:, : neighbours[-1] + 1], axis=1)[:, neighbours])
    return np.log(np.maximum(np.vstack(found), np.finfo(float).tiny)) / 2


def correlation_length(ranks: Floats) -> int:
    """How many rows apart two rows must be to count as independent: 1 unless they form a log."""
    columns = ranks.T[~_sort_keys(ranks)]
    return max((_decay(column) for column in columns if _wanders(column)), default=1)


def _sort_keys(ranks: Floats) -> Bools:
    """The columns that the rows are sorted by. Sorting makes no row depend on another."""
    moves = np.sign(np.diff(ranks, axis=0))
    keys = np.zeros(ranks.shape[1], dtype=bool)
    while True:
        ups, downs = (moves > 0).sum(axis=0), (moves < 0).sum(axis=0)
        # A few moves may go the other way, as between batches that were each sorted.
        one_way = np.minimum(ups, downs) < 0.02 * (ups + downs)
        if not one_way.any() or len(moves) < _FEWEST_POINTS:
            break
        keys |= one_way
        moves = moves[(moves[:, one_way] == 0).all(axis=1)]  # the next key sorts the ties
    position = np.linspace(0, 1, len(ranks))
    return keys | np.array([abs(np.corrcoef(c, position)[0, 1]) > 0.99 for c in ranks.T], bool)


def _wanders(column: Floats) -> bool:
    """Whether neighbouring rows differ less than rows somewhat further apart (a variogram).

    Rows sorted by something else only follow a slow trend, which adds little at either distance.
    """
    reach = max(len(column) // 64, _SHORT_LAGS)
    if len(column) < 3 * reach:
        return False
    near = min(np.abs(column[lag:] - column[:-lag]).mean() for lag in range(1, _SHORT_LAGS + 1))
    far = np.concatenate([np.abs(column[lag:] - column[:-lag]) for lag in (reach, reach * 2 // 3)])
    return bool(far.mean() > 1.15 * near + _STANDARD_ERRORS * far.std() / np.sqrt(len(column)))


def _decay(column: Floats) -> int:
    """The first lag from which the autocorrelation stays low for a while."""
    spectrum = np.fft.rfft(column - column.mean(), 2 * len(column))
    covariances = np.fft.irfft(np.abs(spectrum) ** 2)[: len(column)]
    windows = np.lib.stride_tricks.sliding_window_view(covariances[1:], _SHORT_LAGS)
    highest = windows.max(axis=1) / covariances[0]
    return 1 + int(np.argmax(highest < min(_INDEPENDENT_BELOW, highest[0] / 2)))


def has_copies(points: Floats, of: Floats) -> bool:
    """Whether any points equal one of the independent points `of`, or are too near for chance.

    In m dimensions, (distance to the nearest / distance to the next) ** m is uniform for a point
    that was chosen without them in view, and tiny for a near copy.
    """
    from scipy.spatial import KDTree
    from scipy.special import bdtrc

    if (locate(points, of) >= 0).any():
        return True
    if len(of) < 3 or not len(points):
        return False
    scale = _scale(of)
    sample = points[sample_positions(len(points), 4 * _SAMPLE)]
    tree = KDTree(np.unique(of / scale, axis=0))
    if tree.n < 3:
        return False
    distances = np.maximum(tree.query(sample / scale, k=3)[0], np.finfo(float).tiny)
    gaps = np.diff(np.log(distances), axis=1)
    dimension = min(0.5 / max(gaps[:, 1].mean(), 1e-9), np.isfinite(scale).sum())
    chances = np.exp(-dimension * gaps[:, 0])
    return any(
        bdtrc(np.count_nonzero(chances < level) - 1, len(sample), 2 * level) < 1e-3
        for level in (1e-7, 1e-5, 1e-3, 0.05)
    )
