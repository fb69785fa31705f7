"""All measures of a class at once, and what they mean for learning."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from askless.finite.candidates import read_candidates
from askless.theory.measures.halving import halving_dimension
from askless.theory.measures.result import Measure, Star, effort_of
from askless.theory.measures.shattering import count_labellings, vc_dimension
from askless.theory.measures.stars import one_star_number, star_number
from askless.theory.measures.teaching import synthesized_teaching_dimension
from askless.theory.measures.trees import identification_complexity, worst_compression_size

_FIRST_TRY = 0.15  # of the time limit


@dataclass(frozen=True)
class Summary:
    """`measures` is keyed by function name. `meaning` has a paragraph for each way to learn."""

    concepts: int
    points: int
    pool_size: int
    labellings: int
    measures: dict[str, Measure[Any]]

    @property
    def meaning(self) -> dict[str, str]:
        of = self.measures
        halvings = (self.labellings - 1).bit_length()
        return {
            "From positives alone": (
                "With no questions, missing under a share ε of the positives, and claiming no "
                "false one, takes on the order of s/ε examples, where s is the one-star number: "
                f"{of['one_star_number']}. With questions, certifying a set of positive examples "
                f"takes {of['worst_compression_size']} of them at worst."
            ),
            "From a pool": (
                f"Asking only inside this pool of {self.pool_size:,}, the best strategy labels it "
                f"with {_questions(of['identification_inside_pool'])} at worst. The largest pool "
                "that can force a question about each of its points has the size of the star "
                f"number: {of['star_number']}. Labels drawn at random reach an error of ε after "
                f"on the order of d/ε, where d is the VC dimension: {of['vc_dimension']}."
            ),
            "With made-up questions": (
                "Asking about any point, the best strategy labels the pool with "
                f"{_questions(of['identification_complexity'])} at worst. The pool has "
                f"{self.labellings:,} possible labelling{'s' * (self.labellings != 1)}, so "
                f"perfect halving would take {halvings}. Whichever of them are left, "
                f"{_questions(of['halving_dimension'])} chosen in advance can halve them."
            ),
        }

    def to_json(self) -> dict[str, Any]:
        bounds = {
            name: {"value": measure.value, "lower": measure.lower, "upper": measure.upper}
            for name, measure in self.measures.items()
        }
        return {**vars(self), "measures": bounds, "meaning": self.meaning}

    def __str__(self) -> str:
        width = max(map(len, self.measures))
        lines = [f"Distinct concepts: {self.concepts:,}. Points: {self.points:,}.", ""]
        lines += [f"{name:<{width}}  {measure}" for name, measure in self.measures.items()]
        if any(measure.value is None for measure in self.measures.values()):
            lines += ["", "A range gives proved bounds. More time may narrow it."]
        lines += [f"\n{setting}: {text}" for setting, text in self.meaning.items()]
        return "\n".join(lines)


def summarize(
    C: ArrayLike, pool: Iterable[int] | None = None, *, time_limit: float | None = 10.0
) -> Summary:
    """Every measure, within `time_limit` seconds in all.

    The teaching dimensions are those for pools of this pool's size.
    """
    effort_of(time_limit)
    started, table = time.monotonic(), read_candidates(C)
    matrix, points = table.matrix, table.test_indices(pool, "pool").tolist()
    searches: dict[str, Callable[..., Measure[Any]]] = {
        "vc_dimension": partial(vc_dimension, matrix),
        "one_star_number": partial(one_star_number, matrix),
        "star_number": partial(star_number, matrix),
        "identification_complexity": partial(identification_complexity, matrix, points),
        "identification_inside_pool": partial(
            identification_complexity, matrix, points, synthesize=False
        ),
        "synthesized_teaching_dimension": partial(synthesized_teaching_dimension, matrix, points),
        "worst_compression_size": partial(worst_compression_size, matrix),
        "halving_dimension": partial(halving_dimension, matrix, points),
    }
    if len(points) == matrix.shape[1]:
        del searches["identification_inside_pool"]
    found = _share_time(searches, math.inf if time_limit is None else started + time_limit)
    found.setdefault("identification_inside_pool", found["identification_complexity"])
    taught = _at_most(found["star_number"], len(points))
    found |= {"teaching_dimension": taught, "extended_teaching_dimension": taught}
    counts = count_labellings(matrix), matrix.shape[1], len(points)
    return Summary(*counts, count_labellings(matrix, points), found)


def _share_time(
    searches: dict[str, Callable[..., Measure[Any]]], deadline: float
) -> dict[str, Measure[Any]]:
    """A short try at each, so that the hard ones can share all the time that is left."""
    found: dict[str, Measure[Any]] = {}
    for share in (_FIRST_TRY, 1.0):
        names = [name for name in searches if name not in found or found[name].value is None]
        for done, name in enumerate(names):
            seconds = share * max(0, deadline - time.monotonic()) / (len(names) - done)
            if name not in found or seconds:
                new = searches[name](time_limit=seconds)
                old = found.get(name, new)
                found[name] = min(new, old, key=lambda measure: measure.upper - measure.lower)
        _share_bounds(found)
        if deadline == math.inf:
            break
    return found


def _at_most(star: Measure[Star], size: int) -> Measure[Star]:
    points, centre, neighbours = star.witness
    witness = Star(points[:size], centre, neighbours[:size])
    return Measure(min(star.lower, size), min(star.upper, size), witness)


def _share_bounds(found: dict[str, Measure[Any]]) -> None:
    """Use inequalities between measures, only on the bounds that their witnesses do not attain."""
    tree = "identification_complexity"
    inside = "identification_inside_pool" if "identification_inside_pool" in found else tree
    for smaller, larger in (("synthesized_teaching_dimension", tree), (tree, inside)):
        found[larger] = replace(found[larger], lower=max(found[larger].lower, found[smaller].lower))
    taught = min(found[inside].upper, found["star_number"].upper)
    for name, upper in (
        ("synthesized_teaching_dimension", min(taught, found[tree].upper)),
        ("halving_dimension", (taught + 1) // 2),
        ("one_star_number", found["star_number"].upper),
        ("vc_dimension", found["one_star_number"].upper),
        ("worst_compression_size", found["one_star_number"].upper),
    ):
        found[name] = replace(found[name], upper=min(found[name].upper, upper))


def _questions(measure: Measure[Any]) -> str:
    return f"{measure} question{'s' * (measure.value != 1)}"
