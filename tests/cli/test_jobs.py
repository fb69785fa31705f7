"""The command line, in real processes."""

import contextlib
import json
import os
import pty
import shlex
import signal
import subprocess
import sys
import termios
import time
from functools import partial

import highspy
import numpy as np
import polars as pl
import pytest

ORACLE = """
import os
def linear(p):
    print("chatter"); os.write(1, b"more chatter\\n")
    return p["temp"] + 10 * p["cores"] > 90
def disc(p): return (p["temp"] - 50) ** 2 + 25 * (p["cores"] - 4) ** 2 < 400
def hangs(p):
    if os.path.exists("called"): os.kill(os.getpid(), 2)
    open("called", "w").close()
    return linear(p)
"""
LINEAR = ("--assume", "halfspace", "--python", "sim.py:linear")


@pytest.fixture(autouse=True)
def rows(tmp_path):
    rng = np.random.default_rng(0)
    ids = [f"{number:04}" for number in range(400)]
    temp, cores = rng.uniform(20, 80, 400).round(1), rng.integers(1, 9, 400)
    table = pl.DataFrame({"run": ids, "temp": temp, "cores": cores})
    table.write_csv(tmp_path / "rows.csv")
    (tmp_path / "sim.py").write_text(ORACLE)
    return table


def assert_right(path):
    table = pl.read_csv(path)
    truth = table["temp"] + 10 * table["cores"] > 90
    assert table["askless_label"].to_list() == ["yes" if yes else "no" for yes in truth]


def test_label_writes_resumes_and_verifies(cli, tmp_path):
    first = json.loads(
        cli("label", "rows.csv", *LINEAR, "-o", "out.csv", "--budget", 6, "--json").stdout
    )
    assert (first["calls"], first["stop"]) == (6, "budget")
    assert "400 rows" in cli("label", "rows.csv", *LINEAR, "-o", "out.csv").stdout
    assert_right(tmp_path / "out.csv")
    written, given = ((tmp_path / name).read_text() for name in ("out.csv", "rows.csv"))
    assert [line.rsplit(",", 2)[0] for line in written.splitlines()] == given.splitlines()
    assert "400 claims" in cli("verify", "out.csv.journal", "out.csv").stdout
    for lie, message in (("no,inferred", "do not force"), ("yes,asked", "never asked")):
        (tmp_path / "lie.csv").write_text(written.replace("yes,inferred", lie, 1))
        assert message in cli("verify", "out.csv.journal", "lie.csv", code=1).stderr


def test_a_command_through_pipes_with_exit_codes(cli, tmp_path):
    command = "awk 'BEGIN { exit !({temp} + 10 * {cores} > 90) }'"
    flags = (
        "--assume",
        "monotone",
        "--up",
        "temp,Cores",
        "--no-code",
        1,
        "--workers",
        2,
        "--quiet",
    )
    done = cli(
        "label", "-", "--command", command, *flags, input=(tmp_path / "rows.csv").read_text()
    )
    assert done.stderr == ""
    assert_right(done.stdout.encode())


def test_answers_are_reused_as_known_results(cli, tmp_path):
    cli("label", "rows.csv", *LINEAR, "-o", "out.csv")
    cli("answers", "out.csv.journal", "-o", "known.csv")
    cli("label", "rows.csv", *LINEAR, "-o", "again.csv", "--known", "known.csv", "--budget", 0)
    assert_right(tmp_path / "again.csv")


def test_a_violation_hands_out_no_label(cli, tmp_path):
    flags = ("--assume", "halfspace", "--python", "sim.py:disc", "-o", "out.csv")
    assert "still allow: convex" in cli("label", "rows.csv", *flags, code=3).stderr
    assert not (tmp_path / "out.csv").exists()
    cli("status", "out.csv.journal", code=3)


def test_each_command_that_a_violation_suggests_can_be_pasted(cli, tmp_path):
    flags = ("--python", "sim.py:linear", "-o", "out.csv")
    refuted = cli("label", "rows.csv", "--assume", "monotone(temp up, cores down)", *flags, code=3)
    commands = [shlex.split(line) for line in refuted.stderr.splitlines() if "  askless" in line]
    assert [command[-1] for command in commands[:2]] == ["none", "halfspace"]
    for command in commands[:2]:
        cli(*command[1:])
    assert_right(tmp_path / "out.csv")


