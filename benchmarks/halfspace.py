"""The halfspace assumption beside its peers: calls, guesses, compute, the audit and regions."""

import tracemalloc
import warnings
from collections import defaultdict, deque
from functools import partial
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

import askless
from askless.space import space_of
from benchmarks import peers_linear as peers
from benchmarks.measure import geometric_mean, print_table, random_order_calls, timed
from benchmarks.workloads.pools import SUITE, counting_bound, make

SEEDS = 5
SLOW_PEER_SEEDS = 3  # for scikit-activeml's defaults, which take hundreds of calls
MOST_PEER_CALLS = 1000


def label(rows, oracle, **options):
    return askless.label(rows, oracle, assume="halfspace", journal=False, **options)


def tables(name, count, width, seeds=SEEDS):
    """Rows, their true labels, the oracle, and its rule. A real table has only one draw."""
    for seed in range(1 if name in ("cancer", "wine") else seeds):
        rows, weights, offset = make(name, count, width, seed)
        oracle = partial(lambda w, b, point: point @ w + b >= 0, weights, offset)
        yield rows, oracle(rows), oracle, (weights, offset)


def title(name, count, width):
    return f"{name} {count:,} × {width}"


def median(values):
    return int(np.median(list(values)))


def proofs():
    ratios = []
    for table in SUITE:
        runs = [(label(rows, ask, audit=0), truth) for rows, truth, ask, _ in tables(*table)]
        wrong = sum(int(np.where(truth, labels.no, labels.yes).sum()) for labels, truth in runs)
        unknown = sum(int((~labels.yes & ~labels.no).sum()) for labels, _ in runs)
        calls, bound = median(labels.calls for labels, _ in runs), counting_bound(*table[1:])
        ratios.append(calls / bound)
        unordered = random_order_calls(runs[0][0])
        yield title(*table), round(bound), calls, ratios[-1], wrong, unknown, unordered
    yield "Geometric mean", "", "", geometric_mean(ratios), "", "", ""


def calls_until_guess_is_right(rows, truth, oracle):
    study, calls = askless.Study.for_labels(rows, assume="halfspace", audit=0, journal=False), 0
    closure = askless.Halfspace().closure(space_of(rows, [str(i) for i in range(rows.shape[1])]))
    guide = askless.Halfspace().guide(closure.view())
    while questions := study.ask(1):
        point, calls = questions[0].point, calls + 1
        study.tell(questions[0].id, oracle(point))
        # A result proves every row that it can, so it is only taken when it may be all right.
        closure.record(point[None], oracle(point[None]))
        if ((guide.estimate(rows) > 0) != truth).sum() <= 1 and (
            study.result().guess == truth
        ).all():
            break
    return calls


def guesses():
    ratios = []
    for table in SUITE:
        ours, default, tuned, synthesis = [], [], [], []
        for seed, (rows, truth, oracle, rule) in enumerate(tables(*table)):
            until_right = partial(peers.calls_until_right, truth=truth, most=MOST_PEER_CALLS)
            scaled, rng = peers.standardized(rows), np.random.default_rng(seed)
            ours.append(calls_until_guess_is_right(rows, truth, oracle))
            outermost = np.argsort(-np.linalg.norm(scaled, axis=1))  # finds a rare class sooner
            tuned.append(until_right(peers.activeml(scaled, truth, outermost, **peers.TUNED)))
            synthesis.append(until_right(peers.ellipsoid_synthesis(rows, *rule)))
            if seed < SLOW_PEER_SEEDS:
                default.append(
                    until_right(peers.activeml(scaled, truth, rng.permutation(len(rows))))
                )
        ratios.append(median(ours) / min(map(median, (default, tuned, synthesis))))
        medians = map(median, (ours, default, tuned, synthesis))
        shown = (f"{calls:,}+" if calls == MOST_PEER_CALLS else calls for calls in medians)
        yield title(*table), *shown, ratios[-1]
    yield "Geometric mean", "", "", "", "", geometric_mean(ratios)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def plain_loop(rows, truth, calls):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        deque(islice(peers.uncertainty_loop(rows, truth, np.random.default_rng(0)), calls), 0)


def compute():
    """The loop makes as many calls as askless does to learn, and proves nothing."""
    for size in ((10_000, 10), (100_000, 10), (1_000_000, 10), (100_000, 30), (100_000, 100)):
        rows, truth, oracle, _ = next(tables("gauss", *size))
        ours = partial(label, rows, oracle)
        memory = peak_megabytes(ours)  # also warms up
        labels, seconds = timed(ours)
        assert (labels.yes == truth).all() and (labels.no == ~truth).all()
        loop_memory = peak_megabytes(partial(plain_loop, rows, truth, 5))
        loop_seconds = timed(plain_loop, rows, truth, labels.calls - labels.audit_calls)[1]
        yield (
            *(
                title("gauss", *size),
                labels.calls,
                (labels.calls - labels.audit_calls) / counting_bound(*size),
            ),
            *(
                seconds,
                loop_seconds,
                loop_seconds / seconds,
                rows.nbytes / 1e6,
                memory,
                loop_memory,
            ),
        )


