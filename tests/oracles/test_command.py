import json
import os
import signal
import subprocess
import sys
import time
from urllib.parse import unquote

import psutil
import pytest

from askless.answers import Answer, Failure
from askless.columns import Columns, Levels
from askless.errors import InputError
from askless.oracles import Command

YES, NO, FAILED = Answer.YES, Answer.NO, Answer.FAILED


def sh(source, **options):
    return Command(["sh", "-c", source], **options)


def test_values_arrive_as_arguments_and_as_json(ask, script, tmp_path):
    seen = tmp_path / "seen"
    program = script(f"""
        import json, sys
        json.dump([sys.argv[1:], json.load(sys.stdin)], open({str(seen)!r}, "w"))
        print("yes")
    """)
    columns = ("temp (C)", "it's.n", "$(exit)")
    rest = """ {temp (C)} --n={it's.n} '{"a": {"b": {$(exit)}}}' {} '{print $1}' ${HOME} {{z}} ;"""
    described = Columns.of_numbers(columns).with_steps([0, 1, 0])
    [outcome] = ask(Command(program + rest), (0.1, 3, 1e-7), columns=described)
    assert outcome.answer is YES
    assert json.loads(seen.read_text()) == [
        ["0.1", "--n=3", '{"a": {"b": 0.0000001}}', "{}", "{print $1}", "${HOME}", "{z}", ";"],
        dict(zip(columns, (0.1, 3, 1e-7), strict=True)),
    ]


def test_awk(ask):
    oracle = Command("""awk 'BEGIN { print ({x} + {y} > 3) ? "yes" : "no"; {exit} }'""")
    assert [o.answer for o in ask(oracle, (1.5, 2), (0.5, 2))] == [YES, NO]


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("echo {Speed}", "did you mean {speed}"),
        ("sh -c 'echo {sped} 1'", "did you mean {speed}"),
        ("echo '{ speed }'", "did you mean {speed}"),
        ("echo {speed:.2f}", "did you mean {speed}"),
        ("sh -c 'echo {x2} 1'", "did you mean {x1}"),
        ("echo --load={load}", "the columns are"),
        ("echo '{load}'", "the columns are"),
        ("echo ${speed}", "shell's variable"),
        ("no-such-program {speed}", "no-such-program"),
        ("{speed}", "start with a program"),
        ("echo 'open", "closing quotation"),
        ("echo {speed} | grep -q 1", "no shell"),
        (" ", "names a program"),
    ],
)
def test_a_bad_template_is_refused_before_any_call(ask, template, message):
    with pytest.raises(InputError, match=message):
        ask(Command(template), columns=Columns.of_numbers(["speed", "x1"]))


@pytest.mark.parametrize(
    ("source", "no_code", "answer", "cause"),
    [
        ("echo no; echo PASS; echo", None, YES, None),
        (r"printf 'yes\r\n0\r\n'", None, NO, None),
        (r"printf '\377\nskip'", None, Answer.SKIP, None),
        ("echo yes; echo done", None, FAILED, Failure.OTHER),
        ("true", None, FAILED, Failure.OTHER),
        ("echo no; exit 1", None, FAILED, Failure.CRASH),
        ("echo yes; kill -9 $$", None, FAILED, Failure.CRASH),
        ("echo 1; (sleep 0.1; echo no) &", None, NO, None),
        ("echo no", "any", YES, None),
        ("kill -SEGV $$", "any", NO, None),
        ("exit 125", "any", Answer.SKIP, None),
        ("no-such-program", "any", FAILED, Failure.OTHER),
        ("echo 0.7", 3, YES, None),
        ("echo skip", 3, Answer.SKIP, None),
        ("echo skip; exit 3", 3, Answer.SKIP, None),
        ("echo no", 3, FAILED, Failure.OTHER),
        ("echo 0", 3, FAILED, Failure.OTHER),
        ("echo PASS; exit 3", 3, FAILED, Failure.OTHER),
        ("echo FAIL; exit 3", 3, NO, None),
        ("echo limit exceeded >&2; exit 3", 3, NO, None),
        ("exit 1", 3, FAILED, Failure.CRASH),
        ("no-such-program", 1, FAILED, Failure.OTHER),
        ("no-such-program || exit 1", 1, FAILED, Failure.OTHER),
        ("yes log | head -c 20000000; echo; echo no", None, NO, None),
        ("yes", None, FAILED, Failure.OTHER),
        ("yes >&2", 1, FAILED, Failure.OTHER),
        (r"head -c 2000000 /dev/zero | tr '\0' ' '; echo yes", None, FAILED, Failure.OTHER),
    ],
)
def test_output_and_exit_codes(ask, source, no_code, answer, cause):
    [outcome] = ask(sh(source, no_code=no_code), (0, 0))
    assert (outcome.answer, outcome.cause) == (answer, cause)
    assert len(outcome.detail) < 5000


