"""Checks of the Valiant paper: lower bounds, named classes and halfspaces."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import comb, e, floor

import numpy as np

from askless.points import Bools
from askless.theory import classes, labeller, measures, sizes, valiant
from askless.theory.exact import Point, Polyhedron, halfspace, rational, unit_cube
from askless.theory.oracle import Ask, Oracle
from askless.theory.reproduce.cases import Rng, bits, solved, subsets, tightest
from askless.theory.reproduce.registry import Finding, always, at_most, check, equal


@check("Valiant Thm 3.10, 1.5(1)")
def hidden_subset(rng: Rng) -> Iterator[Finding]:
    """M examples and M queries cannot find 4M + 1 positives among 9M + 2 shattered points."""
    yield at_most(
        "bound up to M = 50", max(valiant.hidden_subset(m).bound for m in range(51)), 1 / 2
    )
    game = valiant.hidden_subset(1, Fraction(2, 5))
    yield at_most("success at M = 1", game.play(_guesser(game), 2000), game.bound)


@check("Valiant Thm 1.5(2), 4.2(2)")
def hidden_negative(rng: Rng) -> Iterator[Finding]:
    """M examples and M queries cannot avoid one negative hidden in a large 1-star."""
    yield always("bound < 1/2", (valiant.hidden_negative(m).bound < 0.5 for m in range(51)))
    game = valiant.hidden_negative(2)
    yield at_most("success at M = 2", game.play(_guesser(game), 2000), game.bound)


@check("Valiant Cor 1.4(2); Thm 4.4(1)")
def co_singletons(rng: Rng) -> Iterator[Finding]:
    """VC dimension 1 does not make schemes small."""
    for n in 2, 8:
        found = _profile(classes.co_singletons(n, full=True))
        yield equal(f"VC, s₁, scheme at n = {n}", found, (1, n, n))


@check("Valiant Cor 1.4(3); Thm 4.4(2)")
def two_slice(rng: Rng) -> Iterator[Finding]:
    """A huge 1-star does not prevent learning with a few queries."""
    yield equal("s₁ at N = 16", solved(measures.one_star_number(classes.two_slice(16))), 15)
    domain = list(product(range(16), (0, 1)))
    valid, quick = [], []
    for index, count in product(range(16), (0, 1, 3, 8, 30)):
        oracle = Oracle(target := valiant.two_slice_concept(index))
        positives = list(filter(target, domain))
        sample = [positives[i] for i in rng.integers(len(positives), size=count)]
        output = valiant.two_slice_learner(sample, oracle)
        valid.append(all(map(output, sample)) and all(map(target, filter(output, domain))))
        quick.append(oracle.calls <= bits(len({x for x, _ in sample}) + 1) + 1)
    yield always("S ⊆ output ⊆ target", valid)
    yield always("⌈log(r+1)⌉ + 1 queries", quick)


@check("Valiant Thm 4.4(3)")
def finite_sets(rng: Rng) -> Iterator[Finding]:
    """The finite subsets of ℕ shatter every finite set, though none is all-ones."""
    window = np.pad(classes.all_subsets(8), ((0, 0), (0, 1)))  # the last point is any later one
    yield equal("VC of subsets of 8", solved(measures.vc_dimension(window)), 8)
    yield equal("s₁ on 9 points", solved(measures.one_star_number(window)), 8)


@check("Valiant, after Def 14")
def conjunctions(rng: Rng) -> Iterator[Finding]:
    """For monotone conjunctions, one query at the sample's AND certifies its closure."""
    concepts, runs = classes.monotone_conjunctions(4), []
    yield equal("VC, s₁, scheme at d = 4", _profile(concepts), (4, 4, 1))
    for sample in rng.integers(16, size=(30, 2)).tolist():
        meet = sample[0] & sample[1]
        above = [point & meet == meet for point in range(16)]
        closures = (valiant.closure(concepts, dict.fromkeys(s, True)) for s in (sample, [meet]))
        runs.append(all(closure.tolist() == above for closure in closures))
    yield always("closure = up-set of the AND", runs)


@check("Valiant Prop 1.7")
def cube_halfspaces(rng: Rng) -> Iterator[Finding]:
    """On the Boolean cube, halfspaces need every corner queried."""
    for d, count in (2, 14), (3, 104):
        concepts = classes.cube_halfspaces(d)
        found = (len(concepts), *_profile(concepts))
        yield equal(f"size, VC, s₁, scheme at d = {d}", found, (count, d + 1, 2**d, 2**d))


