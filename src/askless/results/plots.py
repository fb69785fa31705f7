"""A result on matplotlib axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from askless.assumptions.protocol import NO, UNKNOWN, YES
from askless.blas import one_thread
from askless.errors import import_extra
from askless.points import Floats
from askless.results.explanation import LABELS
from askless.results.scene import Scene
from askless.results.slices import Slice, sharpen

# Blue and orange stay apart under every common colour blindness; markers differ in shape too.
INKS = {YES: "#0072b2", NO: "#c85200", UNKNOWN: "#6b7280"}
WASHES = {NO: "#fbe0c8", UNKNOWN: "#ffffff", YES: "#cbe3f4"}

_FINEST = 512
_SECONDS = 2.0
_TITLED_COLUMNS = 4


@one_thread
def plot(
    scene: Scene, noun: str, ax: Any, columns: Sequence[str | int] | str | None, through: Any
) -> Any:
    """Draw the areas, the rows or examples (`noun`) and the questions. Returns the axes."""
    colors = import_extra("matplotlib.colors", "plot")
    shown, point = scene.columns(columns, most=2), scene.through(through)
    if ax is None:
        ax = import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    cut = scene.slice(shown, point)
    sharpen([cut], _FINEST, _SECONDS)
    ends = [end for axis in cut.axes for end in (axis.low, axis.high)]
    ax.imshow(
        np.atleast_2d(cut.cells().T),
        cmap=colors.ListedColormap(list(WASHES.values())),
        norm=colors.Normalize(NO, YES),
        extent=[*ends, -1, 1][:4],
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    ax.autoscale(False)
    _draw_points(ax, scene, shown, noun)
    _draw_words(ax, scene, cut, point)
    return ax


def _draw_points(ax: Any, scene: Scene, shown: list[int], noun: str) -> None:
    low, high = np.transpose([(scene.axes[at].low, scene.axes[at].high) for at in shown])

    def scatter(points: Floats, height: float, **style: Any) -> None:
        heights = points[:, shown[1]] if len(shown) == 2 else np.full(len(points), height)
        # A mark on the edge of the view is drawn whole, unless others lie beyond it.
        beyond = bool(((points[:, shown] < low) | (points[:, shown] > high)).any())
        ax.scatter(points[:, shown[0]], heights, clip_on=beyond, zorder=3, **style)

    for verdict, ink in INKS.items():
        if len(rows := scene.rows[scene.verdicts == verdict]):
            label = noun if noun == "examples" else f"{LABELS[verdict]} {noun}"
            size = float(np.clip(4000 / len(scene.rows), 3, 14))
            scatter(rows, -0.4, s=size, color=ink, alpha=0.55, linewidths=0, label=label)
    evidence = scene.evidence
    size = float(np.clip(4000 / max(1, evidence.asked.sum()), 14, 60))
    for verdict, marker in ((YES, "o"), (NO, "X")):
        asked = evidence.points[evidence.asked & (evidence.answers == (verdict == YES))]
        if len(asked):
            style = {"marker": marker, "color": INKS[verdict], "edgecolors": "white"}
            scatter(asked, 0.4, s=size, linewidths=0.7, label=f"asked: {LABELS[verdict]}", **style)


def _draw_words(ax: Any, scene: Scene, cut: Slice, through: Floats) -> None:
    """Names are never parsed as mathematics: a column may be called `cost in $ per $`."""
    names, plain = scene.evidence.space.columns, {"parse_math": False, "usetex": False}
    shown = cut.columns
    ax.set_xlabel(names[shown[0]], **plain)
    if len(shown) == 2:
        ax.set_ylabel(names[shown[1]], **plain)
    else:
        ax.set_yticks([])
    if others := [at for at in range(len(names)) if at not in shown]:
        listed = others[:_TITLED_COLUMNS]
        values = scene.evidence.columns.texts(through)
        where = ", ".join(f"{names[at]}={values[names[at]]}" for at in listed)
        where += ", …" * (others != listed)
        ax.set_title(f"Areas: slice through {where}\nPoints: projected", fontsize="small", **plain)
    patch = import_extra("matplotlib.patches", "plot").Patch
    areas = [
        patch(facecolor=WASHES[verdict], edgecolor="0.7", label=label)
        for verdict, label in ((YES, "proved yes"), (NO, "proved no"), (UNKNOWN, "unknown"))
    ]
    handles = [*areas, *ax.get_legend_handles_labels()[0]]
    ax.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
