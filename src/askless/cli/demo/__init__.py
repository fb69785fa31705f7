"""Both jobs on real data, each checked against the truth.

The table is `diamonds` from ggplot2 (Hadley Wickham and others, MIT licence).
"""

from __future__ import annotations

from importlib import resources

import click
import numpy as np
import polars as pl
from scipy.special import expit

import askless
from askless.points import Bools, Floats

_PRICE = 5000


def run() -> None:
    diamonds = pl.read_csv(resources.files(__name__).joinpath("diamonds.csv.gz").read_bytes())
    wrong = _label_a_table(diamonds) + _learn_a_region(diamonds)
    if wrong:
        raise click.ClickException(f"{wrong} results differ from the truth, which is a bug")


def _label_a_table(diamonds: pl.DataFrame) -> int:
    rows = diamonds.drop("price")
    weights = _logistic_fit(rows.to_numpy(), diamonds["price"].to_numpy() > _PRICE)

    def black_box(diamond: dict[str, float]) -> bool:
        return bool(weights @ [*diamond.values(), 1] > 0)

    click.echo(
        f"1. Label a table. A black box says whether a diamond is worth over ${_PRICE:,}.\n"
        f"   All that we know is that it is linear in {', '.join(rows.columns)}.\n"
    )
    labels = askless.label(rows, black_box, assume="halfspace", journal=False)
    truth = np.array([black_box(diamond) for diamond in rows.iter_rows(named=True)])
    wrong = int((labels.yes & ~truth).sum() + (labels.no & truth).sum())
    click.echo(
        f"{labels.summary()}\nAsking about all {len(rows):,} rows shows {wrong} wrong labels.\n"
    )
    return wrong


def _learn_a_region(diamonds: pl.DataFrame) -> int:
    matrix = np.corrcoef(diamonds.select("carat", "depth", "table", "price").to_numpy().T)
    stressed = (0, 0, 1), (1, 2, 2)
    rng = np.random.default_rng(0)

    def is_valid(values: Floats) -> bool:
        changed = matrix.copy()
        changed[stressed] = changed[stressed[::-1]] = values
        return bool(np.linalg.eigvalsh(changed)[0] >= 0)

    def scenarios(count: int) -> tuple[Floats, Bools]:
        points = rng.normal(matrix[stressed], 0.25, (count, 3)).clip(-1, 1)
        return points, np.array([is_valid(point) for point in points])

    points, good = scenarios(800)
    click.echo(
        "2. Learn a safe region. Which stressed correlations between carat, depth and table still\n"
        f"   make a valid matrix? They form a convex set, and {good.sum()} good ones are known.\n"
    )
    region = askless.learn_region(
        points[good], is_valid, assume="convex", bounds=(-1, 1), budget=250, journal=False
    )
    points, good = scenarios(10_000)
    inside = region.contains(points)
    wrong = int((inside & ~good).sum())
    click.echo(
        f"{region.summary()}\nOf {len(points):,} fresh scenarios it accepts "
        f"{inside[good].mean():.1%} of the good ones and {wrong} of the {(~good).sum():,} bad ones."
    )
    return wrong


def _logistic_fit(rows: Floats, outcome: Bools) -> Floats:
    """Newton's method. The last weight is the intercept."""
    design = np.column_stack([rows, np.ones(len(rows))])
    weights = np.zeros(design.shape[1])
    for _ in range(20):
        chance = expit(design @ weights)
        curvature = (design.T * chance * (1 - chance)) @ design + np.eye(len(weights))
        weights += np.linalg.solve(curvature, design.T @ (outcome - chance) - weights)
    return weights
