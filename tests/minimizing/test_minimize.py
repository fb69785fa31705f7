import random
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import askless
from benchmarks.workloads.items import GRANTS, job_runs

ITEMS = [f"item{number}" for number in range(60)]
CAUSES = [["item7"], ["item20", "item21"], ["item3", "item21", "item50"]]


class Needs:
    """Passes with all items of any one of some sets, and remembers what it was asked."""

    def __init__(self, *sets):
        self.sets, self.asked = sets, []

    def __call__(self, chosen):
        self.asked.append(chosen)
        return any(set(needed) <= set(chosen) for needed in self.sets)


def test_the_grants_of_a_real_job():
    found = askless.minimize(GRANTS, job_runs)
    [needed] = found.sets
    assert len(needed) == 9 and job_runs(needed) and found.minimal == [True]
    assert found.calls - found.audit_calls <= 57 and 0 < found.audit_calls <= 4
    for grant in needed:
        assert set(needed) - set(found.why(grant)) == {grant}
        assert not job_runs(found.why(grant))


@pytest.mark.parametrize("keep", ["yes", "no", False])
def test_all_sets_under_either_answer(keep):
    test = Needs(*CAUSES)
    found = askless.minimize(ITEMS, lambda c: test(c) == (keep == "yes"), all_sets=True, keep=keep)
    assert found.sets == CAUSES and found.complete and found.stop == "done"
    assert all(chosen in test.asked for chosen in found.sets)
    assert found.calls == len(test.asked)
    assert "proved complete" in found.summary()


def test_one_set_is_not_called_a_complete_list():
    assert not askless.minimize(ITEMS, Needs(*CAUSES)).complete


def test_a_budget_gives_the_smallest_set_so_far_and_a_journal_goes_on(tmp_path):
    straight, test = Needs(CAUSES[2]), Needs(CAUSES[2])
    askless.minimize(ITEMS, straight, audit=0)
    options = {"journal": tmp_path / "j", "oracle_id": "test", "audit": 0}
    short = askless.minimize(ITEMS, test, budget=12, **options)
    assert short.stop == "budget" and short.minimal == [False] and short.doubtful[0]
    assert short.sets == [min(filter(Needs(CAUSES[2]), test.asked), key=len)]
    found = askless.minimize(ITEMS, test, **options)
    assert found.sets == [CAUSES[2]]
    assert test.asked[:12] + test.asked[14:] == straight.asked  # two check the oracle
    assert askless.verify(tmp_path / "j", short).ok and askless.verify(tmp_path / "j", found).ok


LIMITS = {"needed": {"item7", "item9"}}


def reads_limits(chosen):
    return LIMITS["needed"] <= set(chosen)


@pytest.mark.parametrize("needed", [{"item7"}, {"item9"}, {"item7", "item9", "item11"}])
def test_a_changed_oracle_is_noticed(needed, tmp_path, monkeypatch):
    askless.minimize(ITEMS, reads_limits, journal=tmp_path / "j")
    monkeypatch.setitem(LIMITS, "needed", needed)
    with pytest.raises(askless.OracleFailed, match="has changed"):
        askless.minimize(ITEMS, reads_limits, journal=tmp_path / "j")


def test_a_journal_refuses_other_items(tmp_path):
    askless.minimize(ITEMS, reads_limits, journal=tmp_path / "j")
    with pytest.raises(askless.InputError, match="other items"):
        askless.minimize(ITEMS[::-1], reads_limits, journal=tmp_path / "j")


def test_the_journal_of_many_items_is_small(tmp_path):
    needed = random.Random(0).sample(range(10_000), 10)
    found = askless.minimize(range(10_000), Needs(needed), journal=tmp_path / "j")
    assert found.sets == [sorted(needed)]
    with closing(sqlite3.connect(tmp_path / "j")) as database:
        assert database.execute("SELECT avg(length(point)) FROM questions").fetchone()[0] < 150


def test_verify_rejects_what_the_answers_do_not_show(tmp_path):
    journal = tmp_path / "j"
    found = askless.minimize(ITEMS, Needs(*CAUSES), all_sets=True, journal=journal)
    found.save(tmp_path / "sets.txt")
    assert askless.verify(journal, found).ok and askless.verify(journal, tmp_path / "sets.txt").ok
    assert not askless.verify(journal, replace(found, masks=found.masks[:2])).ok
    for lines in (["item20"], ITEMS):
        (tmp_path / "sets.txt").write_text("\n".join(lines))
        assert not askless.verify(journal, tmp_path / "sets.txt").ok


