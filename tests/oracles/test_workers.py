import importlib.util
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from askless.answers import Answer, Failure
from askless.errors import InputError, OracleFailed
from askless.oracles import Command, PerWorker, Server, as_oracle, dask_executor, open_workers

YES, NO, FAILED = Answer.YES, Answer.NO, Answer.FAILED


def together(workers, xs):
    futures = [workers.submit(np.array([[x, 0.0]])) for x in xs]
    return [future.result(60)[0] for future in futures]


def noting(pids):
    """A function that adds its process to `pids`, and that pickles without this module."""
    path = str(pids.path)

    def note():
        with open(path, "a") as file:
            print(os.getpid(), file=file)

    return note


@pytest.fixture(scope="module")
def process_pool():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.parametrize("own_executor", [False, True])
def test_threads_run_side_by_side_with_one_oracle_each(xy, own_executor):
    meeting, built = threading.Barrier(4), []

    def build():
        built.append(home := threading.get_ident())
        return lambda p: meeting.wait(30) >= 0 and home == threading.get_ident() and p["x"] > 3

    with ThreadPoolExecutor(4) as pool:
        executor = pool if own_executor else None
        with open_workers(PerWorker(build), xy, workers=4, executor=executor) as workers:
            assert (workers.capacity, workers.batch) == (4, 1)
            assert [o.answer for o in together(workers, range(8))] == [NO] * 4 + [YES] * 4
        assert pool.submit(abs, -1).result() == 1
    assert len(built) == 4


def test_one_worker_is_the_calling_thread(xy):
    home = threading.get_ident()
    with open_workers(as_oracle(lambda p: threading.get_ident() == home), xy) as workers:
        assert workers.submit(np.zeros((1, 2))).result(0)[0].answer is YES


def test_processes_build_once_each_and_may_print(xy, pids, capfd):
    note = noting(pids)
    oracle = PerWorker(lambda: note() or (lambda p: print("no", sys.stdin.read()) or p["x"] > 3))
    with open_workers(oracle, xy, workers=2, processes=True) as workers:
        assert [o.answer for o in together(workers, range(8))] == [NO] * 4 + [YES] * 4
    assert len(set(pids.all()) - {os.getpid()}) == len(pids.all()) == 2
    assert not pids.alive() and not capfd.readouterr().out


def test_a_process_is_replaced_after_a_time_out_or_a_crash(ask, pids):
    note = noting(pids)

    def test(point):
        note()
        if point["x"] == 1:
            time.sleep(600)
        if point["x"] == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return 1 / point["x"] > 0

    outcomes = ask(test, (1, 0), (2, 0), (0, 0), (3, 0), timeout=0.5)
    assert [o.cause for o in outcomes] == [Failure.TIMEOUT, Failure.CRASH, Failure.CRASH, None]
    assert "signal 9" in outcomes[1].detail and "ZeroDivisionError" in outcomes[2].detail
    assert len(set(pids.all())) == 3 and not pids.alive()


def test_building_is_outside_the_time_out(ask):
    oracle = PerWorker(lambda: time.sleep(0.7) or (lambda p: True))
    assert ask(oracle, (0, 0), timeout=0.5)[0].answer is YES


@pytest.mark.parametrize("processes", [False, True])
def test_a_failed_build_can_never_mean_no(ask, processes):
    [outcome] = ask(PerWorker(lambda: 1 / 0), (0, 0), processes=processes)
    assert outcome.cause is Failure.OTHER and "ZeroDivisionError" in outcome.detail


def test_an_oracle_that_cannot_travel_is_refused_before_any_call(ask, process_pool):
    lock = threading.Lock()
    for options in ({"processes": True}, {"timeout": 1}, {"executor": process_pool}):
        with pytest.raises(InputError, match="PerWorker"):
            ask(lambda p: lock.locked(), **options)

    class FailsToLoad:
        def __call__(self, point):
            return True

        def __reduce__(self):
            return int, ("not a number",)

    with pytest.raises(InputError, match="not a number"):
        ask(FailsToLoad(), processes=True)


