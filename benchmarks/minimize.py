"""Calls that `minimize` takes, against the counting bound, ddmin, QuickXplain and MARCO."""

import heapq
import math
import random
import shutil
import statistics
import time

import askless
from benchmarks.measure import run_parts
from benchmarks.peers_minimize import Counted, by_deletion, ddmin, marco, quickxplain
from benchmarks.workloads.items import GRANTS, gcc_flags, job_runs, miscompiles


def any_of(*sets):
    return lambda chosen: any(set(needed).issubset(chosen) for needed in sets)


def scattered(rng, count, size):
    return rng.sample(range(count), size)


def neighbouring(rng, count, size):
    start = rng.randrange(count - size + 1)
    return list(range(start, start + size))


def ours(items, test, **options):
    return askless.minimize(items, test, audit=0, journal=False, **options)


def calls_of(peer, items, test):
    counted = Counted(lambda positions: test([items[at] for at in positions]))
    peer(list(range(len(items))), counted)
    return counted.calls


def counting_bound():
    """One minimal set of k items among n"""
    yield "n", "k", "log2 C(n, k)", "Target", "Mean calls", "Most", "Over target", "ms a call"
    for count in (20, 100, 1000, 10_000):
        for size in sorted({1, 2, 5, 10, count // 10, count // 2}):
            rng, bits = random.Random(size), math.log2(math.comb(count, size))
            target, calls, start = 1.2 * bits + 5, [], time.process_time()
            for _ in range(max(1, min(20, 2000 // size // len(str(count))))):
                needed = scattered(rng, count, size)
                result = ours(range(count), any_of(needed))
                assert result.sets == [sorted(needed)]
                calls.append(result.calls)
            pace = 1000 * (time.process_time() - start) / sum(calls)
            over = f"{sum(spent > target for spent in calls)} of {len(calls)}"
            figures = (f"{bits:.1f}", f"{target:.1f}", f"{statistics.mean(calls):.1f}")
            yield count, size, *figures, max(calls), over, f"{pace:.1f}"


def one_set():
    """Mean calls for one set"""
    yield "Items", "n", "k", "askless", "QuickXplain", "ddmin"
    for pick in (scattered, neighbouring):
        ratios = []
        for count, size in [(n, k) for n in (50, 200, 1000) for k in (1, 2, 5, 10, 20)]:
            rng, items = random.Random(count + size), list(range(count))
            tests = [any_of(pick(rng, count, size)) for _ in range(10)]
            mine = statistics.mean(ours(items, test).calls for test in tests)
            peers = [
                statistics.mean(calls_of(peer, items, test) for test in tests)
                for peer in (quickxplain, ddmin)
            ]
            yield pick.__name__, count, size, mine, *peers
            ratios.append([calls / mine for calls in peers])
        means = [f"{statistics.geometric_mean(each):.2f}x" for each in zip(*ratios, strict=True)]
        yield f"{pick.__name__}, geometric mean", "", "", "1x", *means
    peers = [calls_of(peer, GRANTS, job_runs) for peer in (quickxplain, ddmin)]
    yield "grants", len(GRANTS), 9, ours(GRANTS, job_runs).calls, *peers


def all_sets():
    """Mean calls for every set, proved complete"""
    yield "Rule", "askless", "MARCO, QuickXplain", "MARCO, deletion", "Runs lost to the better"
    peers = (marco, lambda items, test: marco(items, test, by_deletion))
    for count, number in [(n, m) for n in (15, 40, 100) for m in (2, 5, 10)]:
        rng, items, calls = random.Random(count + number), list(range(count)), []
        for _ in range(10):
            test = any_of(*(scattered(rng, count, rng.randint(1, 3)) for _ in range(number)))
            result = ours(items, test, all_sets=True)
            assert result.complete
            calls.append([result.calls, *(calls_of(peer, items, test) for peer in peers)])
        lost = f"{sum(mine > min(others) for mine, *others in calls)} of {len(calls)}"
        means = map(statistics.mean, zip(*calls, strict=True))
        yield f"{number} sets among {count}", *means, lost
    if shutil.which("gcc"):
        flags = gcc_flags()
        result = ours(flags, miscompiles, all_sets=True)
        name = f"gcc: {len(result.sets)} sets among {len(flags)}, complete={result.complete}"
        yield name, result.calls, *(calls_of(peer, flags, miscompiles) for peer in peers), ""


def duration(items, test, workers, rng):
    """Of a simulated run whose calls take from 0.8 to 1.2, and its calls."""
    study = askless.Study.for_minimize(items, audit=0)
    running, now = [], 0.0
    while True:
        for question in study.ask(workers - len(running)):
            heapq.heappush(running, (now + rng.uniform(0.8, 1.2), question.id, question.point))
        if not running:
            return now, study.result().calls
        now, number, chosen = heapq.heappop(running)
        study.tell(number, test(chosen))


def workers():
    """Eight workers against one"""
    yield "Items", "n", "k", "Sooner with 8 workers", "More calls"
    rng = random.Random(0)
    cases = [("grants", GRANTS, 9, [job_runs] * 5)]
    for pick in (scattered, neighbouring):
        for count, size in [(100, 1), (100, 2), (100, 5), (1000, 3), (1000, 10), (1000, 50)]:
            tests = [any_of(pick(rng, count, size)) for _ in range(5)]
            cases.append((pick.__name__, range(count), size, tests))
    for name, items, size, tests in cases:
        runs = [(*duration(items, t, 1, rng), *duration(items, t, 8, rng)) for t in tests]
        alone, few, together, many = map(sum, zip(*runs, strict=True))
        yield name, len(items), size, f"{alone / together:.1f}x", f"{many / few:.1f}x"


if __name__ == "__main__":
    run_parts(counting_bound, one_set, all_sets, workers)
