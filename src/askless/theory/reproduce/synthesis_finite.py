"""Checks of the synthesis paper: teaching, halving and the named classes."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import log2

import numpy as np

from askless.points import Bools
from askless.theory import bumps, classes, measures, synthesis
from askless.theory.exact import Point, rational
from askless.theory.finite import Columns, follow, version_space
from askless.theory.oracle import Ask, Oracle
from askless.theory.reproduce.cases import Rng, bits, random_classes, random_pools, solved, subsets
from askless.theory.reproduce.registry import Finding, always, at_least, at_most, check, equal


@check("Synthesis Def 1")
def sample_complexity(rng: Rng) -> Iterator[Finding]:
    """Under one distribution, made-up queries beat pool queries, which beat random labels."""
    # Three points of no mass spell the number of each singleton.
    coded, weights = np.hstack([classes.singletons(8), classes.all_subsets(3)]), [1] * 8 + [0] * 3
    found = [
        solved(measures.sample_complexity(coded, 0.25, 0.25, model=model, weights=weights))
        for model in synthesis.MODELS
    ]
    # A learner wins if it meets the singleton, or guesses it among the points that it has not met.
    passive = next(n for n in range(99) if (7 / 8) ** n - 1 / 8 <= 0.25)
    yield equal("passive, pool, synthesis on 8 singletons", found, [passive, 5, 3])


@check("Synthesis Def 2–4; Prop 1, 2")
def teaching_dimension(rng: Rng) -> Iterator[Finding]:
    """Teaching sets found from the definition give TD = XTD = min(s, m)."""
    agree = []
    for concepts in [classes.singletons(4), *random_classes(rng, count=7, points=4)]:
        star = solved(measures.star_number(concepts))
        for labellings, measure in (
            (concepts, measures.teaching_dimension),
            (classes.all_subsets(4), measures.extended_teaching_dimension),
        ):
            cases = product(subsets(4), labellings)
            taught = {(len(s), len(synthesis.teaching_set(concepts, s, h))) for s, h in cases}
            for m in range(6):
                worst = max(size for points, size in taught if points <= m)
                agree.append(worst == min(star, m) == solved(measure(concepts, m)))
    yield always("equal for m = 0 to 5", agree)


@check("Synthesis §5")
def membership_halving(rng: Rng) -> Iterator[Finding]:
    """A teaching set of the majority vote halves the labellings or finishes."""
    halved, right = [], []
    for concepts, pool in random_pools(rng):
        most = solved(measures.extended_teaching_dimension(concepts, len(pool)))
        for target in concepts:
            rounds = synthesis.membership_halving_rounds(concepts, pool, oracle := Oracle(target))
            steps = pairwise((len(alive), oracle.calls) for alive in rounds)
            halved += [2 * new <= old and now - then <= most for (old, then), (new, now) in steps]
            right.append(
                (synthesis.membership_halving(concepts, pool, oracle) == target[pool]).all()
            )
    yield always("rounds halve within XTD", halved)
    yield always("labels right", right)


@check("Synthesis Def 5; Prop 3")
def synthesized_teaching(rng: Rng) -> Iterator[Finding]:
    """Two points teach a halfline, but teaching an interval takes the whole pool."""
    halflines = np.vstack([classes.thresholds(7), ~classes.thresholds(7)])
    yield equal("STD of halflines", solved(measures.synthesized_teaching_dimension(halflines)), 2)
    intervals = classes.intervals(9), [1, 3, 5, 7]
    yield equal(
        "of intervals, m = 4", solved(measures.synthesized_teaching_dimension(*intervals)), 4
    )


@check("Synthesis Thm 1")
def bump_class(rng: Rng) -> Iterator[Finding]:
    """Two markers teach the bump class, and two auxiliary queries simulate any query."""
    yield equal("B₄", (bumps.block(4)[0], bumps.block(4)[-1]), (33, 96))
    peaks = [bumps.peak(4, i) for i in (1, 2, 3, 4)]
    yield equal("f₅₄ on its peaks", [int(bumps.Bump(54)(peak)) for peak in peaks], [0, 1, 0, 0])
    pairs = product([*range(1, 9), *bumps.block(40)[:4]], repeat=2)
    yield always(
        "f_n(z_t) = [n > t]", (bumps.Bump(n)(bumps.marker(t)) == (n > t) for n, t in pairs)
    )
    concepts = [bumps.Bump(n) for n in range(1, 130)]
    pool = [*peaks, bumps.peak(3, 1), *rational(rng.uniform(0.1, 0.24, (4, 2)))]
    labellings: list[Ask[Point]] = [Oracle[Point](lambda _: rng.random() < 0.5) for _ in range(15)]
    labellings += concepts[::9]
    rows, taught = [tuple(map(f, pool)) for f in concepts], []
    for h in labellings:
        lesson = bumps.teaching_set(pool, h)
        left = {rows[f.n - 1] for f in concepts if all(f(z) == h(z) for z in lesson)}
        taught.append(len(lesson) <= 2 and len(left) <= 1)
    yield always("taught by 2", taught)
    nearby = np.array(peaks * 10, dtype=float) + rng.uniform(-1, 1, (40, 2)) * [0.003, 0.4]
    cases = product(concepts[::7], [*pool, *rational(nearby)])
    simulated = (bumps.simulate(x, f.n.__gt__, bumps.bump_of(f.n).__eq__) == f(x) for f, x in cases)
    yield always("simulated", simulated)


@check("Synthesis Lem 3")
def bump_lower_bound(rng: Rng) -> Iterator[Finding]:
    """Even the best strategy with k/4 auxiliary queries names the bump less than half the time."""
    yield at_most("best at k = 8, t = 2", bumps.best_success(8, 2), bumps.success_bound(8, 2))
    yield always("bound < 1/2", (bumps.success_bound(k, k // 4) < 0.5 for k in range(8, 100)))


@check("Synthesis Def 6")
def identification(rng: Rng) -> Iterator[Finding]:
    """AIC lies between max(STD, ⌈log |C_S|⌉) and min(|S|, |C_S| − 1), and its tree attains it."""
    between, attained = [], []
    for concepts, pool in random_pools(rng):
        count = measures.count_labellings(concepts, pool)
        std = solved(measures.synthesized_teaching_dimension(concepts, pool))
        aic = measures.identification_complexity(concepts, pool)
        between.append(max(std, bits(count)) <= solved(aic) <= min(len(pool), count - 1))
        for target in concepts:
            leaf = follow(aic.witness, Oracle(target, budget=aic.value))
            attained.append((concepts[list(leaf.candidates)] == target)[:, pool].all())
    yield always("within bounds", between)
    yield always("identified", attained)


@check("Synthesis Def 7")
def halving_learner(rng: Rng) -> Iterator[Finding]:
    """The halving learner shows that AIC ≤ SHD·⌈log |C_S|⌉."""
    right = []
    for concepts, pool in [(classes.thresholds(15), range(15)), *random_pools(rng)]:
        rounds = bits(measures.count_labellings(concepts, pool))
        budget = solved(measures.halving_dimension(concepts, pool)) * rounds
        for target in concepts:
            labels = synthesis.halving_learner(concepts, pool, Oracle(target, budget))
            right.append((labels == target[pool]).all())
    yield always("right within the bound", right)


@check("Synthesis Rem 4")
def parities(rng: Rng) -> Iterator[Finding]:
    """One query halves the labellings of parities, although it fixes almost no labels."""
    concepts, pool = classes.parities(4), range(16)
    yield equal("AIC at n = 4", solved(measures.identification_complexity(concepts, pool)), 4)
    yield equal("queries to halve", solved(measures.halving_size(concepts, pool)), 1)
    fixed = []
    for t in range(4):
        spaces = (
            version_space(concepts, dict.fromkeys(u, False)) for u in combinations(range(20), t)
        )
        fixed.append(max(int((alive == alive[0])[:, pool].all(axis=0).sum()) for alive in spaces))
    yield equal("labels fixed by 0 to 3 queries", fixed, [1, 2, 4, 8])


@check("Synthesis §5.2")
def forest(rng: Rng) -> Iterator[Finding]:
    """A forest is identified in 2n − 1 queries, yet its first halving takes ⌈n/2⌉."""
    for n in 2, 3, 4:
        case = classes.forest(n), classes.forest_leaves(n)
        aic, halving = measures.identification_complexity(*case), measures.halving_size(*case)
        found = measures.count_labellings(*case), solved(aic), solved(halving)
        yield equal(f"size, AIC, halving at n = {n}", found, (n * 2**n, 2 * n - 1, (n + 1) // 2))


@check("Synthesis Conj 1")
def conjecture(rng: Rng) -> Iterator[Finding]:
    """Logarithmic AIC implies constant SHD."""
    reason = "it is about growth without end, and on a finite class both measures are bounded"
    yield Finding("open", f"not testable: {reason}", None)


@check("Synthesis Thm 2")
def halving_from_tree(rng: Rng) -> Iterator[Finding]:
    """The at most 2^r − 1 queries in an optimal tree's top r levels halve the labellings."""
    small, halved = [], []
    for concepts, pool in [(classes.thresholds(15), range(15)), *random_pools(rng)]:
        count = measures.count_labellings(concepts, pool)
        levels = solved(measures.identification_complexity(concepts, pool)) - count.bit_length() + 2
        queries = synthesis.halving_set_from_tree(concepts, pool)
        small.append(len(queries) <= 2**levels - 1)
        halved.append(_most_left(concepts, pool, queries) <= max(1, count / 2))
    yield always("at most 2^r − 1", small)
    yield always("halved", halved)


