"""Every interface, on small and large inputs, and how time and memory grow with the rows."""

import subprocess
import sys
import tempfile
import tracemalloc
from contextlib import chdir
from pathlib import Path

import numpy as np
import polars as pl

import askless
from askless.report import write_report
from benchmarks.measure import print_table, timed

ORACLE = """
import numpy as np
def linear(p): return np.cos(np.arange(len(p))) @ list(p.values()) > 0.3
def ball(p): return sum(value**2 for value in p.values()) < len(p) + 2
"""
LINEAR = ("--assume", "halfspace", "--python", "oracle.py:linear")


def python(*arguments):
    """The seconds that a fresh process takes."""

    def run():
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        errors = process.stderr.read()
        assert process.wait() == 0, errors.decode()

    return timed(run)[1]


def command(*arguments):
    return python("-m", "askless", *arguments)


def table(count, width, seed=0):
    values = np.random.default_rng(seed).normal(size=(count, width))
    return pl.DataFrame(values, [f"c{column}" for column in range(width)])


def linear(point):
    return np.cos(np.arange(len(point))) @ point > 0.3


def ask_and_tell(rows):
    study = askless.Study.for_labels(rows, assume="halfspace")
    while questions := study.ask():
        study.tell(questions[0].id, linear(questions[0].point))
    return study.result()


def polars_round_trip():
    Path("copy.csv").unlink(missing_ok=True)
    return timed(lambda: pl.read_csv("rows.csv").write_csv("copy.csv"))[1]


def labelling():
    """polars and the library are timed warm, in this process. The command starts its own."""
    ask_and_tell(table(100, 2).to_numpy())
    for count, width, digits in ((1000, 5, 17), (100_000, 10, 17), (10**6, 10, 17), (10**6, 10, 4)):
        frame, name = table(count, width).select(pl.all().round(digits)), f"{count}-{digits}"
        frame.write_csv("rows.csv")
        rows, journal = frame.to_numpy(order="c"), f"{name}.csv.journal"
        library = timed(askless.label, rows, linear, assume="halfspace")[1]
        by_command = command("label", "rows.csv", *LINEAR, "-o", f"{name}.csv")
        yield (
            f"{count:,} × {width}, {digits} decimals",
            library,
            timed(askless.label, rows, linear, assume="halfspace", journal=name)[1],
            timed(ask_and_tell, rows)[1],
            by_command,
            by_command / (2 * min(polars_round_trip(), polars_round_trip()) + library),
            command("verify", journal, f"{name}.csv"),
            command("report", journal),
        )


def regions():
    for count, width in ((1000, 3), (1000, 6), (10_000, 6)):
        frame = table(count, width)
        frame.filter((frame.to_numpy() ** 2).sum(axis=1) < width + 2).write_csv("good.csv")
        table(100 * count, width, seed=1).write_csv("points.csv")
        output = f"{count}-{width}.json"
        flags = ("--assume", "convex", "--python", "oracle.py:ball", "--bounds", "-6:6")
        yield (
            f"{count:,} × {width}",
            command("region", "good.csv", *flags, "--budget", 300, "-o", output),
            command("check", output, "points.csv", "-o", "out.csv"),
            command("export", output),
            command("verify", f"{output}.journal", output),
            command("report", f"{output}.journal"),
        )


def reports():
    for count, width in ((1_000_000, 6), (5000, 30), (2000, 200)):
        rows, journal = table(count, width).to_numpy(order="c"), f"report-{width}"
        labels = askless.label(rows, linear, assume="halfspace", budget=600, journal=journal)
        seconds = timed(write_report, journal, "report.html", result=labels)[1]
        yield f"{count:,} × {width}", seconds, Path("report.html").stat().st_size // 1000


def long_journals():
    frame = table(20_000, 6)
    frame.write_csv("rows.csv")
    rows = frame.to_numpy()
    answers = [linear(row) for row in rows[:5000]]
    frame.head(5000).with_columns(answer=np.array(answers)).write_csv("known.csv")
    frame.filter(np.array([linear(row) for row in rows])).tail(1000).write_csv("good.csv")
    monotone = ("monotone", "--up", "c0,c1,c5", "--down", "c2,c3,c4")
    for job, data in (("label", "rows.csv"), ("region", "good.csv")):
        for assume in (("halfspace",), ("convex",), monotone):
            journal, output = f"{job}-{assume[0]}", "out.csv" if job == "label" else "out.json"
            flags = (job, data, "--assume", *assume, "--python", "oracle.py:linear", "-o", output)
            command(*flags, "--journal", journal, "--known", "known.csv", "--budget", 20)
            opening = "import askless, sys; askless.Study.open(sys.argv[1]).ask()"
            resume, ask = python("-c", opening, journal), command("ask", journal, "-o", "q.csv")
            sheet = pl.read_csv("q.csv")
            said = [str(linear(row)) for row in sheet.select(frame.columns).to_numpy()]
            sheet.with_columns(answer=pl.Series(said, dtype=pl.String)).write_csv("told.csv")
            yield f"{job}, {assume[0]}", resume, ask, command("tell", journal, "told.csv")


def growth():
    """At a fixed budget, since a larger table rightly takes more calls to finish."""
    directions = np.sign(np.cos(np.arange(4))).astype(int)
    monotone = askless.Monotone(directions)
    assumptions = [
        askless.Halfspace(),
        askless.Convex(),
        monotone,
        askless.Convex() & monotone,
        askless.Halfspace() | monotone,
    ]
    for job, small in ((askless.label, 20_000), (askless.learn_region, 2000)):
        for assume in assumptions:
            seconds, peaks = [], []
            for count in (small, 10 * small):
                rows = table(count, 4).to_numpy(order="c")
                if job is askless.learn_region:
                    rows = rows[rows @ np.cos(np.arange(4)) > 0.3]
                seconds.append(timed(job, rows, linear, assume=assume, budget=150)[1])
                tracemalloc.start()
                job(rows, linear, assume=assume, budget=150)
                peaks.append(tracemalloc.get_traced_memory()[1])
                tracemalloc.stop()
            name = str(assume).partition("(")[0].replace("|", "or")
            yield job.__name__, name, seconds[0], seconds[1] / seconds[0], peaks[1] / peaks[0]


def main():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("oracle.py").write_text(ORACLE)
        print(f"`askless --help` takes {min(command('--help') for _ in range(3)):.2f} s.")
        header = ("Table", "Library", "With a journal", "Ask and tell", "Command")
        header += ("Command over (2 × polars + library)", "verify", "report")
        print_table("Labelling under a halfspace, in seconds", header, labelling())
        header = ("Examples", "region, 300 calls", "check, 100 points an example", "export")
        print_table("A convex region, in seconds", (*header, "verify", "report"), regions())
        print_table("A report, at up to 600 calls", ("Table", "Seconds", "Page, kB"), reports())
        header = ("Job", "Open and ask in Python", "askless ask", "askless tell")
        print_table("A journal of 5,000 answers, in seconds", header, long_journals())
    header = ("Job", "Assumption", "Seconds", "Time at 10× the rows", "Memory at 10×")
    print_table("Growth, at 150 calls", header, growth())


if __name__ == "__main__":
    main()