def test_the_answers_on_an_error_can_be_given_back():
    test = Needs(CAUSES[2])

    def interrupted(chosen):
        if len(test.asked) == 15:
            raise KeyboardInterrupt
        return test(chosen)

    with pytest.raises(KeyboardInterrupt) as caught:
        askless.minimize(ITEMS, interrupted)
    assert test(caught.value.result.sets[0])
    found = askless.minimize(ITEMS, test, known=caught.value.answers, audit=0)
    assert found.sets == [CAUSES[2]]
    assert found.calls == askless.minimize(ITEMS, test, audit=0).calls - 15


def test_a_test_that_is_not_monotone_is_told_so():
    def test(chosen):  # item 2 is only needed while item 1 is there
        return "item40" in chosen and ("item1" not in chosen or "item2" in chosen)

    found = askless.minimize(ITEMS, test)
    assert found.sets == [["item40"]]
    assert not found.monotone and found.minimal == [False]
    assert "not monotone" in found.summary()


def test_long_runs_of_skips_do_not_end_the_search():
    def builds(chosen):  # each item uses the one before it
        return 29 in chosen if chosen == list(range(len(chosen))) else askless.SKIP

    found = askless.minimize(range(100), builds)
    assert found.sets == [list(range(30))] and found.stop == "done"
    assert found.doubtful == [list(range(29))] and found.minimal == [False]


def test_a_crash_can_be_the_outcome_to_keep():
    found = askless.minimize(ITEMS, lambda c: 1 / ("item5" not in c) > 0, **CRASHING)
    assert found.sets == [["item5"]]


CRASHING = {"crash_means_no": True, "keep": "no"}


def test_measurements_and_noise():
    rng = random.Random(0)
    assert askless.minimize(range(30), lambda c: max(c, default=0), passes=">= 29").sets == [[29]]
    found = askless.minimize(range(30), lambda c: (4 in c) != (rng.random() < 0.05), noise=0.05)
    assert found.sets == [[4]]


def test_workers_ask_side_by_side():
    together, test = threading.Barrier(4), Needs(CAUSES[2])

    def meets(chosen):
        answer = test(chosen)
        if len(test.asked) <= 4 and not together.broken:
            together.wait(10)
        return answer

    assert askless.minimize(ITEMS, meets, workers=4).sets == [CAUSES[2]]
    assert not together.broken


def test_ask_and_tell_from_a_new_process_each_time(tmp_path):
    askless.Study.for_minimize(ITEMS, all_sets=True, journal=tmp_path / "j").close()
    test = Needs(*CAUSES[:2])
    while True:
        with askless.Study.open(tmp_path / "j") as study:
            questions = study.ask(8)
            for question in questions:
                study.tell(question.id, test(question.point))
            if not questions:
                assert study.result().sets == CAUSES[:2] and study.result().complete
                break


def test_items_may_be_anything_and_may_repeat():
    first, second = object(), object()
    found = askless.minimize([first, [1], second, None], lambda chosen: second in chosen)
    assert found.sets[0] == [second] and found.positions == [[2]]
    found = askless.minimize(list("abcabca"), lambda chosen: chosen.count("a") >= 2)
    assert found.sets == [["a", "a"]] and "repeat" in found.summary()
    assert askless.minimize(np.arange(48), Needs([47])).sets == [[47]]
    assert askless.minimize({"x"}, Needs(["x"])).minimal == [True]


def test_when_all_items_fail_or_none_are_needed():
    nothing = askless.minimize(ITEMS, lambda chosen: False)
    assert (nothing.sets, nothing.calls) == ([], 1)
    assert "nothing to minimize" in nothing.summary()
    empty = askless.minimize(ITEMS, lambda chosen: True)
    assert empty.sets == [[]] and "no items at all" in empty.summary()
    skipped = askless.minimize(ITEMS, lambda chosen: askless.SKIP)
    assert (skipped.sets, skipped.stop) == ([], "stuck") and skipped.calls < 20


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        ([], {}, "no items"),
        (5, {}, "must be a list"),
        ("no-such-file.txt", {}, "cannot read"),
        (ITEMS, {"keep": "maybe"}, "keep must be"),
        (ITEMS, {"all_sets": "yes"}, "all_sets must be"),
        (ITEMS, {"assume": "convex"}, "for tables"),
        (ITEMS, {"known": [(["other"], True)]}, "not among the items"),
        (ITEMS, {"known": ["item1"]}, "pairs"),
    ],
)
def test_bad_input_costs_no_call(items, options, message):
    test = Needs()
    with pytest.raises(askless.InputError, match=message):
        askless.minimize(items, test, **options)
    assert not test.asked
