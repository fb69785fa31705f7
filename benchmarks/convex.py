"""Convex regions and labels beside their peers: `python -m benchmarks.convex`."""

import time
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import linprog, nnls

import askless
from benchmarks import peers_estimating, peers_region
from benchmarks.measure import QUIET, print_table, random_order_calls, timed
from benchmarks.workloads.cases import CASES, LOAD_BUSES, Case, dc_dispatch

EXAMPLES, BUDGET, SEEDS = 1000, 500, range(3)
PEERS = {
    "hull of the examples": peers_region.hull,
    "hull + ray bisection": peers_region.hull_and_rays,
    "OneClassSVM": peers_region.one_class_svm,
    "active SVC": peers_region.active_svc,
}


def _gaussian_case(name: str, width: int, oracle) -> Case:
    def draw(rng, count):
        return rng.standard_normal((count, width)).clip(-6, 6)

    columns, reach = tuple(map(str, range(width))), np.full(width, 6.0)
    return Case(name, columns, -reach, reach, "convex", oracle, draw)


def _shapes() -> list[Case]:
    rng = np.random.default_rng(0)
    normals, costs = rng.standard_normal((12, 6)), rng.random((3, 5))
    limits = rng.uniform(1.3, 2.6, 12) * np.linalg.norm(normals, axis=1)
    shares = _gaussian_case("shares", 5, lambda x: bool((costs @ x < 1.15 * costs.mean(1)).all()))
    return [
        _gaussian_case("ball", 5, lambda x: bool(x @ x < 8)),
        _gaussian_case("random polytope", 6, lambda x: bool((normals @ x < limits).all())),
        replace(
            shares,
            lower=np.zeros(5),
            upper=np.ones(5),
            draw=lambda rng, count: rng.dirichlet(np.full(5, 2.0), count),
        ),
    ]


@cache
def cases() -> dict[str, Case]:
    dispatch = [dc_dispatch(LOAD_BUSES[:width]) for width in (5, 8, 12, 20)]
    every = [CASES["ac_limits"](), CASES["corr_stress"](), *dispatch, *_shapes()]
    return {f"{case.name}, {len(case.columns)}": case for case in every}


