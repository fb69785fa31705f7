"""The measures against their literal definitions and against STreeD, and OneOf's cost.

Takes about an hour. `--limit 2 --slow 1` gives a quick look, and `--only` picks tables.
"""

import argparse
import itertools
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import askless
from askless import theory
from benchmarks.measure import geometric_mean, print_table
from benchmarks.reference import brute


def coin_flips(rows: int, columns: int, share: float = 0.5, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).random((rows, columns)) < share


def halfspaces(rows: int, columns: int, dimension: int = 3, seed: int = 0) -> np.ndarray:
    """Random halfspaces on random points, with repeats dropped."""
    rng = np.random.default_rng(seed)
    planes, points = rng.normal(size=(rows, dimension + 1)), rng.normal(size=(columns, dimension))
    return np.unique(planes[:, 1:] @ points.T + planes[:, :1] > 0, axis=0)


FAMILIES = {"coin flips": coin_flips, "halfspaces": halfspaces}


def sample_of(matrix: np.ndarray) -> list[int]:
    """Every other positive of a concept with many."""
    row = matrix[np.argsort(matrix.sum(axis=1), kind="stable")[len(matrix) * 9 // 10]]
    return np.flatnonzero(row)[::2].tolist()


def no_arguments(matrix: np.ndarray) -> tuple:
    return ()


def pool_size(matrix: np.ndarray) -> tuple:
    return (matrix.shape[1] * 2 // 3,)


def pool(matrix: np.ndarray) -> tuple:
    return (list(range(matrix.shape[1] * 2 // 3)),)


# The measure, its definition, their other arguments, and the class's rows for each column.
MEASURES = [
    (theory.vc_dimension, brute.vc, no_arguments, 4),
    (theory.star_number, brute.star, no_arguments, 4),
    (theory.one_star_number, brute.one_star, no_arguments, 4),
    (theory.teaching_dimension, brute.td, pool_size, 4),
    (theory.extended_teaching_dimension, brute.xtd, pool_size, 4),
    (theory.synthesized_teaching_dimension, brute.std, pool, 4),
    (theory.identification_complexity, brute.aic, pool, 4),
    (theory.halving_dimension, brute.shd, pool, 1),
    (theory.compression_size, brute.compression, lambda matrix: (sample_of(matrix),), 4),
]


def cpu(work: Callable, *args, **options) -> tuple[object, float]:
    start = time.process_time()
    return work(*args, **options), time.process_time() - start


def against_definitions(slow: float) -> Iterator[list]:
    for (measure, definition, arguments, ratio), family in itertools.product(MEASURES, FAMILIES):
        columns, literal = 6, 0.0
        while literal < slow:
            columns += 1 + columns // 20
            matrix = FAMILIES[family](ratio * columns, columns)
            rows = [tuple(map(int, row)) for row in matrix]
            expected, literal = cpu(definition, rows, *arguments(matrix))
        found, seconds = cpu(measure, matrix, *arguments(matrix))
        assert found.value == expected
        size = f"{len(matrix)} x {columns}"
        yield [measure.__name__, family, size, expected, literal, 1e3 * seconds, literal / seconds]


def largest_solved(limit: float, most_columns: int = 2000) -> Iterator[list]:
    """Classes grow by a quarter until one is not solved in time."""
    for (measure, _, arguments, ratio), family in itertools.product(MEASURES, FAMILIES):
        columns, solved = 8, ["none", "", ""]
        while columns <= most_columns:
            matrix = FAMILIES[family](ratio * columns, columns)
            found, seconds = cpu(measure, matrix, *arguments(matrix), time_limit=limit)
            if found.value is None:
                break
            solved = [f"{len(matrix):,} x {columns:,}", found.value, seconds]
            columns += columns // 4
        beyond = f"{len(matrix):,} x {columns:,}: {found}" if found.value is None else "not tried"
        yield [measure.__name__, family, *solved, beyond]


def compression_cases(seed: int) -> Iterator[tuple[str, np.ndarray, list[int]]]:
    """Samples with few and with many concepts above them, in classes with and without structure."""
    for rows, columns, share, size in ((100, 40, 0.5, 6), (300, 40, 0.7, 8), (100, 40, 0.9, 12)):
        matrix = coin_flips(rows, columns, share, seed)
        yield f"coin flips, {share:.0%} ones", matrix, np.flatnonzero(matrix[0])[:size].tolist()
    for rows, columns, dimension in ((2000, 100, 2), (500, 60, 3), (300, 40, 5)):
        matrix = halfspaces(rows, columns, dimension, seed)
        yield f"halfspaces in {dimension}-D", matrix, sample_of(matrix)


def streed_depth(matrix: np.ndarray, sample: list[int], limit: float) -> tuple[int | None, float]:
    """The least depth of a perfect tree (None if time ran out), and the seconds spent fitting."""
    from pystreed import STreeDClassifier

    features, labels = matrix.astype(np.int32), matrix[:, sample].all(axis=1).astype(np.int32)
    spent = 0.0
    for depth in itertools.count(1):
        # The upper bound makes it look for a perfect tree only, which is far quicker.
        solver = STreeDClassifier(max_depth=depth, upper_bound=0.5, time_limit=limit - spent)
        with warnings.catch_warnings(action="ignore"):  # it warns when there is no such tree
            spent += cpu(solver.fit, features, labels)[1]
        if solver.is_fitted() and (solver.predict(features) == labels).all():
            return depth, spent
        if spent >= 0.95 * limit:
            return None, spent


def against_streed(limit: float) -> Iterator[list]:
    ratios = []
    for name, matrix, sample in itertools.chain(*map(compression_cases, range(2))):
        found, seconds = cpu(theory.compression_size, matrix, sample, time_limit=limit)
        depth, theirs = streed_depth(matrix, sample, limit)
        assert depth is None or found.lower <= depth <= found.upper
        ratios += [theirs / seconds] if depth and found.value else []
        ratio = ratios[-1] if depth and found.value else ""
        size = f"{len(matrix):,} x {matrix.shape[1]}"
        yield [name, size, str(found), seconds, depth or "out of time", theirs, ratio]
    yield ["geometric mean, where both finished", "", "", "", "", "", geometric_mean(ratios)]


def answer_as(row: np.ndarray, point: np.ndarray) -> bool:
    return row[int(point[0])]


def one_of() -> Iterator[list]:
    tables = {
        "coin flips": coin_flips(10_000, 1000),
        "coin flips, 2% ones": coin_flips(10_000, 1000, 0.02),
        "halfspaces": halfspaces(10_000, 1000),
    }
    askless.label([[0]], bool, assume=askless.OneOf([[0], [1]]))  # imports are not measured
    for (name, matrix), stride in itertools.product(tables.items(), (1, 3)):
        rows, calls, seconds = np.arange(0, 1000, stride)[:, None], 0, 0.0
        for truth in matrix[:: len(matrix) // 10][:10]:
            oracle, assume = partial(answer_as, truth), askless.OneOf(matrix)
            labels, spent = cpu(askless.label, rows, oracle, assume=assume, audit=0)
            assert (labels.yes == truth[::stride]).all()
            calls, seconds = calls + labels.calls, seconds + spent
        bits = float(np.log2(theory.count_labellings(matrix, rows)))
        yield [name, f"{len(matrix):,} x 1,000", len(rows), bits, calls / 10, 1e3 * seconds / calls]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=float, default=60, help="seconds for each class")
    parser.add_argument("--slow", type=float, default=5, help="seconds that a definition must take")
    parser.add_argument("--only", nargs="+", choices=["definitions", "largest", "streed", "oneof"])
    options = parser.parse_args()
    tables = {
        "definitions": (
            "Against the literal definitions",
            ["measure", "class", "size", "value", "definition, s", "askless, ms", "ratio"],
            against_definitions(options.slow),
        ),
        "largest": (
            f"The largest class solved in {options.limit:g} s",
            ["measure", "class", "size", "value", "seconds", "bounds on the next"],
            largest_solved(options.limit),
        ),
        "streed": (
            "compression_size against STreeD (needs the bench extra)",
            ["class", "size", "askless", "seconds", "STreeD", "seconds", "ratio"],
            against_streed(options.limit),
        ),
        "oneof": (
            "Labelling with OneOf",
            ["table", "size", "pool", "log2 of labellings", "mean calls", "ms per question"],
            one_of(),
        ),
    }
    for name in options.only or tables:
        print_table(*tables[name])


if __name__ == "__main__":
    main()
