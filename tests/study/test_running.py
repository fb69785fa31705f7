"""Workers, failures and noise."""

import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import askless
from askless.blas import one_thread
from tests.rules import Recorder, assert_all_right, assert_never_wrong

ROWS = np.random.default_rng(0).normal(size=(2000, 4))
TRUTH = ROWS.sum(axis=1) > 1


def label(oracle, **options):
    return askless.label(ROWS, oracle, assume="halfspace", **options)


def flipping(share, seed):
    rng = np.random.default_rng(seed)
    return lambda x: (x.sum() > 1) != (rng.random() < share)


def test_workers_keep_that_many_calls_in_flight():
    together, calls = threading.Barrier(4, timeout=20), iter(range(1000))

    def oracle(x):
        if next(calls) < 4:
            together.wait()
        return x.sum() > 1

    labels = label(oracle, workers=4)
    assert_all_right(labels, TRUTH)
    assert not together.broken


def test_a_lambda_runs_in_processes_and_on_an_executor():
    assert_all_right(label(lambda x: x.sum() > 1, workers=2, processes=True), TRUTH)
    with ProcessPoolExecutor(2) as executor:
        assert_all_right(label(lambda x: x.sum() > 1, workers=2, executor=executor), TRUTH)


def test_the_budget_holds_with_workers_and_batches():
    oracle = Recorder(lambda points: points.sum(axis=1) > 1)
    assert label(oracle, workers=8, budget=21).calls == len(oracle.asked) == 21
    vectorized = askless.Vectorized(lambda points: points.sum(axis=1) > 1)
    assert label(vectorized, workers=8, budget=21).calls == 21


def test_an_oracle_that_fails_from_the_start_stops_early_with_its_own_error():
    oracle = Recorder(lambda points: {}["licence"])
    with pytest.raises(askless.OracleFailed, match="KeyError: 'licence'") as caught:
        label(oracle)
    assert len(oracle.asked) <= 5
    assert not caught.value.answers


def test_an_oracle_that_dies_halfway_is_reported():
    calls = iter(range(10))
    with pytest.raises(askless.OracleFailed, match="no longer answers") as caught:
        label(lambda x: next(calls) >= 0 and x.sum() > 1)
    assert len(caught.value.answers) == 10


def test_retries_are_bounded():
    tries = Counter()

    def oracle(x):
        tries[x.tobytes()] += 1
        return x.sum() > 1 if tries[x.tobytes()] == 3 and x[0] < 1 else None

    assert_never_wrong(label(oracle, retries=2), TRUTH)
    assert set(tries.values()) == {3}


def test_a_crash_means_no_only_while_it_is_declared(tmp_path):
    def oracle(x):
        assert x.sum() > 1
        return True

    assert_all_right(label(oracle, crash_means_no=True, journal=tmp_path / "j"), TRUTH)
    assert not label(oracle, journal=tmp_path / "j", budget=0).no.any()


def test_failures_from_before_the_declaration_stay_failures(tmp_path):
    options = {"journal": tmp_path / "j", "oracle_id": "solver"}
    with pytest.raises(askless.OracleFailed):
        label(lambda x: 1 / 0, **options)
    assert_all_right(label(lambda x: x.sum() > 1, crash_means_no=True, **options), TRUTH)


def test_a_time_out_means_no_only_if_declared():
    def oracle(x):
        time.sleep(0 if x[0] < 2 else 60)
        return True

    options = {"assume": askless.Monotone(-1), "timeout": 0.5}
    rows = [[0], [1], [2]]
    assert askless.label(rows, oracle, **options).verdicts.tolist() == [1, 1, 0]
    declared = askless.label(rows, oracle, timeout_means_no=True, **options)
    assert declared.verdicts.tolist() == [1, 1, -1]


def test_with_noise_declared_nearly_every_run_is_wholly_right():
    plain, right, calls = label(lambda x: x.sum() > 1).calls, 0, []
    for seed in range(40):
        try:
            labels = label(flipping(0.05, seed), noise=0.05)
        except askless.AssumptionViolated:
            continue
        right += (labels.yes == TRUTH).all()
        calls.append(labels.calls)
    assert right >= 38
    assert max(calls) <= 6 * plain


def test_without_noise_declared_asking_again_tells_a_flaky_oracle_from_a_wrong_assumption(tmp_path):
    blamed = Counter()
    for seed in range(10):
        try:
            label(flipping(0.1, seed), journal=tmp_path / str(seed))
        except askless.AssumptionViolated as error:
            blamed[type(error)] += 1
            assert ("flaky" in str(error)) == isinstance(error, askless.OracleFlaky)
            # The single answers on record are not trusted once noise is declared.
            resumed = label(flipping(0.1, 99), journal=tmp_path / str(seed), noise=0.1, delta=1e-4)
            assert_all_right(resumed, TRUTH)
    assert blamed[askless.OracleFlaky] >= 7
    with pytest.raises(askless.AssumptionViolated) as caught:
        label(lambda x: x @ x < 3)
    assert not isinstance(caught.value, askless.OracleFlaky)


def test_the_oracle_keeps_the_blas_threads_that_askless_does_without():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen = []
    with one_thread:
        assert threads() == {1}
    with threadpool_limits(2):
        label(lambda x: seen.append(threads()) or x.sum() > 1, budget=3)
        assert seen == [threads()] * 3 == [{2}] * 3


@pytest.mark.parametrize(
    ("options", "advice"),
    [({}, "Give noise="), ({"workers": 3}, "fewer workers"), ({"noise": 0.01}, "a higher rate")],
)
def test_the_advice_on_a_flaky_oracle_fits_the_run(options, advice, tmp_path):
    says = [True]
    options |= {"journal": tmp_path / "j", "audit": 0}
    askless.label(ROWS[:9, :1], lambda x: says[0], assume="convex", **options)
    says[0] = False
    with pytest.raises(askless.OracleFailed, match=advice) as caught:
        askless.label(ROWS[:9, :1], lambda x: says[0], assume="convex", **options)
    assert ("Give noise=" in str(caught.value)) == (advice == "Give noise=")