@check("Synthesis Thm 2")
def halving_bound(rng: Rng) -> Iterator[Finding]:
    """If AIC ≤ log m + B on every pool, then 2^(B+2) − 1 queries halve any subclass."""
    concepts = classes.thresholds(31)
    # Any two pools of one size are alike for thresholds, so one of each size gives B exactly.
    pools = [range(m) for m in range(1, 32)]
    excess = max(
        solved(measures.identification_complexity(concepts, s)) - log2(len(s)) for s in pools
    )
    yield equal("B for 31 points", excess, 1)
    bound = 2 ** (excess + 2) - 1
    yield at_most("SHD", max(solved(measures.halving_dimension(concepts, s)) for s in pools), bound)
    subclasses = (concepts[rng.permutation(32)[:size]] for size in range(2, 33))
    built = max(len(synthesis.halving_set_from_tree(alive)) for alive in subclasses)
    yield at_most("the proof's halving sets", built, bound)


@check("Synthesis App D")
def proper_output(rng: Rng) -> Iterator[Finding]:
    """The concept closest to an improper output has at most about twice its error."""
    concepts, ratios, proper = classes.intervals(60), [], []
    for target in rng.choice(concepts, 30):
        improper = target ^ (rng.permutation(60) < 3)
        output = synthesis.closest_concept(concepts, improper, rng.integers(60, size=20_000))
        proper.append((concepts == output).all(axis=1).any())
        ratios.append((output != target).sum() / 3)
    yield always("in the class", proper)
    yield at_most("error ratio", max(ratios), 2)


