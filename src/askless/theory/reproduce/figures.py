"""The key figures, as PNG files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from askless.blas import one_thread
from askless.errors import InputError, import_extra
from askless.theory import synthesis
from askless.theory.exact import Point
from askless.theory.oracle import Oracle
from askless.theory.reproduce import experiments
from askless.theory.reproduce.cases import Rng, arc, on_curve

# Okabe and Ito's colours, with a marker each so that the figures also read in grey.
_STYLES = {
    "passive": ("passive", "#999999", "s"),
    "pool": ("pool", "#E69F00", "^"),
    "synthesis": ("synthesis", "#0072B2", "o"),
    "askless": ("askless, no audit", "#009E73", "D"),
    "triangle": ("triangle learner", "#CC79A7", "v"),
    "hull-simplex": ("Hull-Simplex learner", "#D55E00", "P"),
}


@one_thread
def draw_figures(folder: str | PathLike[str]) -> list[Path]:
    """Run the experiments, write a PNG for each figure into the folder, and return the paths."""
    figures = import_extra("matplotlib.figure", "plot")
    paths = []
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for draw in _error_against_calls, _convex_curve, _beside_askless:
            figure = figures.Figure(figsize=(10, 4.2), layout="constrained")
            draw(np.random.default_rng(0), *figure.subplots(1, 2))
            paths.append(Path(folder, draw.__name__[1:].replace("_", "-") + ".png"))
            figure.savefig(paths[-1], dpi=130)
    except OSError as error:
        raise InputError(f"cannot write figures into {folder}: {error.strerror}") from error
    return paths


def _error_against_calls(rng: Rng, left: Any, right: Any) -> None:
    for axes, family, title in (
        (left, synthesis.HALFPLANES, "Halfplanes, with data on a convex curve"),
        (right, synthesis.INTERVALS, "Intervals"),
    ):
        _plot(axes, experiments.worst_errors(rng, family, [8, 24, 64, 160, 400]))
        axes.set(title=title, xlabel="calls", ylabel="error, worst of four targets", yscale="log")


def _convex_curve(rng: Rng, left: Any, right: Any) -> None:
    pool, target = on_curve((np.arange(48) + 0.5) / 48), arc(30 / 48, 31 / 48)
    labels = synthesis.centerpoint_learner(pool, oracle := Oracle[Point](target))
    asked, said = np.array(list(oracle.transcript), float), np.array([*oracle.transcript.values()])
    left.axline(
        *on_curve(np.array([30, 31]) / 48), color="#999999", linewidth=0.8, label="boundary"
    )
    left.plot(*pool.T, "k.", markersize=4, label="pool")
    left.plot(*pool[labels].T, "k*", markersize=11, label="its one positive", zorder=3)
    left.plot(*asked[said].T, "o", color="#0072B2", fillstyle="none", label="query: yes")
    left.plot(*asked[~said].T, "x", color="#D55E00", label="query: no")
    left.set(title=f"{oracle.calls} queries label 48 points", xlabel="x", ylabel="y", aspect=1)
    left.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    _plot_calls(right, rng, experiments.calls_on_curve, ["pool", "synthesis", "askless"])
    right.set(title="Finding one positive on the curve", yscale="log")


def _beside_askless(rng: Rng, left: Any, right: Any) -> None:
    _plot_calls(left, rng, experiments.calls_in_square, ["pool", "synthesis", "askless"])
    left.set(title="Labelling uniform points of the square", ylim=(0, None))
    _plot(right, experiments.safe_regions(rng, size=100, budget=24))
    right.set(title="A safe halfplane from 100 examples", xlabel="calls", ylabel="missed mass")
    right.set(ylim=(0, None))


def _plot_calls(
    axes: Any,
    rng: Rng,
    experiment: Callable[[Rng, int, Sequence[str]], dict[str, float]],
    learners: Sequence[str],
) -> None:
    calls = {size: experiment(rng, size, learners) for size in (8, 32, 128, 512, 2048)}
    _plot(axes, {name: np.array([(m, calls[m][name]) for m in calls]) for name in learners})
    axes.set(xlabel="points in the pool", ylabel="calls", xscale="log")
    axes.legend().get_texts()[learners.index("synthesis")].set_text("centerpoint learner")


def _plot(axes: Any, curves: experiments.Curves) -> None:
    for name, points in curves.items():
        label, colour, marker = _STYLES[name]
        look = {"fillstyle": "none"} if len(points) > 1 else {"markersize": 11, "linestyle": ""}
        axes.plot(*points.T, label=label, color=colour, marker=marker, **look)
    axes.grid(alpha=0.3)
    axes.legend()
