"""What answers force when the yes-set is convex, and perhaps monotone too."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from askless.assumptions.convex.choose import audit
from askless.assumptions.convex.choose.boundary import Boundary
from askless.assumptions.convex.choose.labelling import LabelChooser
from askless.assumptions.convex.choose.region import RegionChooser
from askless.assumptions.convex.export.polytope import inscribe
from askless.assumptions.convex.prove import forcing
from askless.assumptions.convex.prove.face import Face, Ground
from askless.assumptions.monotone.closure import MonotoneClosure
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import NO, UNKNOWN, YES, Chooser, Closure, Proof, Shape, Verdicts
from askless.errors import InputError
from askless.points import Bools, Floats, Indices, blocks
from askless.space import Space

_ROOMY_COLUMNS, _MOST_COLUMNS = 12, 200
_BLOCK_CELLS = 1 << 20
_FEW_YESES = 256  # dropping the inner ones of so few saves less than it costs
_MOST_BOX_SIDES = 10  # a box with more sides of positive length has too many corners to try


class Convex(Shape):
    """Every point between two yeses is a yes: any intersection of halfspaces, or a smooth body."""

    name = "convex"

    def outlook(self, space: Space) -> str | None:
        if (columns := len(space.flat.free)) <= _ROOMY_COLUMNS:
            return None
        return (
            f"A convex region in {columns} columns may cover little. From 1,000 examples and 500 "
            "calls, a power grid's region covers about 85% of the good points to come in 12 "
            "columns; with more columns or a curved boundary expect less, and almost none at 30. "
            "Fewer columns help, and so does Convex() & Monotone(...)."
        )

    def closure(self, space: Space, directions: Floats | None = None) -> ConvexClosure:
        if (columns := len(space.flat.free)) > _MOST_COLUMNS:
            raise InputError(
                f"convex takes at most {_MOST_COLUMNS} columns, not {columns}: in so many it "
                "forces next to nothing. Drop columns, or assume halfspace or Monotone(...)"
            )
        return ConvexClosure(space, np.zeros(space.width) if directions is None else directions)


class ConvexClosure(Closure):
    """Yes in the hull of the yeses and the good directions; no where a yes would swallow a no."""

    def __init__(self, space: Space, directions: Floats) -> None:
        super().__init__(space)
        self.ground = Ground(space, directions)
        # Dominance needs no margin, so it forces some points that the hull cannot.
        self._dominance = MonotoneClosure(space, directions) if directions.any() else None
        self._yeses: Indices = np.empty(0, dtype=np.intp)  # usable, less some inner ones
        self._noes: Indices = np.empty(0, dtype=np.intp)  # usable
        self._whole: Face | None = None
        self._pruned_to = _FEW_YESES
        self._fences = np.empty((0, space.width + 1))
        self._fenced_at = 0
        self._conflict: Proof | None = None
        self._boundary: tuple[int, Boundary] | None = None

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        usable = self.ground.usable(points)
        positions, said_yes = usable + len(self.points), answers[usable]
        self._yeses = np.append(self._yeses, positions[said_yes])
        self._noes = np.append(self._noes, positions[~said_yes])
        if said_yes.any():
            self._whole = None
        super().record(points, answers, headroom)
        if self._dominance is not None:
            self._dominance.record(points, answers)

    def whole(self, queries: int = 0) -> Face:
        """The face that holds every yes. Before many `queries`, it drops the inner ones."""
        if self._whole is None:
            self._whole = Face(self.ground, self.points, self._yeses)
        count = len(self._yeses)
        if count > 4 * self._pruned_to or (count > self._pruned_to and queries > 8 * count):
            self._whole = self._whole.without_inner()
            self._yeses = self._whole.positions
            self._pruned_to = max(_FEW_YESES, len(self._yeses))
        return self._whole

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)
        for span, block in blocks(points, _BLOCK_CELLS):
            found = verdicts[span]
            if self._dominance is not None:
                found[:] = self._dominance.infer(block, only)
            rest = self.ground.usable(block)
            for verdict in (YES, NO) if only is None else (only,):
                rest = rest[found[rest] == UNKNOWN]
                found[rest[self._forces(block.take(rest, axis=0), verdict, False)]] = verdict
        return verdicts

    def _forces(self, points: Floats, verdict: int, verifying: bool) -> Bools:
        whole = self.whole(len(points))
        if verdict == YES:
            return forcing.inside(whole, points, verifying)
        return forcing.shadowing(whole, self.points[self._noes], points, verifying) >= 0

    def _verify(self, points: Floats, verdicts: Verdicts) -> Bools:
        confirmed = np.zeros(len(points), dtype=bool)
        for span, block in blocks(points, _BLOCK_CELLS):
            found, claims = confirmed[span], verdicts[span]
            if self._dominance is not None:
                found[:] = self._dominance.verify(block, claims)
            usable = self.ground.usable(block)
            for verdict in (YES, NO):
                rest = usable[(claims[usable] == verdict) & ~found[usable]]
                found[rest] = self._forces(block.take(rest, axis=0), verdict, True)
                # A face is hidden once a later yes lands a hair beyond it. Look on the others.
                rest = rest[~found[rest]]
                for at in rest[self._may_be_hidden(block[rest], verdict)]:
                    found[at] = self._locate_proof(block[at], verdict) is not None
        return confirmed

    def _may_be_hidden(self, points: Floats, verdict: int) -> Bools:
        answered = self.points[self.answers == (verdict == YES)]
        hidden = np.zeros(len(points), dtype=bool)
        for column in self.whole().varying if len(points) else ():
            hidden |= np.isin(points[:, column], answered[:, column])
        hidden[hidden] = ~self._forces(points[hidden], -verdict, True)
        return hidden

    def _faces(self, point: Floats, verdict: int) -> Iterator[Face]:
        """Where a proof may be: first where `infer` looks, then on faces that are now hidden."""
        only = np.arange(1)
        if verdict == YES:
            yield from (face for face, _ in self.whole().split(point[None], only))
        else:
            pairs = self.whole().split_pairs(self.points, point[None], self._noes, only)
            yield from (face for face, _, _ in pairs)
        usable = self.ground.usable(self.points)
        yield from Face(self.ground, self.points, usable[self.answers[usable]]).all_through(point)

    def _locate_proof(self, point: Floats, verdict: int) -> tuple[Face, int] | None:
        """A face on which the verdict holds, and for a no, the answer that the point shadows."""
        for face in self._faces(point, verdict):
            if verdict == YES:
                if forcing.inside_face(face, point[None], True)[0]:
                    return face, -1
                continue
            noes = self._noes[(self.points[self._noes] == point)[:, face.pins].all(axis=1)]
            if len(noes):
                witness = forcing.shadowing_on_face(face, self.points[noes], point[None], True)[0]
                if witness >= 0:
                    return face, noes[witness]
        return None

    def _explain(self, point: Floats, verdict: int) -> Proof:
        if self._dominance is not None and self._dominance.infer(point[None])[0] == verdict:
            return Proof(self._dominance.explain(point, verdict).positions, np.ones(1))
        if (located := self._locate_proof(point, verdict)) is None:
            raise ValueError(f"the answers do not force this verdict at {point}")
        face, no = located
        if verdict == YES:
            return _few(face.positions, forcing.weigh(face, face.yeses, point))
        # no = share * point + the rest, so point = (no - the rest) / share.
        mixture = forcing.weigh(face, np.vstack([point, face.yeses]), self.points[no])
        return _few(np.append(no, face.positions), np.append(1.0, mixture[1:]) / mixture[0])

    def conflict(self) -> Proof | None:
        if self._conflict is None and self._dominance is not None:
            self._conflict = self._dominance.conflict()
        if self._conflict is None and len(suspects := self._unfenced()):
            swallowed = suspects[self._forces(self.points[suspects], YES, False)]
            if len(swallowed):
                proof = self._explain(self.points[swallowed[0]], YES)
                self._conflict = Proof(np.append(swallowed[0], proof.positions))
        return self._conflict

    def _unfenced(self) -> Indices:
        """The noes that may be in the hull. Each other one keeps a plane that no yes is beyond."""
        fresh = self.points[self._fenced_at :][self.answers[self._fenced_at :]]
        self._fenced_at = len(self.points)
        broken = np.ones(len(self._noes), dtype=bool)
        broken[: len(self._fences)] = (self._fences[:, :-1] @ fresh.T >= self._fences[:, -1:]).any(
            1
        )
        self._fences = np.resize(self._fences, (len(self._noes), self.space.width + 1))
        if not broken.any():
            return self._noes[broken]
        self._fences[broken] = forcing.fences(self.whole(), self.points[self._noes[broken]])
        return self._noes[broken & ~self._fences.any(axis=1)]

    def boundary(self) -> Boundary:
        """A model that depends on the answers alone: fitted in bulk to a round number of them."""
        spare_bits = max(0, len(self.points).bit_length() - 5)
        bulk = len(self.points) >> spare_bits << spare_bits
        if self._boundary is None or self._boundary[0] != bulk:
            self._boundary = bulk, Boundary(self.ground, self.points[:bulk], self.answers[:bulk])
        self._boundary[1].follow(self.points, self.answers)
        return self._boundary[1]

    def lean(self, points: Floats) -> Floats:
        return self.boundary().lean(points)

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        return LabelChooser(pool, self.ground, rng)

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        return RegionChooser(self, self.ground, targets, rng)

    def probes(self, rng: np.random.Generator) -> Floats:
        return audit.probes(self.boundary(), rng)

    def supports(self) -> Indices:
        ranked = audit.supports(self.boundary())
        vertices = self.whole().without_inner().positions
        return np.append(ranked[np.isin(ranked, vertices)], np.setdiff1d(vertices, ranked))

    def forces_box(self, lower: Floats, upper: Floats) -> bool:
        """Tries the corners. Sides in n groups need boxes n times as long in each group alone."""
        directions = self.ground.directions
        sides = np.flatnonzero((lower < upper) & (directions == 0))
        middle = np.where(directions < 0, upper, lower)
        middle[sides] = (lower + upper)[sides] / 2
        groups = np.array_split(sides, max(1, -(-len(sides) // _MOST_BOX_SIDES)))
        stretch = (len(groups) - 1) * (upper - lower) / 2
        for group in groups:
            far = np.arange(1 << len(group))[:, None] >> np.arange(len(group)) & 1
            corners = np.tile(middle, (len(far), 1))
            corners[:, group] = np.where(far, (upper + stretch)[group], (lower - stretch)[group])
            if not (self.space.inside(corners) & (self.infer(corners, YES) == YES)).all():
                return False
        return True

    def inequalities(self, max_rows: int, targets: Floats) -> tuple[Floats, Floats]:
        return inscribe(self.whole().without_inner(), max_rows, targets)


def _few(positions: Indices, weights: Floats) -> Proof:
    return Proof(positions[weights > 0], weights[weights > 0])
