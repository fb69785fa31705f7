"""Proof by cases on the signs of the weights, for columns whose margins are wide.

Once a weight's sign is given, its margin is linear and needs no envelope. So branch and bound on
the signs finds what is truly forced, which can only grow with the answers. An envelope alone would
not do: a later one may be looser in places, and lose a point that an earlier one proved.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from askless.assumptions.halfspace.check import Argument, assuming
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.halfspace.prove.cone import Cone
from askless.assumptions.halfspace.prove.ellipsoid import Ellipsoid, find_centre, squares
from askless.assumptions.halfspace.prove.forcing import Forcing
from askless.assumptions.protocol import YES, Verdicts
from askless.points import Bools, Floats

_MOST_SIGNS = 6  # assumed at once: the work may double with each, and the loosest come first


@dataclass(frozen=True, eq=False)
class Cases:
    """The exact cuts of some answers with their margins, and their `Forcing` under given signs."""

    coords: Coordinates
    vectors: Floats
    margins: Floats
    forcing: Callable[[Floats], Forcing | None]
    hint: Ellipsoid | None

    def infer(self, points: Floats, only: int | None, log: list[Argument] | None) -> Verdicts:
        """Verdicts for points that the envelope alone leaves open."""
        signs = np.zeros(self.coords.size)
        inner, envelope = self._inner(signs)
        if inner.rule is None:  # with no rule in sight, a proof by cases could be vacuous
            return np.zeros(len(points), dtype=np.int8)
        claims = np.where(self.coords.vectors(points) @ inner.rule >= 0, 1, -1).astype(np.int8)
        tried = claims == (claims if only is None else only)
        tried[tried] = inner.proves(self.coords.targets(points[tried], claims[tried] > 0, envelope))
        argument = Argument(self.coords.fixed, points[tried], claims[tried])
        tried[tried] = self._split(argument, signs, np.ones(len(argument.points), dtype=bool))
        if log is not None and tried.any():
            log.append(argument)
        return claims * tried

    def _split(self, argument: Argument, signs: Floats, tried: Bools) -> Bools:
        """Which of the tried points are proved for both signs of the loosest weight."""
        looseness = self.coords.wide_margins * (signs == 0)
        if not (tried.any() and looseness.any()) or np.count_nonzero(signs) == _MOST_SIGNS:
            return np.zeros(len(tried), dtype=bool)
        if (forcing := self.forcing(signs)) is not None and (rule := forcing.cone.rule) is not None:
            looseness = looseness * np.maximum(forcing.envelope @ rule - np.abs(rule), 1e-100)
        argument.split, proved = int(looseness.argmax()), tried.copy()
        for sign in (1, -1):
            case = Argument(argument.fixed, argument.points[proved], argument.verdicts[proved])
            argument.cases.append(case)
            if proved.any():
                proved[proved] = self._prove(case, assuming(signs, argument.split, sign))
        return proved

    def _prove(self, argument: Argument, signs: Floats) -> Bools:
        left = np.ones(len(argument.points), dtype=bool)
        if (forcing := self.forcing(signs)) is not None:
            argument.derivation = forcing.derivation
            if forcing.cone.rule is None:
                argument.contradiction = forcing.cone.contradiction()
                return left & (argument.contradiction is not None)
            left = ~forcing.prove(argument, np.flatnonzero(left), keep=True)
        tried = left.copy()
        if left.any():
            inner, envelope = self._inner(signs)
            yes = argument.verdicts[left] == YES
            if inner.rule is not None:
                tried[left] = inner.proves(
                    self.coords.targets(argument.points[left], yes, envelope)
                )
        return ~left | self._split(argument, signs, tried)

    def _inner(self, signs: Floats) -> tuple[Cone, Floats]:
        """Rules that surely fit, and the matrix that takes the place of their envelope.

        It guesses the other signs, which can only understate a margin. So a point that is not
        proved even here is not forced, and needs no more cases.
        """
        assumed, forcing = np.diag(signs)[signs != 0], self.forcing(signs)
        if forcing is None or (rule := forcing.cone.rule) is None:
            softness = np.append(np.sqrt(squares(self.margins)), np.zeros(len(assumed)))
            rule = find_centre(np.vstack([self.vectors, assumed]), softness).ellipsoid.mean
        envelope = np.diag(np.where(signs, signs, np.sign(rule)))
        return Cone(
            np.vstack([self.vectors + self.margins @ envelope, assumed]), self.hint
        ), envelope