@pytest.mark.parametrize(
    ("source", "shown", "cause"),
    [
        ("import absent_module", "absent_module", Failure.OTHER),
        ("def (", "SyntaxError", Failure.OTHER),
        ("1 / 0", "ZeroDivisionError", Failure.CRASH),
    ],
)
def test_a_script_that_dies_is_not_a_no(ask, script, source, shown, cause):
    [outcome] = ask(Command(script(source), no_code=1), (0, 0))
    assert (outcome.answer, outcome.cause) == (FAILED, cause)
    assert shown in outcome.detail


@pytest.mark.parametrize("no_code", [0, 256, True, "1"])
def test_no_code_must_be_an_exit_code(no_code):
    with pytest.raises(InputError, match="exit code"):
        Command("true", no_code=no_code)


@pytest.mark.parametrize("start", ["", "trap '' TERM;", "trap 'exit 0' TERM;"])
def test_a_time_out_ends_every_process(ask, pids, start):
    source = f"{start} echo yes; sleep 600 & echo $! $$ >> {pids.path}; wait"
    [outcome] = ask(sh(source), (0, 0), timeout=0.5)
    assert (outcome.answer, outcome.cause) == (FAILED, Failure.TIMEOUT)
    assert len(pids.all()) == 2 and not pids.alive()


def test_a_time_out_ends_a_descendant_in_another_group(ask, pids, script):
    program = script(f"""
        import subprocess
        child = subprocess.Popen(["sleep", "600"], start_new_session=True)
        with open({str(pids.path)!r}, "w") as file:
            print(child.pid, file=file)
        child.wait()
    """)
    assert ask(Command(program), (0, 0), timeout=1.5)[0].cause is Failure.TIMEOUT
    assert pids.all() and not pids.alive()


def test_a_background_process_neither_blocks_the_answer_nor_stays(ask, pids):
    [outcome] = ask(sh(f"sleep 600 & echo $! > {pids.path}; echo yes"), (0, 0), timeout=0.9)
    assert outcome.answer is YES
    assert pids.all() and not pids.alive()


def test_a_large_input_need_not_be_read(ask):
    wide = Columns.of_numbers(f"column {i}" for i in range(9000))
    assert ask(Command("echo yes"), [0.5] * 9000, columns=wide)[0].answer is YES
    assert ask(sh("tail -c 2 | grep -c }"), [0.5] * 9000, columns=wide)[0].answer is YES


def test_calls_leak_no_file(ask):
    before = psutil.Process().num_fds()
    ask(Command("echo yes"), *[(0, 0)] * 20)
    assert psutil.Process().num_fds() <= before


@pytest.mark.parametrize(
    ("number", "workers"), [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGKILL, 2)]
)
def test_commands_end_with_the_run(pids, number, workers):
    source = f"""
import signal, time, numpy as np
from askless.columns import Columns
from askless.oracles import *
signal.signal(signal.SIGINT, signal.default_int_handler)
oracle = Command("sh -c 'sleep 600 & echo $! >> {pids.path}; wait'")
with open_workers(oracle, Columns.of_numbers("x"), workers={workers}) as workers:
    for future in [workers.submit(np.zeros((1, 1))) for _ in range({workers})]:
        while not future.done():  # polls as the runner does: a signal may go to another thread
            time.sleep(0.05)
"""
    with subprocess.Popen([sys.executable, "-c", source], stderr=subprocess.DEVNULL) as run:
        try:
            pids.wait_for(workers)
            time.sleep(0.5)  # a command can print before its guard has been told about it
            os.kill(run.pid, number)
            assert run.wait(30) == -number
        finally:
            run.kill()
    assert not pids.alive()


@pytest.mark.parametrize(
    "rest",
    [
        "--token {}",
        "--api-key={}",
        "--password 'a {}'",
        "DB_PASSWORD={}",
        "-H 'Authorization: Bearer {}'",
        "-H 'X-Api-Key: {}'",
        "-u me:{}",
        "https://me:{}@host/path",
        "'https://host/?a=1&access_token={}&b=2'",
        """'{{"secret": "{}"}}'""",
    ],
)
def test_credentials_stay_out_of_ids_and_details(ask, rest):
    first, second = (Command(f"echo {{x}} {rest.format(s)}") for s in ("hunter2", "other"))
    assert first.oracle_id != second.oracle_id
    assert first.oracle_id == Command(f"echo {{x}} {rest.format('hunter2')}").oracle_id
    assert first.format_1_id == second.format_1_id == first.oracle_id.rpartition(" #")[0]
    assert "hunter2" not in repr(first) + ask(first, (0, 0))[0].detail