def test_a_script_that_dies_on_import_is_never_a_no(cli, tmp_path):
    (tmp_path / "broken.py").write_text("import no_such_solver")
    flags = ("--command", f"{sys.executable} broken.py", "--no-code", 1, "--journal", "j")
    assert "no_such_solver" in cli("label", "rows.csv", "--assume", "convex", *flags, code=4).stderr
    assert json.loads(cli("status", "j", "--json").stdout)["answers"] == 0


def test_ctrl_c_keeps_everything(cli):
    flags = ("--assume", "halfspace", "--python", "sim.py:hangs", "--journal", "j")
    restore = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    cli("label", "rows.csv", *flags, code=130, preexec_fn=restore)
    assert json.loads(cli("status", "j", "--json").stdout)["answers"] == 1


@pytest.mark.parametrize("oracle", [("--prompt",), ("--server", "sleep 600", "--workers", "2")])
def test_ctrl_c_ends_a_wait_at_once(tmp_path, oracle):
    command = [sys.executable, "-m", "askless", "label", "rows.csv", "--assume", "convex", *oracle]
    restore = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, preexec_fn=restore) as run:
        while not (tmp_path / "rows.labels.csv.journal-wal").exists() and run.poll() is None:
            time.sleep(0.05)
        time.sleep(0.5)
        run.send_signal(signal.SIGINT)
        try:
            assert run.wait(timeout=30) == 130
        finally:
            run.kill()


def test_a_person_can_skip_and_undo(cli, tmp_path):
    (tmp_path / "one.csv").write_text("t\n1\n")
    (tmp_path / "two.csv").write_text("a,b\n0,1\n1,0\n")
    flags = ("--assume", "halfspace", "--prompt", "-o", "-", "--journal")
    assert "unknown" in cli("label", "one.csv", *flags, "j1", input="what\nskip\n").stdout
    assert "yes" not in cli("label", "two.csv", *flags, "j2", input="y\nundo\nn\nn\n").stdout
    cli("label", "two.csv", *flags, "j3", input="y\n", code=130)


def test_a_terminal_gets_a_progress_bar_and_no_colour_on_request(tmp_path):
    def on_terminal(*arguments, **variables):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, 80))
        command, shown = [sys.executable, "-m", "askless", *arguments], b""
        with subprocess.Popen(command, cwd=tmp_path, stderr=theirs, env=os.environ | variables):
            os.close(theirs)
            with contextlib.suppress(OSError):
                while chunk := os.read(ours, 4096):
                    shown += chunk
        os.close(ours)
        return shown

    assert b" calls" in on_terminal("label", "rows.csv", *LINEAR)
    assert b"\x1b[" in on_terminal("status", "missing", NO_COLOR="")
    assert b"\x1b[" not in on_terminal("status", "missing", NO_COLOR="1")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--columns", "tmep"), "Did you mean 'temp'"),
        (("--bounds", "temp=30:90"), "outside the bounds"),
        (("--bounds", "temp=0-90"), "like temp=20:90"),
        (("--assume", "monotone"), "--up and --down"),
        (("--assume", "halfspace&convex"), "not supported"),
        (("--command", "true"), "exactly one"),
        (("--no-code", "1"), "goes with --command"),
        (("-o", "rows.csv"), "would replace"),
        (("-o", "missing/out.csv"), "does not exist"),
        (("--journal", "rows.csv"), "not a journal"),
        (("--budgte", "3"), "--budget"),
    ],
)
def test_a_mistake_is_named_before_any_call(cli, flags, message):
    done = cli("label", "rows.csv", *LINEAR, *flags, code=2)
    assert message in done.stderr
    assert "chatter" not in done.stderr


