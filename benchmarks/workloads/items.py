"""Two real tests of which items are needed: a job's grants in SQLite, and gcc's switches."""

import functools
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

GRANTS = [f"{verb}_t{t}_c{c}" for verb in ("read", "update") for t in range(9) for c in range(8)]
_VERBS = {sqlite3.SQLITE_READ: "read", sqlite3.SQLITE_UPDATE: "update"}
_JOB = (
    "select a.c1, sum(b.c4) from t2 a join t5 b on a.c0 = b.c2 where b.c7 > 0 group by 1",
    "update t7 set c3 = c5 + 1 where c0 in (select c6 from t0)",
)


def job_runs(grants):
    """Whether a reporting job runs under SQLite's authorizer with these grants. It needs 9."""

    def authorize(action, table, column, *_):
        denied = action in _VERBS and f"{_VERBS[action]}_{table}_{column}" not in grants
        return sqlite3.SQLITE_DENY if denied else sqlite3.SQLITE_OK

    with closing(sqlite3.connect(":memory:")) as database:
        for table in range(9):
            database.execute(f"create table t{table}({','.join(f'c{c}' for c in range(8))})")
        database.set_authorizer(authorize)
        try:
            for statement in _JOB:
                database.execute(statement)
        except sqlite3.DatabaseError:
            return False
    return True


# A type pun, a Kahan sum and a check for NaN: three independent ways to be miscompiled.
_PROGRAM = r"""
int printf(const char*, ...);
__attribute__((noipa)) int pun(int *i, float *f) { *i = 1; *f = 0.f; return *i; }
__attribute__((noipa)) float kahan(float x, int n) { float s = 0, c = 0;
  for (int i = 0; i < n; i++) { float y = x - c, t = s + y; c = (t - s) - y; s = t; } return s; }
__attribute__((noipa)) int isn(double x) { return x != x; }
int main(void) { int v; volatile double z = 0;
  printf("%d %.0f %d\n", pun(&v, (float*)&v), kahan(0.1f, 1000000), isn(z / z)); }
"""
_OTHER_FLAGS = """
associative-math reciprocal-math finite-math-only no-signed-zeros no-trapping-math no-math-errno
cx-limited-range tracer unroll-loops web rename-registers gcse-sm gcse-las ipa-pta sched-pressure
sched-spec-load tree-loop-if-convert variable-expansion-in-unroller live-range-shrinkage
ira-loop-pressure modulo-sched isolate-erroneous-paths-attribute conserve-stack
"""


def gcc_flags():
    """The switches that -O3 adds to -O1, those of fast math, and some more."""

    def enabled(level):
        listing = subprocess.check_output(["gcc", level, "-Q", "--help=optimizers"], text=True)
        return set(re.findall(r"^\s+-f([\w-]+)\s+\[enabled\]", listing, re.MULTILINE))

    names = (enabled("-O3") - enabled("-O1")) | set(_OTHER_FLAGS.split())
    return [f"-f{name}" for name in sorted(names)]


def miscompiles(flags):
    """Whether the program prints something wrong when built with -O1 and these switches."""
    return _output(tuple(flags)) != "0 100000 1\n"


@functools.cache
def _output(flags):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        build = ["gcc", "-O1", "-w", *flags, "-xc", "-", "-o", program]
        subprocess.run(build, input=_PROGRAM, text=True, check=True, capture_output=True)
        return subprocess.run([program], capture_output=True, text=True, check=False).stdout