@check("Synthesis App E")
def randomized(rng: Rng) -> Iterator[Finding]:
    """m singletons need m − 1 fixed queries, and m − 2 random ones fail with chance 2/m."""
    concepts, pool = classes.singletons(8), range(8)
    yield equal("AIC at m = 8", solved(measures.identification_complexity(concepts)), 7)
    queries = synthesis.randomized_singleton_queries(8, Fraction(1, 3))
    yield equal("random queries for risk 1/3", queries, 6)
    for risk in 1 / 3, 1 / 4:  # six queries fail with chance exactly 1/4, which is not below it
        found = solved(measures.randomized_identification_complexity(concepts, risk=risk))
        expected = synthesis.randomized_singleton_queries(8, risk)
        yield equal(f"best strategy at risk {risk:.2f}", found, expected)
    runs = (
        synthesis.random_learner(concepts, pool, Oracle(concepts[0]), 6, rng) for _ in range(2000)
    )
    failures = sum(labels is None for labels in runs) / 2000
    yield at_least("failures", failures, 1 / 4 - 0.04)  # four standard deviations
    yield at_most("failures", failures, 1 / 4 + 0.04)


@check("Synthesis App G")
def forest_union(rng: Rng) -> Iterator[Finding]:
    """One leaf from each of m disjoint forests takes m points to teach."""
    forests = [classes.forest(n) for n in (1, 2, 3)]
    last_leaves = np.cumsum([forest.shape[1] for forest in forests]) - 1
    union = classes.disjoint_union(*forests)
    yield equal(
        "STD at m = 3", solved(measures.synthesized_teaching_dimension(union, last_leaves)), 3
    )


def _most_left(concepts: Bools, pool: Columns, queries: list[int]) -> int:
    """The most labellings of the pool that any answers to these queries leave."""
    spaces = (version_space(concepts, {x: target[x] for x in queries}) for target in concepts)
    return max(measures.count_labellings(alive, pool) for alive in spaces)
