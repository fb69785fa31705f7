"""Checks of the Valiant paper: the model, compression schemes and the characterization."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil, log

import numpy as np

from askless.points import Bools, Floats
from askless.theory import classes, measures, sizes, valiant
from askless.theory.finite import Columns, version_space
from askless.theory.oracle import Ask, Oracle
from askless.theory.reproduce.cases import Rng, random_classes, random_samples, solved
from askless.theory.reproduce.registry import Finding, always, at_least, at_most, check, equal

ERROR, RISK = 0.1, 0.1


@check("Valiant Def 1, 3–6")
def valiant_model(rng: Rng) -> Iterator[Finding]:
    """Examples are positive, and a learner is safe and accurate but for its risk."""
    concepts, weights = classes.intervals(40), rng.random(40)
    draws = ((target, valiant.examples(target, rng, weights)(50)) for target in concepts[::20])
    yield always("examples positive", (target[drawn].all() for target, drawn in draws))
    # The hardest case for thresholds: the first point has just over ε of the mass.
    line, weights = classes.thresholds(2), np.array([0.101, 0.899])
    learner = valiant.closure_learner(line, sizes.net_size(1, ERROR, 0.01))
    yield at_least("success", _success(rng, line[:1], learner, weights=weights, runs=400), 0.99)


@check("Valiant Def 7, 8; Rem 2.1")
def version_spaces(rng: Rng) -> Iterator[Finding]:
    """The target survives its transcript, and drawing all examples first changes nothing."""

    def interleaved(draw: valiant.Draw, ask: Ask[int]) -> Bools:
        points = [x + 1 if ask((x + 1) % 6) else x for _ in range(3) for x in draw(1).tolist()]
        return np.isin(np.arange(6), points)

    survived, same = [], []
    for seed, concepts in enumerate(random_classes(rng)):
        target, runs = concepts[-1], []
        for learner in interleaved, valiant.examples_first(interleaved, 3):
            draw, oracle = (
                valiant.examples(target, np.random.default_rng(seed)),
                Oracle[int](target),
            )
            runs.append((learner(draw, oracle).tolist(), oracle.transcript))
        survived.append(target.tolist() in version_space(concepts, oracle.transcript).tolist())
        same.append(runs[0] == runs[1])
    yield always("target survives", survived)
    yield always("same run", same)


@check("Valiant Def 2, 15")
def compression(rng: Rng) -> Iterator[Finding]:
    """An optimal scheme certifies its sample for every target, and its size is not monotone."""
    cases = ((c, valiant.optimal_scheme(c), sample) for c, sample in random_samples(rng))
    yield always("certified", (_worst_queries(*case) < np.inf for case in cases))
    four = classes.co_singletons(4)
    found = [_worst_queries(four, valiant.optimal_scheme(four), range(n)) for n in range(4)]
    yield equal("sizes on four co-singletons", found, [0, 1, 2, 1])


@check("Valiant Rem 3.3")
def adaptivity(rng: Rng) -> Iterator[Finding]:
    """Adaptive schemes can be smaller than non-adaptive ones."""
    concepts, sample = classes.two_slice(8), [0, 2, 4, 6]
    yield equal("adaptive", _worst_queries(concepts, valiant.optimal_scheme(concepts), sample), 3)
    yield equal("non-adaptive", len(valiant.least_nonadaptive(concepts, sample)), 4)


@check("Valiant Def 9–11; Thm 2.2")
def closure_dimension(rng: Rng) -> Iterator[Finding]:
    """The intersection closure's VC dimension is the centred star number."""
    cases = [np.zeros((1, 3), dtype=bool), *random_classes(rng)]
    vc, one_star, star = (
        np.array([solved(measure(concepts)) for concepts in cases])
        for measure in (measures.vc_dimension, measures.one_star_number, measures.star_number)
    )
    closed = [solved(measures.vc_dimension(measures.intersection_closure(c))) for c in cases]
    yield always("VC(closure) = s₁", one_star == closed)
    yield always("VC ≤ s₁ ≤ s", (vc <= one_star) & (one_star <= star))


@check("Valiant Thm 2.3, 1.5(3), 4.2(3)")
def closure_learner(rng: Rng) -> Iterator[Finding]:
    """The closure learner needs no query."""
    runs = [
        _sandwiched(rng, target, valiant.closure_learner(concepts, 3), 3, queries=0)
        for concepts in random_classes(rng)
        for target in concepts[concepts.any(axis=1)]
    ]
    yield always("S ⊆ output ⊆ target", runs)


@check("Valiant Prop 1.3")
def nonadaptive_scheme(rng: Rng) -> Iterator[Finding]:
    """A minimal subsample with the same closure is a 1-star that certifies the sample."""
    stars, small = [], []
    for concepts, sample in random_samples(rng):
        star = valiant.minimal_star(concepts, sample)
        seen = concepts[:, star].tolist()
        stars.append(all(row in seen for row in (1 - np.eye(len(star) + 1, len(star))).tolist()))
        queries = _worst_queries(concepts, valiant.nonadaptive_scheme(concepts), sample)
        small.append(queries <= solved(measures.one_star_number(concepts)))
    yield always("1-star", stars)
    yield always("certified within s₁", small)