def test_a_region_is_learned_checked_verified_and_exported(cli, tmp_path, rows):
    good = (pl.col("temp") - 50) ** 2 + 25 * (pl.col("cores") - 4) ** 2 < 400
    rows.filter(good).write_csv(tmp_path / "good.csv")
    flags = ("--assume", "convex", "--python", "sim.py:disc", "--bounds", "temp=0:100,cores=0:9")
    assert (
        json.loads(cli("region", "good.csv", *flags, "--budget", 80, "--json").stdout)["calls"]
        <= 80
    )
    cli("verify", "region.json.journal", "region.json")
    cli("check", "region.json", "rows.csv", "-o", "checked.csv")
    cli("verify", "region.json", "checked.csv")
    checked = pl.read_csv(tmp_path / "checked.csv")
    assert set(checked.filter(good)["askless_label"]) == {"yes"}
    assert "yes" not in checked.filter(~good)["askless_label"]

    cli("export", "region.json", "-o", "safe.lp")
    solver = highspy.Highs()
    solver.silent()
    solver.readModel(str(tmp_path / "safe.lp"))
    solver.changeColCost(0, -1)
    solver.run()
    temp, cores = solver.getSolution().col_value
    assert temp > 68
    assert (temp - 50) ** 2 + 25 * (cores - 4) ** 2 < 400
    exported = json.loads(cli("export", "region.json", "--format", "json", "--max-rows", 6).stdout)
    assert len(exported["b"]) <= 6
    assert "<= temp <=" in cli("export", "region.json", "--around", "temp=50,cores=4").stdout


def test_a_monotone_region_of_switches_reads_as_sufficient_sets(cli, tmp_path):
    (tmp_path / "good.csv").write_text("a,b,c\n1,1,1\n")
    flags = ("--assume", "monotone", "--up", "a,b,c", "--bounds", "0:1", "--no-code", 1)
    cli("region", "good.csv", *flags, "--command", "test {a}{c} = 11")
    assert cli("export", "region.json").stdout.splitlines()[1:] == ["  a = 1 and c = 1"]


def test_identify_names_what_it_cannot_tell_apart(cli, tmp_path):
    table = "fault;hum;leak;heat;note\nfuse;0;no;0;a\npump;1;Yes;0.0;\nseal;1;yes;0;\nfan;1;no;1;\n"
    (tmp_path / "faults.csv").write_text(table)
    flags = ("--command", "test {name} != heat", "--no-code", 1, "--json")
    assert json.loads(cli("identify", "faults.csv", *flags).stdout)["candidates"] == [
        "pump",
        "seal",
    ]
    assert "fuse" in cli("identify", "faults.csv", "--tree").stdout


def test_help_and_completion_load_nothing_heavy(cli):
    loaded = cli("label", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Examples" in loaded.stdout
    assert "numpy" not in loaded.stderr
    assert "_ASKLESS_COMPLETE" in cli("completion", "bash").stdout
    typing = {"_ASKLESS_COMPLETE": "bash_complete", "COMP_WORDS": "askless lab", "COMP_CWORD": "1"}
    assert "label" in cli(env=os.environ | typing).stdout


def test_the_demo_checks_itself(cli, tmp_path):
    shown = cli("demo").stdout
    assert "0 unknown" in shown
    assert "shows 0 wrong labels" in shown
    assert " and 0 of the " in shown
    assert "is refuted" in shown and "estimated)" in shown
    assert "rows decided" in (tmp_path / "askless-demo.html").read_text()


def test_why_cites_answers_for_a_row_and_for_any_point(cli):
    cli("label", "rows.csv", *LINEAR, "--journal", "j", "--audit", 0)
    assert cli("why", "j", "--row", 3).stdout.startswith("Row 3 (temp=")
    said = cli("why", "j", "--at", "temp=30,cores=2").stdout
    assert "no, forced by" in said and " at temp=" in said


def test_a_summary_prints_in_a_narrow_encoding(cli, tmp_path):
    (tmp_path / "ε.csv").write_text("ε,b\n1,2\n3,1\n", encoding="utf-8")
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert (
        "The oracle gets"
        in cli("label", "ε.csv", "--assume", "convex", "--by-hand", env=narrow).stderr
    )
