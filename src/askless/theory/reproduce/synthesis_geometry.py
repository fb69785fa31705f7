"""Checks of the synthesis paper: the three models, and halfspaces."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from math import ceil, comb, log

import numpy as np

from askless.points import Floats
from askless.theory import synthesis
from askless.theory.exact import Cone, Point, halfspace, lift, negated, rational, signed, unit_cube
from askless.theory.oracle import Oracle
from askless.theory.reproduce import experiments
from askless.theory.reproduce.cases import (
    Rng,
    arc,
    bits,
    on_curve,
    on_line,
    random_halfplane,
    tightest,
)
from askless.theory.reproduce.registry import Finding, always, at_least, at_most, check, equal


@check("Synthesis §3.1")
def query_models(rng: Rng) -> Iterator[Finding]:
    """Pool queries stay in the pool, made-up ones in the domain, and the output is a halfplane."""
    allowed, proper = [], []
    for model, _ in product(synthesis.MODELS, range(8)):
        pool, target = rational(rng.random((40, 2))), random_halfplane(rng)
        output = synthesis.learn(synthesis.HALFPLANES, model, pool, oracle := Oracle[Point](target))
        may_ask = unit_cube(2) if model == "synthesis" else pool.__contains__
        allowed.append(all(map(may_ask, oracle.transcript)))
        proper.append(len(output.faces) == 1 and all(output(x) == target(x) for x in pool))
    yield always("queries allowed", allowed)
    yield always("proper and right", proper)


@check("Synthesis §1")
def thresholds(rng: Rng) -> Iterator[Finding]:
    """Binary search labels m points in ⌈log(m + 1)⌉ queries."""
    pool, right, calls = rng.permutation(100)[:, None] / 100, [], []
    for level in range(101):
        oracle = Oracle[Point](target := halfspace([1], level / 100))
        output = synthesis.learn(synthesis.THRESHOLDS, "pool", pool, oracle)
        right.append((output.contains(pool) == target.contains(pool)).all())
        calls.append(oracle.calls)
    yield always("labels right", right)
    yield equal("queries at m = 100", max(calls), bits(101))


@check("Synthesis Ex 1, 2; Fig 1")
def singleton_labellings(rng: Rng) -> Iterator[Finding]:
    """Any one point of a line or convex curve can be the only positive, so noes teach nothing."""
    positions = np.arange(1, 33) / 32
    line, curve = on_line(positions), on_curve(positions)
    for family, name, pool, concepts in (
        (synthesis.INTERVALS, "intervals", line, [synthesis.interval(x, x) for x in positions]),
        (synthesis.HALFPLANES, "curve", curve, [arc(x, x) for x in positions]),
    ):
        labellings = np.array([concept.contains(pool) for concept in concepts])
        yield always(f"{name}: singletons", (labellings == np.eye(32)).all(axis=1))
        synthesis.learn(family, "pool", pool, oracle := Oracle[Point](lambda _: False))
        yield at_least("queries", oracle.calls, 31)


@check("Synthesis Ex 1; Fig 1(c)")
def convex_curve(rng: Rng) -> Iterator[Finding]:
    """On a convex curve, pool learning grows linearly and synthesis logarithmically."""
    few, many = (experiments.calls_on_curve(rng, m, ["pool", "synthesis"]) for m in (64, 1024))
    yield at_least("growth from 64 to 1,024 points: pool", many["pool"] / few["pool"], 12)
    yield at_most("synthesis", many["synthesis"] / few["synthesis"], 2.5)
    yield at_most("its calls", many["synthesis"], 4 + 5 * ceil(log(1024, 4 / 3)))


@check("Synthesis Thm 3, beside askless")
def askless_labeller(rng: Rng) -> Iterator[Finding]:
    """askless's labeller needs at most half the calls of the centerpoint learner."""
    for name, experiment in (
        ("curve", experiments.calls_on_curve),
        ("square", experiments.calls_in_square),
    ):
        calls = experiment(rng, 2048, ["askless", "synthesis"])
        yield at_most(f"calls for 2,048 points, {name}", calls["askless"], calls["synthesis"] / 2)