@check("Valiant Lem B.1")
def majority_vote(rng: Rng) -> Iterator[Finding]:
    """A vote among runs that often fail, either way, is safe with error at most 1/3."""
    yield equal("runs for risk 0.1, 0.01", [sizes.vote_size(0.1), sizes.vote_size(0.01)], [70, 265])
    targets, weak = classes.thresholds(_LINE)[100:300], partial(_unreliable_learner, rng)
    yield at_least("success", _success(rng, targets, valiant.majority_vote(weak, RISK), 1 / 3), 0.9)


@check("Valiant Thm 3.4")
def boosting(rng: Rng) -> Iterator[Finding]:
    """Each scale of boosting cuts the missed mass to a third, with no false positive."""
    target, weak = np.arange(_LINE) >= 100, partial(_unreliable_learner, rng)
    oracles = valiant.examples(target, rng), Oracle[int](target)
    stages = list(valiant.boosting_stages(weak, _WEAK_EXAMPLES, _LINE, 0.005, RISK, *oracles))
    valid = (valiant.succeeds(output, target, 3.0**-scale) for scale, output in enumerate(stages))
    yield always("safe within 3^-s", valid)
    yield at_most("final error", valiant.missed_mass(stages[-1], target), 0.005)


@check("Valiant Def 12; Thm 3.5")
def uniform_success(rng: Rng) -> Iterator[Finding]:
    """At risk δ/|C|, the output is valid for every consistent concept at once."""
    concepts = classes.co_singletons(10, full=True)

    def gambler(error: float, risk: float) -> valiant.Learner:
        """Sometimes takes one random point on trust: a given target suffers at half the risk."""

        def learn(draw: valiant.Draw, ask: Ask[int]) -> Bools:
            trusted = rng.integers(10) if rng.random() < 5 * risk else None
            return np.array([point == trusted or ask(point) for point in range(10)])

        return learn

    learner, valid = valiant.uniform_learner(concepts, gambler, ERROR, RISK), []
    for _ in range(500):
        output = learner(valiant.examples(concepts[-1], rng), oracle := Oracle[int](concepts[-1]))
        consistent = version_space(concepts, oracle.transcript)
        valid.append(all(valiant.succeeds(output, concept, ERROR) for concept in consistent))
    yield at_least("uniform success", sum(valid) / 500, 1 - RISK)


@check("Valiant Def 13; Thm 3.7")
def weak_scheme(rng: Rng) -> Iterator[Finding]:
    """One fixed run of a learner certifies a third of the sample for every target."""
    concepts = classes.intervals(24)
    weak = valiant.weak_scheme(concepts, valiant.closure_learner(concepts, 2))
    shares = [
        valiant.certify(concepts, weak, range(4, stop), Oracle(target))[4:stop].mean()
        for stop in range(5, 22)
        for target in valiant.targets_of(concepts, range(4, stop))
    ]
    yield at_least("least share", min(shares), 1 / 3)
    constants = np.array([[False] * 3, [True] * 3])
    weak = valiant.weak_scheme(constants, lambda draw, ask: constants[1])
    yield equal("queries if no example is drawn", _worst_queries(constants, weak, range(3)), 1)


@check("Valiant Thm 3.6")
def full_scheme(rng: Rng) -> Iterator[Finding]:
    """Repeating a weak scheme of size q certifies S within q(1 + ⌈log_1.5 |S|⌉) queries."""
    line = classes.thresholds(200)

    def one_third(sample: Columns, ask: Ask[int]) -> None:
        """The weakest that a weak scheme may be, so it takes the most rounds."""
        ask(sample[-ceil(len(sample) / 3)])

    queries = _worst_queries(line, valiant.full_scheme(line, one_third), range(200))
    yield at_most("queries for 200 points, q = 1", queries, _rounds(200))


@check("Valiant Cor 1.2(2)")
def scheme_size(rng: Rng) -> Iterator[Finding]:
    """A learner of m examples on 2^d points compiles to at most m(1 + ⌈log_1.5 2^d⌉) queries."""
    for m, concepts in (1, classes.thresholds(64)), (2, classes.intervals(64)):
        queries = _worst_queries(concepts, _compiled(concepts, m), range(2, 62))
        yield at_most(f"queries for 60 points, d = 6, m = {m}", queries, m * _rounds(64))


@check("Valiant Def 14; Lem 3.8; Rem 3.1")
def query_closures(rng: Rng) -> Iterator[Finding]:
    """There are no more k-query closures than transcripts."""
    # Here each single answer has its own closure, and three answers would break the bound for two.
    concepts = classes.co_singletons(32, full=True)
    for k in range(3):
        count = len(measures.query_closure(concepts, k))
        bound = min(sizes.transcript_count(32, k), 2 ** (6 * (k + 1)))
        yield at_most(f"|Cl_{k}| on 32 points", count, bound)