def test_a_function_whose_module_is_not_on_the_path_travels_whole(ask, tmp_path, monkeypatch):
    path = tmp_path / "plug_in.py"
    path.write_text("def limit(): return 1\ndef test(p): return p['x'] > limit()")
    spec = importlib.util.spec_from_file_location("plug_in", path)
    monkeypatch.setitem(sys.modules, "plug_in", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    assert [o.answer for o in ask(module.test, (2, 0), (0, 0), timeout=30)] == [YES, NO]


def test_a_script_needs_no_main_guard_and_exits_past_a_hung_thread(tmp_path):
    (tmp_path / "main.py").write_text("""
import time, numpy as np
from askless.columns import Columns
from askless.oracles import *
print("ran")
LIMIT, columns = 1, Columns.of_numbers("x", named=False)
def test(point): return point[0] > LIMIT
with open_workers(as_oracle(test), columns, processes=True) as workers:
    print(workers.submit(np.array([[2.0]])).result()[0].answer.value)
with open_workers(as_oracle(lambda p: time.sleep(600)), columns, workers=2) as workers:
    workers.submit(np.array([[2.0]]))
    time.sleep(0.1)
""")
    printed = subprocess.check_output([sys.executable, tmp_path / "main.py"], timeout=60)
    assert printed.split() == [b"ran", b"yes"]


@pytest.mark.parametrize("kind", ["command", "server", "process", "pool"])
def test_leaving_ends_calls_in_flight_and_none_of_them_is_an_answer(xy, pids, kind, request):
    hang = f"trap 'echo no; exit 1' TERM; sleep 600 & echo $! >> {pids.path}; wait"
    note = noting(pids)
    oracle, options = Command(["sh", "-c", hang], no_code=1), {}
    if kind == "server":
        oracle = Server(["sh", "-c", f"read line; {hang}"])
    if kind == "process":
        oracle, options = as_oracle(lambda p: note() or time.sleep(600)), {"processes": True}
    if kind == "pool":
        options = {"executor": request.getfixturevalue("process_pool")}
    with open_workers(oracle, xy, workers=2, **options) as workers:
        futures = [workers.submit(np.zeros((1, 2))) for _ in range(2)]
        pids.wait_for(2)
    assert [future.result(0)[0].cause for future in futures] == [Failure.OTHER] * 2
    assert not pids.alive()


@pytest.mark.skipif(
    "threading.current_thread() is not threading.main_thread()", reason="needs signal handlers"
)
def test_what_a_thread_returns_after_ctrl_c_is_no_answer(ask):
    def test(point):
        if point["x"]:
            signal.raise_signal(signal.SIGINT)  # which would also end the program that it runs
        return False

    previous = signal.signal(signal.SIGINT, lambda *_: None)  # as if the main thread were busy
    try:
        outcomes = ask(test, (0, 0), (1, 0), (0, 0), workers=2)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert [(o.answer, o.cause) for o in outcomes] == [
        (NO, None),
        (FAILED, Failure.OTHER),
        (NO, None),
    ]
    assert signal.set_wakeup_fd(-1) == -1


def test_a_process_pool_takes_lambdas_and_keeps_one_oracle_for_each_worker(xy, pids, process_pool):
    note = noting(pids)
    oracle = PerWorker(lambda: note() or (lambda p: p["x"] > 3))
    with open_workers(oracle, xy, workers=2, executor=process_pool) as workers:
        assert [o.answer for o in together(workers, range(8))] == [NO] * 4 + [YES] * 4
    assert 1 <= len(pids.all()) == len(set(pids.all()) - {os.getpid()})


def test_a_time_out_holds_on_an_executor(ask, process_pool):
    options = {"executor": process_pool, "timeout": 0.5}
    outcomes = ask(lambda p: time.sleep(p["x"]) or True, (600, 0), (0, 0), **options)
    assert [(o.answer, o.cause) for o in outcomes] == [(FAILED, Failure.TIMEOUT), (YES, None)]


def test_a_broken_pool_gives_failures(ask):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        outcomes = ask(lambda p: os._exit(1), (0, 0), (0, 0), executor=pool)
    assert all(o.cause is Failure.OTHER and "BrokenProcessPool" in o.detail for o in outcomes)


@pytest.mark.parametrize(
    "options",
    [{"workers": bad} for bad in (0, 1.5, True, "2", 10**6)]
    + [{"timeout": bad} for bad in (0, -1, float("nan"), "5")]
    + [{"executor": "threads"}],
)
def test_bad_options_are_named(ask, options):
    with pytest.raises(InputError, match=next(iter(options))):
        ask(lambda p: True, **options)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        yield cluster


def test_dask_survives_a_killed_worker_and_asks_every_repeat(xy, pids, cluster, tmp_path):
    note, go = noting(pids), str(tmp_path / "go")

    def test(point):
        note()
        while not os.path.exists(go):
            time.sleep(0.01)
        return point["x"] > 0

    with (
        dask_executor(cluster.scheduler_address) as executor,
        open_workers(as_oracle(test), xy, workers=8, executor=executor) as workers,
    ):
        futures = [workers.submit(np.array([[x, 0.0]])) for x in [0, 1] * 4]
        pids.wait_for(2)
        os.kill(pids.all()[0], signal.SIGKILL)
        open(go, "w").close()
        assert [future.result(60)[0].answer for future in futures] == [NO, YES] * 4
    assert len(pids.all()) == 9


def test_dask_ends_the_servers_of_a_run(xy, pids, cluster):
    oracle = Server(["sh", "-c", f"echo $$ >> {pids.path}; while read line; do echo yes; done"])
    with (
        dask_executor(cluster.scheduler_address) as executor,
        open_workers(oracle, xy, workers=2, executor=executor) as workers,
    ):
        assert [o.answer for o in together(workers, range(6))] == [YES] * 6
        # Workers on another machine cannot see the run's folder, and are told in this way.
        executor.release(workers._run.token)
        assert pids.all() and not pids.alive()


def test_a_bad_dask_address_is_refused():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="no Dask scheduler"), dask_executor("nonsense://"):
        pass


