"""The result of learning a region, and its file."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from askless import tables
from askless.assumptions.protocol import NO, YES
from askless.blas import one_thread
from askless.errors import InputError
from askless.points import Bools, Floats
from askless.results import display, plots
from askless.results.boxes import Boxes, widest_box
from askless.results.constraints import Constraints
from askless.results.coverage import Yardstick
from askless.results.evidence import Evidence, Explanation, describe
from askless.results.run import Result, Run, counted
from askless.results.scene import Scene

FORMAT = "askless-region"
FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class Region(Result):
    """All points of the bounds that the examples and answers force to be yes.

    With probability 1 - delta it holds at least the share `coverage` of the good points to come,
    or of the yes-set's volume when there were no examples.
    """

    evidence: Evidence
    named: bool
    yardstick: Yardstick
    coverage: float
    run: Run

    @property
    def columns(self) -> tuple[str, ...]:
        return self.evidence.space.columns

    def contains(self, points: Any) -> Bools:
        """Which points are proved yes. They come as a table, an array or one point."""
        return self.evidence.infer(self.table(points).values, YES) == YES

    def excludes(self, points: Any) -> Bools:
        """Which points are proved no. Nothing is claimed outside the bounds."""
        return self.evidence.infer(self.table(points).values, NO) == NO

    def why(self, point: Any) -> Explanation:
        """The few answers and examples that put one point in or out."""
        values = self.point(point)
        return self.evidence.explain(values, int(self.evidence.infer(values[None])[0]))

    def inequalities(self, *, max_rows: int = 50) -> tuple[Floats, Floats]:
        """(A, b), such that every x with `A @ x <= b` is within the bounds and good.

        `contains` agrees, except within the margin of a face that many examples lie on.
        """
        constraints = self.constraints(max_rows=max_rows)
        return constraints.A, constraints.b

    @one_thread
    def constraints(self, *, max_rows: int = 50) -> Constraints:
        """The same inequalities, with their own coverage and ways to write them out."""
        if not isinstance(max_rows, int | np.integer) or max_rows < 1:
            raise InputError(f"max_rows must be a positive whole number, not {max_rows!r}")
        if not self.evidence.answers.any():
            raise InputError("the region is empty, so it has no inequalities")
        learned = self.evidence.subset(~self.evidence.held_out)
        targets = learned.points[learned.rows >= 0]
        if not len(targets):
            uniform = learned.space.uniform(np.random.default_rng(1), 4096)
            inside = uniform[learned.infer(uniform, YES) == YES]
            targets = np.vstack([inside, learned.points[learned.answers]])
        [found] = learned.assumption.inequalities(learned.closure, int(max_rows), targets)
        A, b = found.A, found.b
        covered = np.all(self.yardstick.points @ A.T <= b, axis=1)
        return Constraints(self.columns, A, b, self.yardstick.bound(learned.closure, covered))

    @one_thread
    def boxes(self) -> Boxes:
        """A monotone region as a union of boxes."""
        return Boxes(self.evidence.space, *self.evidence.assumption.boxes(self.evidence.closure))

    @one_thread
    def safe_ranges(self, nominal: Any, *, together: bool = True) -> dict[str, tuple[float, float]]:
        """A range for each column around a nominal point, which cannot be widened.

        All columns may move at once, corners included. With `together=False` the ranges are wider,
        and hold while one column moves and the others stay nominal.
        """
        point = self.point(nominal)
        if not self.contains(point)[0]:
            raise InputError(
                f"the nominal point ({describe(point, self.columns)}) is not proved to be a yes: "
                "choose one that the region contains"
            )
        lower, upper = widest_box(self.evidence, point, together)
        ranges = zip(lower.tolist(), upper.tolist(), strict=True)
        return dict(zip(self.columns, ranges, strict=True))

    def table(self, points: Any) -> tables.Table:
        """Points with this region's columns, from a table, an array or one point."""
        width = len(self.columns)
        if isinstance(points, Mapping) or (self.named and width > 1 and _is_pandas_row(points)):
            import polars

            columns = {str(name): np.atleast_1d(values) for name, values in points.items()}
            if len(set(map(len, columns.values()))) > 1:
                raise InputError("the points' columns differ in length")
            points = polars.DataFrame(columns)
        elif _is_flat_list(points):
            points = np.reshape(points, (1, -1) if np.size(points) and width > 1 else (-1, width))
        return tables.matching(points, self.columns, self.named)

    def point(self, point: Any) -> Floats:
        values = self.table(point).values
        if len(values) != 1:
            raise InputError(f"expected one point, not {len(values)}")
        return np.array(values[0])

    def facts(self) -> dict[str, Any]:
        """The summary as JSON."""
        examples = self.evidence.rows >= 0
        return {
            "coverage": self.coverage,
            "coverage_of": "volume" if self.yardstick.by_volume else "examples",
            "examples": int(examples.sum()),
            "trusted_examples": self.evidence.trusted,
            **self.run.facts(),
        }

    def summary(self) -> str:
        """What it covers, what it cost and what the audit showed, in a few lines."""
        facts = self.facts()
        whole = "the yes-set's volume" if self.yardstick.by_volume else "the good points to come"
        lines = [
            f"A region under {self.evidence.assumption}: it covers at least "
            f"{percent(self.coverage)} of {whole} (confidence {1 - self.yardstick.delta:.4g}).",
            self._spent(),
            self._audit(),
        ]
        if facts["trusted_examples"]:
            lines.append(
                f"{facts['trusted_examples']:,} of the {counted(facts['examples'], 'example')} "
                "are taken on trust; why() names those behind any point."
            )
        return "\n".join([*lines, *self.run.notes])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write versioned JSON that `askless.load_region` reads."""
        stored = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "named": self.named,
            "coverage": self.coverage,
            "delta": self.yardstick.delta,
            "run": asdict(self.run),
            "evidence": self.evidence.to_json(),
            "held_out": None if self.yardstick.by_volume else self.yardstick.points.tolist(),
        }
        with tables.atomic_output(path) as file:
            file.write(json.dumps(stored).encode() + b"\n")

    def plot(
        self, *, ax: Any = None, columns: Sequence[str | int] | None = None, through: Any = None
    ) -> Any:
        """Draw the proved areas, the examples and the questions on matplotlib axes; returns them.

        `columns` picks one or two; by default those that matter most. The areas are a slice
        `through` a point, or {column: value} for some of its columns; by default a typical yes.
        """
        return plots.plot(Scene.of_examples(self.evidence), "examples", ax, columns, through)

    def _repr_html_(self) -> str:
        return display.region_html(self.coverage, self.summary(), self.evidence.space)

    def __repr__(self) -> str:
        return (
            f"<Region: {self.evidence.assumption}, {counted(len(self.columns), 'column')}, "
            f"coverage >= {percent(self.coverage)}; "
            f"{counted(self.calls, 'call')}, stop={self.stop!r}>"
        )


def load_region(path: str | os.PathLike[str]) -> Region:
    """Read a region that `Region.save` or `askless region` wrote."""
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError(f"its format is {stored['format']!r}")
        if stored["version"] > FORMAT_VERSION:
            raise ValueError(f"its format version {stored['version']} needs a newer askless")
        evidence, delta = Evidence.from_json(stored["evidence"]), float(stored["delta"])
        if stored["held_out"] is None:
            yardstick = Yardstick.of_volume(evidence.space, delta)
        else:
            held_out = np.array(stored["held_out"], dtype=float).reshape(-1, evidence.space.width)
            yardstick = Yardstick(held_out, delta, by_volume=False)
        run = Run(**stored["run"] | {"notes": tuple(stored["run"]["notes"])})
        return Region(evidence, bool(stored["named"]), yardstick, float(stored["coverage"]), run)
    except OSError as error:
        raise InputError(f"cannot read the region {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a readable askless region: {cause}") from error


def _is_pandas_row(points: Any) -> bool:
    return hasattr(points, "iloc") and points.ndim == 1


def _is_flat_list(points: Any) -> bool:
    """One number, one point or, for a region of one column, that column."""
    if isinstance(points, list | tuple):
        return not points or np.isscalar(points[0])
    return isinstance(points, int | float) or getattr(points, "ndim", 2) < 2


def percent(bound: float) -> str:
    """Rounded down, since it is a lower bound."""
    return f"{math.floor(1000 * bound) / 10:g}%"