@check("Valiant §1.2.3")
def triangle(rng: Rng) -> Iterator[Finding]:
    """In the plane, the triangle at some hull vertex is safe."""
    around, safe, quick = [], [], []
    for sample in _samples(rng, dimension=2, count=30):
        oracle = Oracle[Point](target := tightest(rng, sample))
        triangles = valiant.candidate_simplices(sample)
        around += [candidate.contains(sample).all() for candidate in triangles]
        safe.append(_sandwiched(sample, valiant.triangle_learner(sample, oracle), target))
        quick.append(oracle.calls <= 3 * len(triangles))
    yield always("triangles hold S", around)
    yield always("S ⊆ output ⊆ target", safe)
    yield always("3 queries a vertex", quick)


@check("Valiant Alg 1; Thm 1.6; Lem 4.6–4.11")
def hull_simplex(rng: Rng) -> Iterator[Finding]:
    """Every candidate is a simplex around the sample, and a few queries find a safe one."""
    octahedron = rational([*np.eye(3), *-np.eye(3)])
    flat = rational([(0, 0, 5), (1, 0, 5), (0, 1, 5), (1, 1, 5)])
    cases = [(octahedron, halfspace([2, 1, 4], -4)), (flat, halfspace([1, 0, 1], 5))]
    cases += [(s, tightest(rng, s)) for d in (1, 2, 3) for s in _samples(rng, d, count=4)]
    simplices, safe = [], []
    for sample, target in cases:
        rank = np.linalg.matrix_rank(np.array([(1, *point) for point in sample], dtype=float)) - 1
        for candidate in valiant.candidate_simplices(sample):
            simplices.append(len(candidate.vertices) == rank + 1 and all(map(candidate, sample)))
        safe.append(_sandwiched(sample, valiant.hull_simplex_learner(sample, target), target))
    yield always("r-simplices hold S", simplices)
    yield always("S ⊆ output ⊆ target", safe)
    sample, corners = _many_corners(rng)
    valiant.hull_simplex_learner(sample, oracle := Oracle[Point](tightest(rng, sample)))
    yield at_most(
        f"queries for {len(corners):,} corners", oracle.calls, _location_bound(corners) + 4
    )


@check("Valiant Def 16; Thm 4.14")
def point_location(rng: Rng) -> Iterator[Finding]:
    """Point location labels all candidate corners for few queries."""
    sample, corners = _many_corners(rng)
    oracle = Oracle[Point](target := tightest(rng, sample))
    labels = labeller.locate_points(corners, oracle)
    yield always("corners right", labels == target.contains(corners))
    yield at_most("queries", oracle.calls, _location_bound(corners))


@check("Valiant Thm A.1; Lem A.2–A.4")
def intersections(rng: Rng) -> Iterator[Finding]:
    """Some intersection of s candidate simplices is safe, and asking vertices finds it."""
    safe, few, thrifty = [], [], []
    for d, s in (2, 1), (3, 1), (2, 2), (2, 3), (3, 2):  # s = 1 attains the bound on vertices
        for sample in _samples(rng, d, count=4, size=12 - 2 * d):
            oracle = Oracle[Point](target := _touching(rng, sample, s))
            output = valiant.intersection_learner(sample, oracle, s)
            safe.append(_sandwiched(sample, output, target))
            polytopes = valiant.candidate_polytopes(sample, s)
            tried = polytopes[: polytopes.index(output) + 1]
            few += [len(polytope.vertices) <= comb(s * (d + 1), d) for polytope in tried]
            thrifty.append(oracle.transcript.keys() <= {v for p in tried for v in p.vertices})
    yield always("S ⊆ output ⊆ target", safe)
    yield always("vertex bound", few)
    yield always("only vertices asked, up to the safe candidate", thrifty)


@check("Valiant Lem A.5")
def output_dimension(rng: Rng) -> Iterator[Finding]:
    """Outputs have at most s(2d + 1) faces, so their VC dimension does not grow with the sample."""
    few = [
        len(polytope.faces) <= s * (2 * d + 1)
        for d, s, size in product((1, 2, 3), (1, 2), (1, 2, 6))  # flat samples need the most
        for polytope in valiant.candidate_polytopes(rng.normal(size=(size, d)), s)
    ]
    yield always("faces", few)
    # Hulls would shatter these 8 points in convex position. Triangles shatter at most 7.
    points = np.array([(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)])
    outputs = (p for part in subsets(8)[1:] for p in valiant.candidate_polytopes(points[part], 1))
    labellings = np.array([np.zeros(8), *(output.contains(points) for output in outputs)])
    yield at_most("VC at d = 2, s = 1", solved(measures.vc_dimension(labellings)), 7)


