"""The result of learning a region, and its file."""

from __future__ import annotations

import codecs
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from askless import tables
from askless.assumptions.protocol import NO, YES
from askless.columns import Columns
from askless.errors import InputError
from askless.points import Bools, Floats
from askless.results import display, plots, wording
from askless.results.coverage import HeldOutCoverage
from askless.results.evidence import Evidence
from askless.results.explanation import Explanation
from askless.results.exports import Exportable, Holds
from askless.results.run import Run
from askless.results.scene import Scene
from askless.results.wording import counted, percent

FORMAT = "askless-region"
FORMAT_VERSION = 2


@dataclass(frozen=True, eq=False, repr=False)
class Region(Exportable):
    """All points of the bounds that the examples and answers force to be yes.

    With probability 1 - delta it holds at least the share `coverage` of the good points to come,
    or of the yes-set's volume when there were no examples.
    """

    evidence: Evidence
    held_out: HeldOutCoverage
    coverage: float
    run: Run

    def contains(self, points: Any) -> Bools:
        """Which points are proved yes. They come as a table, an array or one point."""
        return self._has_verdict(points, YES)

    def excludes(self, points: Any) -> Bools:
        """Which points are proved no. Nothing is claimed outside the bounds."""
        return self._has_verdict(points, NO)

    def why(self, point: Any) -> Explanation:
        """The few answers and examples that put one point in or out."""
        table = self.table(point)
        if table.row_count == 1 and not len(table.values):
            reason = "it has an empty cell, or a level that the region never saw"
            return replace(self.evidence.cite(table.values), reason=reason)
        return self.why_at(self.point(table))

    def why_at(self, point: Floats) -> Explanation:
        return self.evidence.explain(point, int(self.evidence.infer(point[None])[0]))

    def table(self, points: Any) -> tables.Table:
        """Points with this region's columns, from a table, an array or one point."""
        width = len(self.columns)
        if isinstance(points, Mapping) or (
            self.evidence.columns.named and width > 1 and _is_pandas_row(points)
        ):
            import polars

            columns = {str(name): np.atleast_1d(values) for name, values in points.items()}
            if len(set(map(len, columns.values()))) > 1:
                raise InputError("the points' columns differ in length")
            points = polars.DataFrame(columns)
        elif _is_flat_list(points):
            points = np.asarray(points, dtype=object if _has_text(points) else None)
            points = np.reshape(points, (1, -1) if np.size(points) and width > 1 else (-1, width))
        return tables.matching(points, self.evidence.columns)

    def point(self, point: Any) -> Floats:
        table = self.table(point)
        if table.row_count != 1:
            raise InputError(f"expected one point, not {table.row_count}")
        if not len(table.values):
            raise InputError("the point has an empty cell, or a level that the region never saw")
        return np.array(table.values[0])

    def _to_cover(self) -> tuple[Evidence, Floats]:
        """Held-out examples have no say in a part, so that they can bound its coverage."""
        learned = self.evidence.subset(~self.evidence.held_out)
        targets = learned.points[learned.rows >= 0]
        if not len(targets):
            uniform = learned.space.uniform(np.random.default_rng(1), 4096)
            inside = uniform[learned.infer(uniform, YES) == YES]
            targets = np.vstack([inside, learned.points[learned.answers]])
        return learned, targets

    def _coverage_of(self, basis: Evidence, holds: Holds) -> float:
        return self.held_out.bound(basis.closure, holds(self.held_out.points))

    def _whole_coverage(self) -> float:
        return self.coverage

    def _rows(self) -> Floats:
        return self.evidence.points

    def _nominal(self, given: Any) -> Floats:
        return self.point(given)

    def _has_verdict(self, points: Any, verdict: int) -> Bools:
        table = self.table(points)
        return table.spread(self.evidence.infer(table.values, verdict) == verdict)

    def facts(self) -> dict[str, Any]:
        examples = self.evidence.rows >= 0
        return {
            "coverage": self.coverage,
            "coverage_of": "volume" if self.held_out.by_volume else "examples",
            "examples": int(examples.sum()),
            "trusted_examples": self.evidence.trusted,
            **self.evidence.facts(),
            **self.run.facts(),
        }

    def sentences(self) -> list[str]:
        facts = self.facts()
        lines = [wording.region_found(facts), wording.spent(facts), wording.region_trust(facts)]
        return lines + wording.region_examples(facts)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write versioned JSON that `askless.load_region` reads."""
        stored = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "coverage": self.coverage,
            "delta": self.held_out.delta,
            "run": self.run.facts(),
            "evidence": self.evidence.to_json(),
            "held_out": None if self.held_out.by_volume else self.held_out.points.tolist(),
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
        return display.card("Region", self.facts(), self.summary(), self.evidence)

    def __repr__(self) -> str:
        return (
            f"<Region: {wording.assumption(self.evidence.facts())}, "
            f"{counted(len(self.columns), 'column')}, "
            f"coverage >= {percent(self.coverage)}; "
            f"{counted(self.calls, 'call')}, stop={self.stop!r}>"
        )


def is_region_file(path: Any) -> bool:
    if not isinstance(path, str | os.PathLike) or not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(64).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


def load_region(path: str | os.PathLike[str]) -> Region:
    """Read a region that `Region.save` or `askless region` wrote."""
    try:
        content = Path(path).read_bytes()
        if content.startswith(b"SQLite format 3"):
            raise ValueError("it is a journal. Give the file that askless region wrote beside it")
        stored = json.loads(content)
        if stored["format"] != FORMAT:
            raise ValueError(f"its format is {stored['format']!r}")
        if stored["version"] > FORMAT_VERSION:
            raise ValueError(f"its format version {stored['version']} needs a newer askless")
        return _from_json(_from_format_1(stored) if stored["version"] == 1 else stored)
    except OSError as error:
        raise InputError(f"cannot read the region {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        causes = {KeyError: f"it has no {error}", RecursionError: "it is nested too deeply"}
        cause = causes.get(type(error), error)
        raise InputError(f"{path} is not a readable askless region: {cause}") from error


def _from_json(stored: dict[str, Any]) -> Region:
    evidence, delta = Evidence.from_json(stored["evidence"]), float(stored["delta"])
    if stored["held_out"] is None:
        held_out = HeldOutCoverage.of_volume(evidence.space, delta)
    else:
        points = np.array(stored["held_out"], dtype=float).reshape(-1, evidence.space.width)
        held_out = HeldOutCoverage(points, delta, by_volume=False)
    run = Run(**stored["run"])
    run = replace(
        run,
        notes=tuple(run.notes),
        means_no=tuple(run.means_no),
        error_bound=float(run.error_bound),
        questions=None if run.questions is None else int(run.questions),
    )
    return Region(evidence, held_out, float(stored["coverage"]), run)


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Its audit backs no bound, so the error bound stays at 1."""
    evidence, run = stored["evidence"], stored["run"]
    space = evidence["space"]
    columns = Columns.from_format_1(
        space["columns"], bool(stored["named"]), False, space["single"], space["steps"]
    )
    return stored | {
        "evidence": evidence | {"columns": columns.to_json(), "criteria": None},
        "run": run | {"delta": stored["delta"], "total_calls": run["calls"]},
    }


def _has_text(values: Any) -> bool:
    return isinstance(values, list | tuple) and any(isinstance(value, str) for value in values)


def _is_pandas_row(points: Any) -> bool:
    return hasattr(points, "iloc") and points.ndim == 1


def _is_flat_list(points: Any) -> bool:
    """One number, one point or, for a region of one column, that column."""
    if isinstance(points, list | tuple):
        return not points or not (np.iterable(points[0]) and not isinstance(points[0], str))
    return isinstance(points, int | float) or getattr(points, "ndim", 2) < 2
