import pytest

from askless.answers import Answer, Failure
from askless.errors import InputError
from askless.oracles import Server

YES, NO, FAILED = Answer.YES, Answer.NO, Answer.FAILED


@pytest.fixture
def server(script, pids):
    """A server for x > 0, which never flushes, and runs `special` in its place when y is 1."""

    def server(special="pass", start="pass"):
        return Server(
            script(f"""
            import json, os, sys, time
            with open({str(pids.path)!r}, "a") as file:
                print(os.getpid(), file=file)
            {start}
            for line in sys.stdin:
                point = json.loads(line)
                if point["y"] == 1:
                    {special}
                else:
                    print("yes" if point["x"] > 0 else "no")
            """)
        )

    return server


def test_one_process_answers_every_question(ask, server, pids):
    outcomes = ask(server(), *[(1, 0), (-1, 0)] * 50)
    assert [outcome.answer for outcome in outcomes] == [YES, NO] * 50
    assert len(pids.all()) == 1 and not pids.alive()


def test_a_shell_loop(ask):
    loop = Server(
        ["sh", "-c", "while read line; do case $line in *-*) echo no;; *) echo 1;; esac; done"]
    )
    assert [o.answer for o in ask(loop, (1, 0), (-1, 0))] == [YES, NO]


def test_a_slow_start_and_a_banner_do_not_count(ask, server):
    oracle = server(start="time.sleep(1.2); print('yes')")
    assert [o.answer for o in ask(oracle, (-1, 0), (1, 0), timeout=1)] == [NO, YES]


@pytest.mark.parametrize(
    ("special", "cause"),
    [
        ("time.sleep(1.5); print('yes')", Failure.TIMEOUT),
        ("1 / 0", Failure.CRASH),
        ("os.kill(os.getpid(), 9)", Failure.CRASH),
        ("sys.exit()", Failure.OTHER),
        ("print('yes'); print('yes')", Failure.OTHER),
        ("print(1); time.sleep(0.2); print('no')", Failure.OTHER),
        ("print(1); 1 / 0", Failure.OTHER),
        ("print('solving'); time.sleep(0.2); print('yes')", Failure.OTHER),
        ("print(json.dumps(dict(answer=True, point=dict(x=5, y=1))))", Failure.OTHER),
        ("print('x' * 3_000_000, end=''); time.sleep(600)", Failure.OTHER),
    ],
)
def test_trouble_fails_one_call_and_never_reaches_the_next(ask, server, pids, special, cause):
    outcomes = ask(server(special), (1, 0), (0, 1), (-1, 0), (1, 0), timeout=1)
    assert [outcome.answer for outcome in outcomes] == [YES, FAILED, NO, YES]
    assert outcomes[1].cause is cause
    assert len(pids.all()) == 2 and not pids.alive()


@pytest.mark.parametrize(
    "special", ["print(json.dumps(dict(answer=True, point=point)))", "print('yes'); sys.exit()"]
)
def test_a_reply_may_repeat_the_point_or_be_the_last(ask, server, special):
    assert [o.answer for o in ask(server(special), (0.1, 1), (-1, 0))] == [YES, NO]


def test_a_server_that_cannot_start_can_never_mean_no(ask, server):
    [outcome] = ask(server(start="raise OSError('no licence')"), (0, 0))
    assert outcome.cause is Failure.OTHER and "no licence" in outcome.detail
    with pytest.raises(InputError, match="no-such-program"):
        ask(Server("no-such-program"))