def test_a_lost_dask_scheduler_ends_the_run(xy, tmp_path):
    pytest.importorskip("distributed")
    source = """
import asyncio, distributed
async def serve():
    async with distributed.Scheduler(host="127.0.0.1:0", dashboard_address="127.0.0.1:0") as s:
        print(s.address, flush=True)
        await s.finished()
asyncio.run(serve())
"""
    with subprocess.Popen([sys.executable, "-c", source], stdout=subprocess.PIPE) as scheduler:
        try:
            with (
                dask_executor(scheduler.stdout.readline().decode().strip()) as executor,
                open_workers(as_oracle(bool), xy, workers=2, executor=executor) as workers,
            ):
                pending = workers.submit(np.zeros((1, 2)))
                scheduler.kill()
                for future in (lambda: pending, lambda: workers.submit(np.zeros((1, 2)))):
                    with pytest.raises(OracleFailed, match="Dask scheduler"):
                        future().result(30)
        finally:
            scheduler.kill()


@pytest.mark.parametrize("workers", [1, 2])
def test_an_oracle_may_fork_and_end_children(cli, tmp_path, workers):
    (tmp_path / "rows.csv").write_text("x\n" + "\n".join(map(str, range(8))))
    (tmp_path / "rule.py").write_text("""
import multiprocessing, os, signal, sys, time
forking = multiprocessing.get_context("fork")
def test(point):
    with forking.Pool(1) as pool:
        size = pool.apply(abs, [point["x"]])
    for code in (-signal.SIGTERM, 7):
        if not (child := os.fork()):
            sys.exit(7) if code == 7 else time.sleep(60)
        if code < 0:
            os.kill(child, signal.SIGTERM)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == code
    return size > 3
""")
    flags = ["--assume", "monotone", "--up", "x", "--python", "rule.py:test", "-o", "-"]
    rows = cli("label", "rows.csv", *flags, "--workers", workers, timeout=60).stdout.split()[1:]
    assert [row.split(",")[1] for row in rows] == ["no"] * 4 + ["yes"] * 4
