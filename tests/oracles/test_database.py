"""The journal's file under a live run, on odd drives, and when the fault is ours."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

import askless
from askless.journal.database import Database

# Meddles with its own journal at the 7th call, and reports each call before it waits.
RUN = """
import shutil, sys, numpy as np, askless
from askless.report import write_report
calls = 0
def oracle(x):
    global calls
    calls += 1
    if calls == 7:
        exec(sys.argv[1])
    print(calls, flush=True)
    sys.stdin.readline()
    return x.sum() > 1
rows = np.random.default_rng(0).normal(size=(300, 3))
askless.label(rows, oracle, assume="halfspace", journal="j")
"""
NO_LOCKS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
enum { F_GETLK = 5, F_SETLK = 6 };
#define WITHOUT_LOCKS(name) int name(int file, int command, void *argument) { \\
    if (command == F_SETLK || command == F_GETLK) { errno = atoi(getenv("ERRNO")); return -1; } \\
    return ((int (*)(int, int, void *))dlsym(RTLD_NEXT, #name))(file, command, argument); }
WITHOUT_LOCKS(fcntl)
WITHOUT_LOCKS(fcntl64)
"""


@pytest.mark.parametrize("meddling", ["write_report('j', 'r.html')", "shutil.copy('j', 'copy')"])
def test_a_run_that_reads_its_own_journal_loses_nothing(tmp_path, cli, meddling):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", RUN, meddling], cwd=tmp_path, **pipes) as run:
        while (call := int(run.stdout.readline())) <= 20:
            if call == 8:
                cli("status", tmp_path / "j")
                with pytest.raises(askless.InputError, match="in use"):
                    askless.Study.open(tmp_path / "j")
            run.stdin.write(b"\n")
        run.kill()
    with askless.Study.open(tmp_path / "j") as study:
        assert len(study.answers) == 20


def test_a_reader_in_the_same_process_leaves_the_lock_in_place(tmp_path):
    with closing(Database(tmp_path / "j", exclusive=True)) as run:
        run.run("CREATE TABLE answers AS SELECT 7")
        run.settle()
        with closing(Database(tmp_path / "j", exclusive=False)) as reader:
            reader.reach_past_locks()
            assert reader.run("SELECT * FROM answers") == [(7,)]
        outside = "import sqlite3; sqlite3.connect('j', timeout=0).execute('PRAGMA user_version')"
        done = subprocess.run([sys.executable, "-c", outside], cwd=tmp_path, capture_output=True)
        assert b"locked" in done.stderr
        assert run.run("PRAGMA fullfsync") == [(1,)]


def test_a_bug_is_not_called_damage(tmp_path, monkeypatch):
    with closing(Database(tmp_path / "j", exclusive=False)) as database:
        with pytest.raises(askless.InputError, match="bug in askless") as caught:
            database.run("SELEC 1")
        assert "damaged" not in str(caught.value)
    monkeypatch.setattr(sqlite3, "connect", lambda: None)
    with pytest.raises(TypeError):
        askless.label(np.eye(2), lambda x: True, assume="halfspace", journal=tmp_path / "j")


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="preloads a library")
def test_a_drive_without_locks_is_named(tmp_path):
    (tmp_path / "no_locks.c").write_text(NO_LOCKS)
    build = ["cc", "-shared", "-fPIC", "-o", "no_locks.so", "no_locks.c", "-ldl"]
    subprocess.run(build, cwd=tmp_path, check=True)
    source = """
import errno, os
from askless.journal.database import Database, InputError
for number in (errno.ENOSYS, errno.ENOLCK):
    os.environ["ERRNO"] = str(number)
    try:
        Database("j", exclusive=True).run("CREATE TABLE t (c)")
    except InputError as error:
        print(error)
"""
    env = os.environ | {"LD_PRELOAD": str(tmp_path / "no_locks.so")}
    printed = subprocess.check_output([sys.executable, "-c", source], cwd=tmp_path, env=env)
    assert printed.count(b"has no file locks") == printed.count(b"local disk") == 2
