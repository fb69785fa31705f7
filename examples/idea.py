"""Draw the picture in the README from two real runs: python examples/idea.py [OUTPUT.png]

The audit is off, so that the picture shows only the questions that were asked to learn.
"""

import io
import sys

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from PIL import Image

import askless
from askless.results.plots import INKS, WASHES

YES, NO = 1, -1
BOUNDS = [0, 0], [10, 7.5]


def below_a_line(point):
    return 0.8 * point[0] + point[1] < 8.2


def in_a_rounded_shape(point):
    x, y = (point[0] - 5) / 3.9, (point[1] - 3.7) / 2.8
    return abs(x) ** 2.6 + abs(y - 0.25 * x) ** 2.6 < 1


def label_a_table(rng):
    rows = rng.normal([5, 3.75], [1.7, 1.25], (4200, 2))
    rows = rows[((rows > BOUNDS[0]) & (rows < BOUNDS[1])).all(axis=1)][:4000]
    labels = askless.label(rows, below_a_line, assume="halfspace", bounds=BOUNDS, audit=0)
    assert (labels.yes == below_a_line(rows.T)).all() and not labels.unknown.any()
    return labels, f"{labels.calls} questions prove all {len(rows):,} labels"


def learn_a_region(rng):
    examples = rng.normal([5, 3.7], [1.1, 0.8], (60, 2))
    examples = examples[in_a_rounded_shape(examples.T)]
    region = askless.learn_region(
        examples, in_a_rounded_shape, assume="convex", bounds=BOUNDS, budget=40, audit=0
    )
    return region, f"{region.calls} questions grow {len(examples)} examples into a safe region"


def main(output="docs/images/idea.png"):
    rng = np.random.default_rng(0)
    figure = Figure(figsize=(11, 4.9), dpi=150, layout="constrained")
    figure.get_layout_engine().set(wspace=0.03, w_pad=0.1, h_pad=0.08)
    panels = figure.subplots(1, 2)
    jobs = {
        "Label a table under a linear rule": label_a_table(rng),
        "Learn a convex region": learn_a_region(rng),
    }
    for ax, (job, (result, finding)) in zip(panels, jobs.items(), strict=True):
        result.plot(ax=ax)
        ax.get_legend().remove()
        ax.set(xticks=[], yticks=[], xlabel="", ylabel="")
        ax.spines[:].set_color("0.8")
        ax.set_title(job, loc="left", fontsize=16, fontweight="bold", pad=27)
        ax.annotate(finding, (0, 1), (0, 9), "axes fraction", "offset points", fontsize=12.5)
    x, y = np.meshgrid(*np.linspace(*BOUNDS, 800).T)
    dashes = {"colors": "0.35", "linewidths": 0.9, "linestyles": "dashed", "zorder": 0.5}
    panels[1].contour(x, y, in_a_rounded_shape([x, y]), [0.5], **dashes)
    figure.legend(handles=key(), loc="outside lower center", ncols=7, frameon=False, fontsize=10.5)
    drawn = io.BytesIO()
    figure.savefig(drawn)
    picture = Image.open(drawn).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(output, optimize=True)


def key():
    def mark(shape, ink, size, label):
        return Line2D([], [], marker=shape, color=ink, ms=size, mew=0, ls="", label=label)

    areas = {"proved yes": YES, "proved no": NO, "unknown": 0}
    return [
        mark("o", "0.45", 3.5, "row or example"),
        mark("o", INKS[YES], 8, "asked: yes"),
        mark("X", INKS[NO], 9, "asked: no"),
        *(Patch(fc=WASHES[verdict], ec="0.75", label=words) for words, verdict in areas.items()),
        Line2D([], [], color="0.35", lw=0.9, ls="dashed", label="true edge"),
    ]


if __name__ == "__main__":
    main(*sys.argv[1:])