def test_an_ordinary_command_is_its_own_id():
    text = "sim --key {x} --max-tokens 5 --author me --bypass=1 -d '{\"key\": {y}}' http://h/?v=2"
    assert Command(text).oracle_id == text


def test_a_masked_setting_is_not_trusted_from_an_old_journal():
    assert Command("t.sh --config-key loose").format_1_id is None


@pytest.mark.parametrize(
    ("source", "passes", "no_code", "answer"),
    [
        ("echo log; echo .5", "< 1", None, YES),
        ("echo 1", "< 1", None, NO),
        ("echo 0", "< 1", 3, YES),
        ("echo 1; exit 3", "< 1", 3, NO),
        ("echo inf", "< 1", None, NO),
        ("echo nan", "< 1", None, FAILED),
        ("""echo '{"a": 2, "b": true}'""", "a>1,b", None, YES),
        (r"""printf 'log\n{\n  "a": 2\n}\n'""", "a>2", None, NO),
        ("""echo '{"a": 2}'""", "a>2,b", None, FAILED),
        ("""echo '{"a": true, "b": false}'""", None, None, NO),
    ],
)
def test_measurements(ask, source, passes, no_code, answer):
    assert ask(sh(source, no_code=no_code), (0, 0), passes=passes)[0].answer is answer


def test_a_number_asks_for_passes(ask):
    assert "passes" in ask(sh("echo 3.5"), (0, 0))[0].detail


ODD = ["New York", "a'; touch hit; '", 'b"$(touch hit)`touch hit`\\', "", "*\n{x} é&c=../"]


@pytest.mark.parametrize(
    ("template", "read"),
    [
        (["./keep", "{city}"], str),
        (["./keep", "--city={city}"], lambda text: text.removeprefix("--city=")),
        (["sh", "-c", "./keep {city}"], str),
        (["env", "bash", "-ec", 'true "it\'s" && ./keep "{city}"'], str),
        (["sh", "-c", "./keep '{city}'"], str),
        (["./keep", '{"city": "{city}"}'], lambda text: json.loads(text)["city"]),
        (["./keep", '{"city": {city}}'], lambda text: json.loads(text)["city"]),
        (["./keep", "http://h/?a={city}&b"], lambda text: unquote(text[12:].split("&")[0])),
    ],
)
def test_text_stays_text(ask, tmp_path, monkeypatch, template, read):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "keep").write_text("#!/bin/sh\nprintf '%s\\0' \"$@\" >> kept; echo yes")
    (tmp_path / "keep").chmod(0o755)
    ask(
        Command(template),
        *[[at] for at in range(len(ODD))],
        columns=Columns((Levels("city", ODD),)),
    )
    assert list(map(read, (tmp_path / "kept").read_text().split("\0")[:-1])) == ODD
    assert not (tmp_path / "hit").exists()


@pytest.mark.parametrize(
    "template",
    [
        ["awk", 'BEGIN { print ("{city}" == "a") }'],
        ["sh", "-c", "eval ./run {city}"],
        ["sh", "-c", """awk 'BEGIN { print "{city}" }'"""],
        ["sh", "-c", 'test "$(./run "{city}")"'],
    ],
)
def test_text_that_code_cannot_hold_is_refused_before_any_call(ask, template):
    ask(Command(template), columns=Columns((Levels("city", ["fp16", "3.10"]),)))
    with pytest.raises(InputError, match="argument of its own"):
        ask(Command(template), columns=Columns((Levels("city", ["Oslo", ODD[2]]),)))


def test_many_workers_fit_a_low_limit_on_open_files_or_it_is_named():
    source = """
import resource, numpy as np
from askless.columns import Columns
from askless.errors import InputError
from askless.oracles import *
def run(limits):
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    oracle = Command("sh -c 'sleep 1; echo yes'")
    with open_workers(oracle, Columns.of_numbers("x"), workers=16) as w:
        print({f.result()[0].answer.value for f in [w.submit(np.zeros((1, 1))) for _ in range(16)]})
run((64, 256))
try:
    run((64, 64))
except InputError as error:
    print(error)
"""
    worked, refused = subprocess.check_output(
        [sys.executable, "-c", source], text=True
    ).splitlines()
    assert worked == "{'yes'}" and "the limit is 64" in refused