@check("Valiant Lem 4.12, A.6", "illustrated")
def simplex_error(rng: Rng) -> Iterator[Finding]:
    """With enough examples the output misses at most ε. Far fewer than the bound would do."""
    for s in 1, 2:
        count = sizes.simplex_size(2, 0.4, 0.1, halfspaces=s)
        target = Polyhedron(unit_cube(2).faces[:s])
        output = valiant.intersection_learner(rng.random((count, 2)), target, s)
        missed = 1 - output.contains(rng.random((2000, 2))).mean()
        yield at_most(f"error from {count:,} examples, s = {s}", missed, 0.4)


@check("Valiant Lem 4.13, A.7", "illustrated")
def candidate_counts(rng: Rng) -> Iterator[Finding]:
    """Corners and queries are polynomial in the sample size. No run comes near these bounds."""
    sample = rational(rng.normal(size=(8, 2)))
    yield at_most("corners at m = 8, d = 2", len(_corners(sample)), 3 * 8**5)
    valiant.intersection_learner(sample, oracle := Oracle[Point](_touching(rng, sample, 2)), 2)
    yield at_most("queries at s = 2", oracle.calls, (4 * e) ** 2 * 8**10)


@check("Valiant Thm A.11; Claim A.12")
def wild_closures(rng: Rng) -> Iterator[Finding]:
    """A class of VC dimension 2 has one-point closures that shatter any number of points."""
    concepts = classes.wild_closures(5)
    yield equal("VC", solved(measures.vc_dimension(concepts)), 2)
    closures = measures.query_closure(concepts, 1, yes_only=True)
    yield equal("VC(Cl_1) at n = 5", solved(measures.vc_dimension(closures)), 5)
    exact = []
    for members in subsets(5):
        own = 6 + sum(16 >> i for i in members)
        found = np.flatnonzero(valiant.closure(concepts, {own: True}))
        exact.append(found.tolist() == [*members, own])
    yield always("closure of r_A", exact)


def _profile(concepts: Bools) -> tuple[int, int, int]:
    return (
        solved(measures.vc_dimension(concepts)),
        solved(measures.one_star_number(concepts)),
        solved(measures.worst_compression_size(concepts)),
    )


def _guesser(game: valiant.Adversary) -> valiant.Learner:
    """Spends both budgets, then guesses just as many more positives as the error demands."""
    needed = game.positives - floor(game.error * game.positives)

    def learn(draw: valiant.Draw, ask: Ask[int]) -> Bools:
        known = dict.fromkeys(draw(game.budget).tolist(), True)
        unseen = [point for point in range(game.points) if point not in known]
        known |= {point: ask(point) for point in unseen[: game.budget]}
        chosen = [point for point in known if known[point]] + unseen[game.budget :]
        return np.isin(np.arange(game.points), chosen[:needed])

    return learn


def _samples(rng: Rng, dimension: int, count: int, size: int = 10) -> Iterator[list[Point]]:
    """Half on a small grid, where corners fall exactly on a boundary, and half generic."""
    for _ in range(count // 2):
        yield rational(rng.integers(4, size=(size, dimension)))
        yield rational(rng.normal(size=(size, dimension)))


def _touching(rng: Rng, sample: list[Point], halfspaces: int) -> Polyhedron:
    return Polyhedron(tuple(tightest(rng, sample).faces[0] for _ in range(halfspaces)))


def _corners(sample: list[Point]) -> list[Point]:
    return list({v: 0 for simplex in valiant.candidate_simplices(sample) for v in simplex.vertices})


def _many_corners(rng: Rng) -> tuple[list[Point], list[Point]]:
    """A sample in 3-D, and its candidates' corners, which far outnumber `_location_bound`."""
    sample = rational(rng.normal(size=(60, 3)))
    return sample, _corners(sample)


def _location_bound(corners: list[Point]) -> int:
    """Theorem 4.14's d·log²(d + 1)·log |V| at d = 3, with 1 for its hidden constant."""
    return 12 * bits(len(corners))


def _sandwiched(sample: list[Point], output: Polyhedron, target: Polyhedron) -> bool:
    return bool(output.contains(sample).all() and target.contains(output.vertices).all())