@cache
def sample(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """Good points and bad points, as the case draws them."""
    points = case.draw(np.random.default_rng(0), 10_000)
    good = np.array([case.oracle(point) for point in points])
    return points[good], points[~good]


def split(case: Case, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Examples, and fresh good points."""
    good = np.random.default_rng(seed).permutation(sample(case)[0])
    return good[:EXAMPLES], good[EXAMPLES:][:3000]


@cache
def learned(case: Case, seed: int, monotone: bool = False):
    """A region, and the seconds of compute for each of its questions."""
    assume = askless.Convex()
    if monotone:
        assume &= askless.Monotone([-1] * len(case.columns))
    options = {"bounds": (case.lower, case.upper), "budget": BUDGET, "seed": seed, **QUIET}
    waited = []

    def oracle(point):
        answer, seconds = timed(case.oracle, point)
        waited.append(seconds)
        return answer

    examples = split(case, seed)[0]
    region, seconds = timed(askless.learn_region, examples, oracle, assume=assume, **options)
    return region, (seconds - sum(waited)) / region.calls


def errors(case: Case, contains, examples: np.ndarray) -> list[str]:
    """The share of bad fresh points accepted; bad points accepted from the box and at the edge."""
    rng = np.random.default_rng(0)
    uniform = rng.uniform(case.lower, case.upper, (5000, len(case.columns)))
    inner = examples[contains(examples)][:200]
    outer = inner + 4 * (rng.permutation(inner) - inner.mean(axis=0))
    for _ in range(28):
        middle = (inner + outer) / 2
        held = contains(middle) & ((middle >= case.lower) & (middle <= case.upper)).all(axis=1)
        inner, outer = np.where(held[:, None], [[middle], [outer]], [[inner], [middle]])[:, 0]
    bad = [sum(not case.oracle(x) for x in part) for part in (uniform[contains(uniform)], inner)]
    return [f"{contains(sample(case)[1]).mean():.1%}", str(bad[0]), f"{bad[1]} of {len(inner)}"]


def region_rows():
    for name, case in cases().items():
        for monotone in (False, True) if name == "dc_dispatch, 12" else (False,):
            runs = [learned(case, seed, monotone) for seed in SEEDS]
            covered = [runs[seed][0].contains(split(case, seed)[1]).mean() for seed in SEEDS]
            yield (
                name,
                "**askless**" + (", convex & monotone" if monotone else ""),
                f"{np.mean(covered):.1%}",
                *errors(case, runs[0][0].contains, split(case, 0)[0]),
                1000 * float(np.mean([seconds for _, seconds in runs])),
            )
        examples, fresh = split(case, 0)
        for peer, learn in PEERS.items():
            bounds, rng = (case.lower, case.upper), np.random.default_rng(0)
            contains = learn(examples, case.oracle, bounds, BUDGET, rng)
            yield name, peer, f"{contains(fresh).mean():.1%}", *errors(case, contains, examples), ""


def inequality_rows():
    for name in ("ac_limits, 4", "dc_dispatch, 5", "corr_stress, 6", "dc_dispatch, 8"):
        case, rng = cases()[name], np.random.default_rng(0)
        (slopes, limits), seconds = timed(learned(case, 0)[0].inequalities, max_rows=50)
        aims = rng.standard_normal((100, len(case.columns))) / (case.upper - case.lower)
        corners = [linprog(aim, slopes, limits, bounds=(None, None)).x for aim in aims]
        covered = (split(case, 0)[1] @ slopes.T <= limits).all(axis=1).mean()
        yield name, len(limits), f"{covered:.1%}", sum(not case.oracle(x) for x in corners), seconds


def label_rows():
    sizes = {"dc_dispatch, 5": 10_000, "ac_limits, 4": 10_000, "dc_dispatch, 8": 3000}
    for name, count in {**sizes, "corr_stress, 6": 2000, "ball, 5": 2000}.items():
        case, rng = cases()[name], np.random.default_rng(0)
        good, bad = sample(case)
        chosen = rng.permutation(len(good) + len(bad))[:count]
        rows, truth = np.vstack([good, bad])[chosen], chosen < len(good)
        labels, seconds = timed(askless.label, rows, case.oracle, assume="convex", **QUIET)
        baseline = random_order_calls(labels)
        wrong = int(np.sum((labels.yes != truth) | (labels.no == truth)))
        calls = labels.calls
        yield name, count, calls, baseline, calls / baseline, wrong, 1000 * seconds / calls


def guess_rows():
    for name, case in cases().items():
        good, bad = sample(case)
        rows, truth = np.vstack([good, bad]), np.arange(len(good) + len(bad)) < len(good)
        labels = askless.label(rows, case.oracle, assume="convex", budget=300, **QUIET)
        scaled, rng = (rows - rows.mean(axis=0)) / rows.std(axis=0), np.random.default_rng(0)
        fits = (peers_estimating.active_svm(scaled, truth, g, [300], rng) for g in (0.1, 0.5, 2.5))
        best = min(np.mean((next(fit)[1] > 0) != truth) for fit in fits)
        yield name, f"{np.mean(labels.guess != truth):.2%}", f"{best:.2%}"


def long_run_rows():
    rows, times = np.random.default_rng(0).normal(size=(20_000, 8)), []

    def ball(point):
        times.append(time.process_time())
        return point @ point < 11

    askless.label(rows, ball, assume="convex", budget=5000, **QUIET)
    yield [2 * (times[end - 1] - times[end - 500]) for end in (500, 2500, 5000)]


def audit_rows():
    for build in CASES.values():
        case, refuted = build(), 0
        for seed in range(10):
            try:
                askless.learn_region(
                    split(case, seed)[0],
                    case.oracle,
                    assume="convex",
                    bounds=(case.lower, case.upper),
                    budget=150,
                    seed=seed,
                    journal=False,
                )
            except askless.AssumptionViolated:
                refuted += 1
        yield case.name, "yes" if case.shape == "convex" else "no", f"{refuted} of 10"


def contains_rows():
    case = cases()["corr_stress, 6"]
    region, points = learned(case, 0)[0], case.draw(np.random.default_rng(1), 1_000_000)
    _, seconds = timed(region.contains, points)
    yeses = region.evidence.points[region.evidence.answers]
    system, few = np.vstack([yeses.T, np.ones(len(yeses))]), points[:200]
    solvers = {
        "scipy nnls": lambda x: nnls(system, np.append(x, 1)),
        "scipy linprog": lambda x: linprog(np.zeros(len(yeses)), A_eq=system, b_eq=np.append(x, 1)),
    }
    yield "**askless**", seconds, 1.0
    for name, solve in solvers.items():
        scaled = timed(list, map(solve, few))[1] * len(points) / len(few)
        yield f"{name}, scaled from {len(few)} points", scaled, scaled / seconds


def main() -> None:
    print_table(
        f"Regions from {EXAMPLES:,} examples and {BUDGET} calls (askless: mean of 3 seeds)",
        (
            *("Case, columns", "Method", "Good points covered", "Bad fresh points accepted"),
            *("Bad points of 5,000 in the box", "Bad points at the edge", "ms a question"),
        ),
        region_rows(),
    )
    print_table(
        "At most 50 inequalities",
        ("Case, columns", "Rows", "Good points covered", "Bad corners of 100", "Seconds"),
        inequality_rows(),
    )
    print_table(
        "Labelling",
        ("Case, columns", "Rows", "Calls", "Random order", "Ratio", "Wrong or open", "ms a call"),
        label_rows(),
    )
    header = ("Case, columns", "askless", "Active SVM, best of three kernels")
    print_table("Wrong guesses among 10,000 rows after 300 calls", header, guess_rows())
    header = ("To call 500", "To 2,500", "To 5,000")
    print_table("ms a call, over 500 calls, labelling a ball in 8 columns", header, long_run_rows())
    print_table("The default audit", ("Case", "Convex", "Refuted"), audit_rows())
    print_table(
        "`contains` on 1,000,000 points in 6 columns",
        ("Method", "Seconds", "Times as long"),
        contains_rows(),
    )


if __name__ == "__main__":
    main()