def bent_rules(rows, rng):
    """Curved, cornered and two-sided rules along two random directions."""
    centre, spread = np.median(rows, axis=0), rows.std(axis=0)
    first, second = np.linalg.qr(rng.normal(size=(rows.shape[1], 2)))[0].T / spread

    def rule(shape, strength, point):
        return shape((point - centre) @ first, (point - centre) @ second, strength)

    for name, shape, strengths in (
        ("Curved", lambda a, b, k: a + k * b**2 >= 0.1, (0.05, 0.1, 0.3)),
        ("Cornered", lambda a, b, k: (a >= 0) & (b >= -k), (1.6, 1.2, 0.5)),
        ("Two-sided", lambda a, b, k: (a >= 0) & (a <= k), (1.9, 1.6, 1)),
        ("Linear", lambda a, b, k: a + k * b >= 0.1, (0, 0.5, 2)),
    ):
        yield from ((name, partial(rule, shape, strength)) for strength in strengths)


def refutes(rows, rule, **options):
    """Whether the run ends in a violation, and otherwise the share of rows that it gets wrong."""
    try:
        return False, float((label(rows, rule, **options).yes != rule(rows)).mean())
    except askless.AssumptionViolated:
        return True, 0.0


def audit():
    outcomes = defaultdict(list)
    for table in (("gauss", 2), ("gauss", 5), ("gauss", 10), ("uniform", 5), ("skewed", 5)):
        for seed in range(3):
            rows = make(table[0], 4000, table[1], seed)[0]
            for name, rule in bent_rules(rows, np.random.default_rng(seed)):
                if name == "Linear" or refutes(rows, rule, audit=0)[1] >= 0.02:
                    outcomes[name].append(refutes(rows, rule)[0])
    return [(name, len(refuted), sum(refuted)) for name, refuted in outcomes.items()]


def region_figures(width, seed):
    rng = np.random.default_rng(seed)
    weights, points = rng.normal(size=width), rng.normal(size=(40_000, width))
    oracle = partial(lambda threshold, x: x @ weights >= threshold, rng.normal())
    good = points[oracle(points)]
    options = {"bounds": (-6, 6), "budget": 13 * width, "audit": 0, "journal": False}
    region, seconds = timed(
        askless.learn_region, good[:1000], oracle, assume="halfspace", **options
    )
    rows, ends = region.inequalities(max_rows=50)
    anywhere = np.vstack([points, rng.uniform(-6, 6, points.shape)])
    return (
        region.calls,
        100 * region.contains(good[1000:]).mean(),
        100 * (good[1000:] @ rows.T <= ends).all(axis=1).mean(),
        region.contains(anywhere[~oracle(anywhere)]).sum(),
        1000 * seconds / region.calls,
    )


def regions():
    for width in (2, 10, 30):
        calls, covered, exported, false, cost = np.transpose(
            [region_figures(width, seed) for seed in range(3)]
        )
        shares = (f"{share.mean():.2f}%" for share in (covered, exported))
        yield width, int(calls.max()), *shares, int(false.sum()), float(cost.mean())


def main():
    with threadpool_limits(1):
        print_table(
            f"Calls to prove every row (median of {SEEDS} seeds; random order: 1)",
            ("Table", "Counting bound", "askless", "÷ bound", "Wrong", "Unknown", "Random order"),
            proofs(),
        )
        print_table(
            "Calls until the guess is first right on every row, in hindsight",
            (
                *("Table", "askless", "scikit-activeml, defaults", "scikit-activeml, tuned"),
                *("Ellipsoid synthesis", "÷ best peer"),
            ),
            guesses(),
        )
        print_table(
            "Compute, proof and audit included, against a scikit-learn loop that only learns",
            (
                *("Table", "Calls", "÷ bound", "askless, s", "Loop, s", "Times faster"),
                *("Table, MB", "askless peak, MB", "Loop peak, MB"),
            ),
            compute(),
        )
        print_table(
            "The default audit, on linear rules and on others that would mislabel 2% or more",
            ("Rule", "Runs", "Refuted"),
            audit(),
        )
        print_table(
            "Regions from 1,000 Gaussian examples and 13 calls a column (mean of 3 seeds)",
            ("Columns", "Calls", "Covered", "By 50 inequalities", "False positives", "ms a call"),
            regions(),
        )


if __name__ == "__main__":
    main()
