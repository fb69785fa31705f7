import heapq
import itertools
import math
import random
import zlib

import pytest

from askless.minimizing.hitting import minimal_hitting_sets
from askless.minimizing.search import Search
from askless.minimizing.sets import set_of, singles


def run(count, test, all_sets=False, workers=1, told=()):
    """The search, its questions, and the time taken if each call takes about 1."""
    search, asked, running, now = Search(count, all_sets), [], [], 0.0
    rng = random.Random(0)
    for chosen in told:
        search.tell(chosen, test(chosen))
    while True:
        while len(running) < workers:
            chosen = search.question([chosen for _, chosen in running], workers)
            if chosen is None:
                break
            asked.append(chosen)
            heapq.heappush(running, (now + rng.uniform(0.8, 1.2), chosen))
        if not running:
            assert len({*asked, *told}) == len(asked) + len(told)
            return search, asked, now
        now, chosen = heapq.heappop(running)
        search.tell(chosen, test(chosen))


def any_of(*sets):
    return lambda chosen: any(chosen & needed == needed for needed in sets)


def random_set(rng, count, size):
    return set_of(rng.sample(range(count), size))


def minimal_among(sets):
    return {a for a in sets if not any(b != a and a & b == b for b in sets)}


@pytest.mark.parametrize("count", [20, 57, 300, 10_000])
def test_calls_are_near_the_counting_bound(count):
    rng = random.Random(count)
    for size in [1, 1, 1, 2, 2, 3, 5, 10, min(count // 2, 100)]:
        needed = random_set(rng, count, size)
        search, asked, _ = run(count, any_of(needed))
        assert search.found == [needed]
        assert len(asked) <= 1.2 * math.log2(math.comb(count, size)) + 5


def test_neighbouring_items_cost_about_a_call_each():
    needed = set_of(range(400, 450))
    search, asked, _ = run(1000, any_of(needed))
    assert search.found == [needed]
    assert len(asked) <= 50 + 20


@pytest.mark.parametrize("workers", [1, 3, 8])
def test_every_minimal_set_is_found_and_proved(workers):
    rng = random.Random(workers)
    for _ in range(40):
        count = rng.randint(4, 24)
        sets = [random_set(rng, count, rng.randint(1, 4)) for _ in range(rng.randint(1, 5))]
        search, asked, _ = run(count, any_of(*sets), True, workers)
        assert sorted(search.found) == sorted(minimal_among(sets))
        assert search.is_complete()
        for found in search.found:
            assert found in asked
            assert len(search.answers.witnesses(found)) == found.bit_count()


def test_the_list_is_not_complete_before_the_last_answer():
    test = any_of(0b11, 0b10100)
    _, asked, _ = run(9, test, True)
    search = Search(9, True)
    for chosen in asked:
        search.question()
        assert not search.is_complete()
        search.tell(chosen, test(chosen))


@pytest.mark.parametrize("all_sets", [False, True])
def test_a_resumed_search_asks_what_a_straight_one_would(all_sets):
    rng = random.Random(0)
    test = any_of(*(random_set(rng, 40, size) for size in (3, 1, 4)))
    _, asked, _ = run(40, test, all_sets)
    for cut in range(0, len(asked), 3):
        assert run(40, test, all_sets, told=asked[:cut])[1] == asked[cut:]


def test_eight_workers_finish_three_times_sooner():
    rng = random.Random(0)
    for count, size in [(144, 9), (1000, 5), (100, 50)]:
        test = any_of(random_set(rng, count, size))
        assert run(count, test)[2] >= 3 * run(count, test, workers=8)[2]


def by_chance(chosen, share):
    return zlib.crc32(str(chosen).encode()) % 1000 < 1000 * share


@pytest.mark.parametrize("workers", [1, 8])
@pytest.mark.parametrize("seed", range(6))
def test_skips_at_random_are_worked_around(seed, workers):
    needed = random_set(random.Random(seed), 200, 5)

    def test(chosen):
        skipped = by_chance(chosen, 0.25) and chosen not in (needed, 2**200 - 1)
        return None if skipped else chosen & needed == needed

    search, asked, _ = run(200, test, workers=workers)
    assert search.found == [needed]
    assert len(search.answers.witnesses(needed)) == 5
    assert len(asked) <= (120 if workers == 1 else 200)


@pytest.mark.parametrize("workers", [1, 8])
@pytest.mark.parametrize("kind", ["earlier", "later", "mutual"])
def test_items_that_depend_on_others_are_worked_around(kind, workers):
    rng, count = random.Random(1), 100
    pairs = [sorted(rng.sample(range(count), 2), reverse=kind == "earlier") for _ in range(30)]
    if kind == "mutual":
        pairs = [pair for a in (10, 30, 31, 70) for pair in ((a, a + 7), (a + 7, a))]
    wanted = {5, 50, pairs[0][0]}
    for _ in pairs:
        wanted |= {used for user, used in pairs if user in wanted}

    def test(chosen):
        if any(chosen >> user & 1 and not chosen >> used & 1 for user, used in pairs):
            return None
        return any_of(set_of([5, 50, pairs[0][0]]))(chosen)

    search, asked, _ = run(count, test, workers=workers)
    assert search.found == [set_of(wanted)]
    assert len(asked) <= (250 if workers == 1 else 400)


def test_sets_are_found_behind_a_skip_but_the_list_is_not_called_complete():
    first, second = set_of([3]), set_of([20, 21])

    def test(chosen):  # item 50 cannot be built without item 3
        return None if chosen >> 50 & 1 and not chosen & first else any_of(first, second)(chosen)

    search, _, _ = run(60, test, all_sets=True)
    assert search.found == [first, second]
    assert not search.is_complete()


@pytest.mark.parametrize("all_sets", [False, True])
@pytest.mark.parametrize("workers", [1, 4])
def test_any_test_at_all_gets_a_set_that_passes(all_sets, workers):
    for seed in range(60):
        rng, count = random.Random(seed), 2 + seed % 7
        truth = [rng.choice([True, False, False, None][: 2 + seed % 3]) for _ in range(2**count)]
        truth[-1] = True
        told = rng.sample(range(2**count), seed % 4)
        search, _, _ = run(count, truth.__getitem__, all_sets, workers, told)
        assert search.found and all(truth[found] for found in search.found)
        if search.answers.contradiction is not None:
            assert not search.is_complete()
            for found in search.found:
                assert not any(truth[found & ~item] for item in singles(found))


def test_hitting_sets_agree_with_their_definition():
    rng = random.Random(0)
    for number in itertools.islice(itertools.cycle(range(6)), 60):
        sets = [rng.randrange(1, 128) for _ in range(number)]
        hitting = [h for h in range(128) if all(h & other for other in sets)]
        assert sorted(minimal_hitting_sets(sets)) == sorted(minimal_among(hitting))
