"""Checks of the Valiant paper: the model, compression schemes and the characterization."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import ceil, log

import numpy as np

from askless.points import Bools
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
    learner = valiant.closure_learner(concepts, sizes.net_size(2, ERROR, RISK))
    yield at_least("success", _success(rng, concepts, learner), 1 - RISK)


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
    concepts = classes.intervals(48)
    queries = _worst_queries(concepts, _compiled(concepts), range(4, 44))
    yield at_most("queries for 40 points", queries, _compiled_rate(40))


@check("Valiant Def 14; Lem 3.8; Rem 3.1")
def query_closures(rng: Rng) -> Iterator[Finding]:
    """There are no more k-query closures than transcripts."""
    concepts = classes.cube_halfspaces(3)
    for k in range(3):
        count = len(measures.query_closure(concepts, k))
        yield at_most(f"|Cl_{k}|", count, min(sizes.transcript_count(8, k), 2 ** (4 * (k + 1))))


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
    full = valiant.scheme_learner(concepts, scheme, sizes.scheme_size(16, lambda _: 3, ERROR, RISK))
    yield at_least("success", _success(rng, concepts, full), 1 - RISK)


@check("Valiant Thm 1.1; Cor 1.2, 4.1(1)")
def characterization(rng: Rng) -> Iterator[Finding]:
    """A learner gives a scheme that gives a learner, and small schemes bound the VC dimension."""
    concepts = classes.intervals(16)
    count = sizes.scheme_size(16, _compiled_rate, ERROR, RISK)
    learner = valiant.scheme_learner(concepts, _compiled(concepts), count)
    yield at_least("success", _success(rng, concepts, learner), 1 - RISK)
    pairs = (
        (solved(measures.vc_dimension(c)), solved(measures.worst_compression_size(c)))
        for c in random_classes(rng)
    )
    yield always("2^VC ≤ Σ(2|X|)^t", (2**vc <= sizes.transcript_count(6, q) for vc, q in pairs))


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


def _compiled(concepts: Bools) -> valiant.Scheme:
    """The full scheme that comes from a closure learner of two examples."""
    weak = valiant.weak_scheme(concepts, valiant.closure_learner(concepts, 2))
    return valiant.full_scheme(concepts, weak)


def _compiled_rate(size: int) -> int:
    return 2 * (1 + ceil(log(size, 1.5)))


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


def _success(rng: Rng, targets: Bools, learner: valiant.Learner, error: float = ERROR) -> float:
    """Over 50 random targets and distributions."""
    wins = 0
    for target in rng.choice(targets, 50):
        weights = rng.exponential(size=len(target))
        output = learner(valiant.examples(target, rng, weights), Oracle(target))
        wins += valiant.succeeds(output, target, error, weights)
    return wins / 50
