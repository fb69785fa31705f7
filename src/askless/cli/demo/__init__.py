"""A proof, a refutation and a region on real data, each checked against the truth.

The table is `diamonds` from ggplot2 (Hadley Wickham and others, MIT licence).
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import polars as pl
from scipy.special import expit

import askless
from askless.points import Bools, Floats
from askless.report import write_report

BlackBox = Callable[[dict[str, float]], bool]

_PRICE = 5000
_REPORT = "askless-demo.html"


def run() -> None:
    diamonds = pl.read_csv(resources.files(__name__).joinpath("diamonds.csv.gz").read_bytes())
    rows = diamonds.drop("price")
    weights = _logistic_fit(rows.to_numpy(), diamonds["price"].to_numpy() > _PRICE)

    def is_dear(diamond: dict[str, float]) -> bool:
        return bool(weights @ [*diamond.values(), 1] > 0)

    with TemporaryDirectory() as folder:
        wrong = _prove(rows, is_dear, Path(folder, "journal"))
    wrong += _rescue(rows, lambda diamond: is_dear(diamond) and 59 <= diamond["depth"] <= 63.5)
    wrong += _learn_a_region(diamonds)
    click.echo(f"\nOpen {_REPORT} to see the first job, and to check any diamond.")
    if wrong:
        raise click.ClickException(f"{wrong} proved results differ from the truth, which is a bug")


def _prove(rows: pl.DataFrame, black_box: BlackBox, journal: Path) -> int:
    click.echo(
        f"1. Prove a table's labels. A black box says if a diamond is worth over ${_PRICE:,}.\n"
        f"   All that we know is that it is linear in {', '.join(rows.columns)}.\n"
    )
    options: dict[str, Any] = {"journal": journal, "oracle_id": "a model of diamond prices"}
    labels = askless.label(rows, black_box, assume="halfspace", **options)
    write_report(journal, _REPORT, result=labels)
    return _show(labels, rows, black_box)


def _rescue(rows: pl.DataFrame, black_box: BlackBox) -> int:
    click.echo("2. Its next release also turns down badly cut stones, and nobody tells us.\n")
    try:
        labels = askless.label(rows, black_box, assume="halfspace", journal=False)
    except askless.AssumptionViolated as error:
        click.echo(
            f"After {len(error.answers)} answers, {error.finding}\n"
            'So we go on from those answers with assume="none":\n'
        )
        labels = askless.label(rows, black_box, assume="none", known=error.answers, journal=False)
    return _show(labels, rows, black_box)


def _show(labels: askless.Labels, rows: pl.DataFrame, black_box: BlackBox) -> int:
    """Returns how many labels are wrong though they are not estimates."""
    wrong = labels.yes != np.array([black_box(diamond) for diamond in rows.iter_rows(named=True)])
    click.echo(labels.summary())
    click.echo(f"Asking about all {len(rows):,} rows shows {wrong.sum()} wrong labels.\n")
    return int((wrong & ~labels.estimated).sum())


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
        "3. Learn a safe region. Which stressed correlations between carat, depth and table still\n"
        f"   make a valid matrix? They form a convex set, and {good.sum()} good ones are known.\n"
    )
    region = askless.learn_region(
        points[good], is_valid, assume="convex", bounds=(-1, 1), max_error=0.02, journal=False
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