@check("Valiant Thm 3.9")
def scheme_to_learner(rng: Rng) -> Iterator[Finding]:
    """The closure of a scheme's transcript is a learner's output."""
    concepts = classes.two_slice(8)
    scheme, closures = (
        valiant.optimal_scheme(concepts),
        measures.query_closure(concepts, 3).tolist(),
    )
    few = valiant.scheme_learner(concepts, scheme, 4)
    targets = concepts.repeat(5, axis=0)
    yield always("S ⊆ output ⊆ target", (_sandwiched(rng, t, few, 4, queries=3) for t in targets))
    outputs = (few(valiant.examples(target, rng), Oracle(target)) for target in targets)
    yield always("output in Cl_3", (output.tolist() in closures for output in outputs))
    yield _learns_rare_points(rng, valiant.nonadaptive_scheme)


@check("Valiant Thm 1.1; Cor 1.2, 4.1(1)")
def characterization(rng: Rng) -> Iterator[Finding]:
    """A learner gives a scheme that gives a learner, and small schemes bound the VC dimension."""
    yield _learns_rare_points(rng, partial(_compiled, examples=2))
    concepts = classes.monotone_conjunctions(4)  # one query, and yet a VC dimension of 4
    vc, size = measures.vc_dimension(concepts), measures.worst_compression_size(concepts)
    yield at_most("2^VC of conjunctions", 2 ** solved(vc), sizes.transcript_count(16, solved(size)))


@check("Valiant Thm A.8; Lem A.9, A.10")
def union(rng: Rng) -> Iterator[Finding]:
    """Two classes' schemes learn their union, within the sum of their sizes."""
    runs = []
    for first, second in zip(random_classes(rng), random_classes(rng), strict=True):
        learner = valiant.union_learner(
            [(c, valiant.optimal_scheme(c)) for c in (first, second)], 3
        )
        queries = sum(solved(measures.worst_compression_size(c)) for c in (first, second))
        runs += [_sandwiched(rng, t, learner, 3, queries) for t in [*first, *second] if t.any()]
    yield always("S ⊆ output ⊆ target", runs)


_LINE, _WEAK_EXAMPLES = 1000, 80


def _unreliable_learner(rng: Rng, draw: valiant.Draw, ask: Ask[int]) -> Bools:
    """For thresholds. It says all or nothing in 1 run of 4, and else misses about 1/40."""
    start = rng.choice([0, _LINE]) if rng.random() < 1 / 4 else np.sort(draw(_WEAK_EXAMPLES))[1]
    return np.arange(_LINE) >= start


def _compiled(concepts: Bools, examples: int) -> valiant.Scheme:
    """The full scheme that comes from a closure learner of this many examples."""
    weak = valiant.weak_scheme(concepts, valiant.closure_learner(concepts, examples))
    return valiant.full_scheme(concepts, weak)


def _rounds(size: int) -> int:
    return 1 + ceil(log(size, 1.5))


def _learns_rare_points(rng: Rng, scheme_for: Callable[[Bools], valiant.Scheme]) -> Finding:
    """Only an example reveals a point, and missing two of five rare ones costs just over ε."""
    concepts, weights = classes.all_subsets(6), np.array([0.051] * 5 + [0.745])
    count = sizes.scheme_size(6, lambda points: points, ERROR, RISK)
    learner = valiant.scheme_learner(concepts, scheme_for(concepts), count)
    return at_least("success", _success(rng, concepts[-1:], learner, weights=weights), 1 - RISK)


def _worst_queries(concepts: Bools, scheme: valiant.Scheme, sample: Columns) -> float:
    """Over all targets that contain the sample. Infinite if one leaves it uncertified."""
    worst = 0
    for target in valiant.targets_of(concepts, sample):
        if not valiant.certify(concepts, scheme, sample, oracle := Oracle[int](target))[
            sample
        ].all():
            return np.inf
        worst = max(worst, oracle.calls)
    return worst


def _sandwiched(
    rng: Rng, target: Bools, learner: valiant.Learner, count: int, queries: int
) -> bool:
    sample = valiant.examples(target, rng)(count)
    output = learner(lambda _: sample, Oracle[int](target, budget=queries))
    return bool(output[sample].all() and (output <= target).all())


def _success(
    rng: Rng,
    targets: Bools,
    learner: valiant.Learner,
    error: float = ERROR,
    weights: Floats | None = None,
    runs: int = 50,
) -> float:
    """Over random targets, each with a random distribution unless `weights` gives one."""
    wins = 0
    for target in rng.choice(targets, runs):
        mass = rng.exponential(size=len(target)) if weights is None else weights
        output = learner(valiant.examples(target, rng, mass), Oracle(target))
        wins += valiant.succeeds(output, target, error, mass)
    return wins / runs