@check("Synthesis Prop 3")
def halfspace_teaching(rng: Rng) -> Iterator[Finding]:
    """d·2^d points teach a halfspace, and d + 2 show that labels are not separable."""
    taught, refuted = [], []
    for d, _ in product((2, 3, 4), range(5)):
        pool = rational(rng.random((20, d)))
        target = tightest(rng, pool[:2])
        lesson = synthesis.halfspace_teaching_set(pool, target)
        rules = Cone(d + 1, (signed(x, target(x)) for x in lesson))
        forced = all(rules.implies(signed(x, target(x))) for x in pool)
        taught.append(forced and len(lesson) <= d * 2**d)
        labels = np.arange(20) % 2 == 0
        core = [signed(pool[i], labels[i]) for i in synthesis.inseparable_core(pool, labels)]
        refuted.append(len(core) <= d + 2 and Cone(d + 1, core[1:]).implies(negated(core[0])))
    yield always("taught", taught)
    yield always("refuted", refuted)


@check("Synthesis Lem 1; App F")
def epsilon_net(rng: Rng) -> Iterator[Finding]:
    """The draws are an ε-net but for the risk, and a concept that is right on them is within ε."""
    error, risk, drawn = 0.1, 0.001, []

    def draw(place: Callable[[Floats], Floats], count: int) -> Floats:
        drawn.append(count)
        return place(rng.random(count))

    for name, family, place, target in (
        ("thresholds", synthesis.THRESHOLDS, on_line, halfspace([1], 0.5)),
        ("intervals", synthesis.INTERVALS, on_line, synthesis.interval(0.5, 0.61)),
        ("halfplanes", synthesis.HALFPLANES, on_curve, arc(0.5, 0.61)),
    ):
        output = synthesis.learn_from_net(
            family, "synthesis", partial(draw, place), target, error, risk
        )
        # Two concepts can differ on just the widest gap between draws, so a net leaves none of ε.
        yield at_most(f"{name}: chance of no net", _chance_of_gap(drawn[-1], error), risk)
        fresh = place(np.arange(1000) / 1000)
        yield at_most("error", (output.contains(fresh) != target.contains(fresh)).mean(), error)


@check("Synthesis Lem 2")
def centerpoint(rng: Rng) -> Iterator[Finding]:
    """Every closed halfspace around a centerpoint holds ⌈m/(d+1)⌉ of the points."""
    deep = []
    for d, count, side in product((1, 2, 3), (4, 7, 10), (2, 1000)):
        points = rational(rng.integers(side + 1, size=(count, d)))
        centre = lift(synthesis.centerpoint(points))
        # A halfspace with too few points would separate the centre from the hull of the others.
        others = combinations(map(lift, points), count - ceil(Fraction(count, d + 1)) + 1)
        deep.append(all(Cone(d + 1, rest).implies(centre) for rest in others))
    yield always("deep enough", deep)


@check("Synthesis Thm 3")
def halfplane_round(rng: Rng) -> Iterator[Finding]:
    """Five queries a round, and the four corners once, label a quarter of the remaining points."""
    right, shares, calls = [], [], []
    for pool in [
        rng.random((200, 2)),
        on_curve(rng.random(200)),
        rng.integers(5, size=(200, 2)) / 4,
    ]:
        for _ in range(5):
            oracle = Oracle[Point](target := random_halfplane(rng))
            truth, left, before = target.contains(pool), len(pool), 0
            for settled in synthesis.halfplane_rounds(pool, oracle):
                right.append(truth[list(settled)].tolist() == list(settled.values()))
                shares.append(len(settled) / left if left else 1)
                spent = len(oracle.transcript.keys() - set(unit_cube(2).vertices))
                calls.append(spent - before)
                left, before = left - len(settled), spent
    yield always("rounds right", right)
    yield at_least("least share", min(shares), 1 / 4)
    yield at_most("queries a round", max(calls), 5)


def _chance_of_gap(draws: int, width: float) -> float:
    """That uniform draws leave this much of [0, 1] empty in one piece, by inclusion–exclusion."""
    gaps = range(1, ceil(1 / width))
    return sum((-1) ** (k + 1) * comb(draws + 1, k) * (1 - k * width) ** draws for k in gaps)
