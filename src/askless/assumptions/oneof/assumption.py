"""The assumption that users state, and what `askless identify` asks of it."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from askless.assumptions.oneof.check import survivors_agree
from askless.assumptions.oneof.choose import OneOfGuide, halving_tree
from askless.assumptions.oneof.prove import OneOfClosure
from askless.assumptions.protocol import (
    Assumption,
    Certificate,
    Closure,
    ClosureView,
    Guide,
    Transcript,
    Verdicts,
)
from askless.errors import InputError
from askless.finite.bitsets import Concepts
from askless.finite.candidates import read_candidates
from askless.finite.tree import Tree
from askless.points import Bools, Floats
from askless.space import Bounds, Space


class OneOf(Assumption):
    """The oracle answers as one row of a 0/1 table does. Points are the indices of its columns.

    `table` is an array of shape (candidates, tests), or a pandas or polars table with a column
    named after each test. A column of words, or else a pandas index, names the candidates.

    >>> faults = OneOf([[1, 0], [0, 1], [1, 1]], candidates=["fuse", "pump", "valve"])
    >>> [faults.candidates[row] for row in faults.survivors([0], [True])]
    ['fuse', 'valve']
    """

    name = "one-of"

    def __init__(
        self,
        table: Any,
        *,
        candidates: Sequence[object] | None = None,
        tests: Sequence[object] | None = None,
    ) -> None:
        self._table = read_candidates(table, candidates, tests)
        self.matrix = self._table.matrix
        self.candidates, self.tests = self._table.candidates, self._table.tests

    def closure(self, space: Space) -> Closure:
        if space.width != 1:
            raise InputError(
                f"OneOf's points are test indices, so they have one column, not {space.width}: "
                "give rows such as [[0], [1], [2]]"
            )
        if space.steps[0] < 1 or space.steps[0] % 1:
            raise InputError(
                f"OneOf's points are test indices, but column {space.columns[0]!r} has a step of "
                f"{space.steps[0]:g}: use whole numbers, with steps=1"
            )
        self._table.require_tests(np.concatenate(space.grid_bounds), "the rows or the bounds")
        return OneOfClosure(space, self._table, self._concepts)

    def check(
        self, transcript: Transcript, points: Floats, verdicts: Verdicts, certificate: Certificate
    ) -> Bools:
        return survivors_agree(self._table, transcript, points, verdicts)

    def guide(self, view: ClosureView) -> Guide:
        return OneOfGuide(view, self._table, self._concepts)

    def default_bounds(self) -> Bounds:
        return [0], [len(self.tests) - 1]

    def default_steps(self) -> float:
        return 1.0

    def survivors(self, points: ArrayLike, answers: ArrayLike) -> tuple[int, ...]:
        """The rows of the table that give these answers to these tests."""
        tests, said = np.ravel(points), np.ravel(answers)
        self._table.test_indices(tests, "points")
        if len(tests) != len(said) or not np.isin(said, (0, 1)).all():
            raise InputError(f"answers must hold True or False for each of the {len(tests)} points")
        return self._concepts.rows_of(self._concepts.fitting(tests.astype(np.intp), said == 1))

    def decision_tree(self) -> Tree:
        """The tests that labelling every test would ask, one at a time, for each candidate.

        Candidates that no test tells apart share a leaf.
        """
        return halving_tree(self._concepts)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "candidates": list(self.candidates),
            "tests": list(self.tests),
            "bits": base64.b64encode(np.packbits(self.matrix).tobytes()).decode(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        shape = len(stored["candidates"]), len(stored["tests"])
        bits = np.unpackbits(np.frombuffer(base64.b64decode(stored["bits"]), dtype=np.uint8))
        matrix = bits[: shape[0] * shape[1]].reshape(shape)
        return cls(matrix, candidates=stored["candidates"], tests=stored["tests"])

    @cached_property
    def _concepts(self) -> Concepts:
        return Concepts(self.matrix)

    def __repr__(self) -> str:
        return f"OneOf({len(self.candidates):,} candidates by {len(self.tests):,} tests)"
