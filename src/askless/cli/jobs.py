"""`askless label` and `askless region`."""

from __future__ import annotations

import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, cast

from askless import api, oracles, tables
from askless.cli import console, parsing
from askless.cli.parsing import Flags
from askless.errors import AssumptionViolated, InputError
from askless.results import Labels, Region
from askless.study import opening
from askless.study.options import Options
from askless.study.session import Session

_RUNNING = ("workers", "processes", "timeout")


def label(given: Flags) -> None:
    path, as_json = given.pop("rows"), given.pop("as_json")
    output = given.pop("output") or ("-" if path == "-" else f"{Path(path).stem}.labels.csv")
    table = _read(path, given)
    _check_files(given, path, output, as_json, rows=len(table.values))
    labels = cast(Labels, _run_job(opening.for_labels, table, table.columns, given))
    tables.write_labelled(table, output, labels.verdicts, labels.asked)
    _close(labels, output, as_json, given)


def region(given: Flags) -> None:
    path, output, as_json = given.pop("examples"), given.pop("output"), given.pop("as_json")
    if path is None:
        parsing.take_read_options(given)
        table, columns = None, parsing.names(given["columns"])
        given["columns"] = columns or None
    else:
        table = _read(path, given)
        columns = list(table.columns)
    _check_files(given, path, output, as_json, rows=None)
    learned = cast(Region, _run_job(opening.for_region, table, columns, given))
    learned.save(output)
    _close(learned, output, as_json, given)


def run(
    open_session: Callable[..., Session], data: Any, oracle: oracles.Oracle, given: Flags
) -> Labels | Region:
    """Run the oracle under the flags that are left, with a progress bar on a terminal."""
    options = dict(given)
    with ExitStack() as stack:
        if address := options.pop("dask"):
            options["executor"] = stack.enter_context(oracles.dask_executor(address))
        if oracle.automatic and sys.stderr.isatty() and not console.is_quiet():
            options["watch"] = stack.enter_context(_progress_bar(options["budget"]))
        if hasattr(signal, "siginterrupt"):  # polars makes a read at the prompt sit out Ctrl-C
            signal.siginterrupt(signal.SIGINT, True)
        stack.enter_context(console.oracle_prints_to_stderr())
        return api.run(open_session, data, oracle=oracle, **options)


def _read(path: str, given: Flags) -> tables.Table:
    if path == "-" and given["prompt"]:
        raise InputError(
            "--prompt reads your answers from standard input: give the table as a file"
        )
    columns = parsing.names(given.pop("columns")) or None
    table = tables.read_table(path, columns=columns, options=parsing.take_read_options(given))
    for note in table.notes:
        console.note(note)
    return table


def _check_files(
    given: Flags, path: str | None, output: str, as_json: bool, rows: int | None
) -> None:
    """Before any paid call: each file can be written, and none replaces another."""
    if "-" in (given["journal"], given["report"]) or (output == "-" and as_json):
        raise InputError("only one of the output and the --json summary can go to standard output")
    if given["journal"] is None:
        on_disk = output != "-" and not output.startswith("/dev/")
        given["journal"] = f"{output}.journal" if on_disk else "askless.journal"
    script = (given["python"] or "").rpartition(":")[0]
    others = [path, given["known"], script if script.endswith(".py") else None]
    tables.check_output(output, [*others, given["journal"]], rows=rows)
    if given["report"]:
        tables.check_output(given["report"], [*others, given["journal"], output])


def _run_job(
    open_session: Callable[..., Session], data: Any, columns: Sequence[str], flags: Flags
) -> Labels | Region:
    given = dict(flags)
    report, by_hand = given.pop("report"), given.pop("by_hand")
    given["bounds"] = parsing.by_column(given["bounds"], "--bounds", columns, parsing.interval)
    columns = columns or list(given["bounds"] or ())
    for name in ("steps", "margin"):
        given[name] = parsing.by_column(given[name], f"--{name}", columns, float)
    given["assume"] = parsing.take_assumption(given, columns)
    with console.oracle_prints_to_stderr():
        oracle = parsing.take_oracle(given, "--by-hand", needed=not by_hand)
    try:
        if oracle is not None:
            return run(open_session, data, oracle, given)
        if given["budget"] is not None:
            raise InputError("--budget limits one run of an oracle: by hand, ask -n sets the pace")
        options = {name: given[name] for name in given.keys() - {*_RUNNING, "dask"}}
        with closing(open_session(data, Options.of(options))) as session:
            return session.result(lifetime=True)
    except AssumptionViolated:
        _write_report(given["journal"], report, None)
        raise


def _close(result: Labels | Region, output: str, as_json: bool, given: Flags) -> None:
    journal = given["journal"]
    _write_report(journal, given["report"], result)
    begun = result.calls or not given["by_hand"]
    lines = [
        result.summary() if begun else "Nothing is answered yet.",
        f"Wrote {output}. Every answer is in {journal}.",
    ]
    if output == "-":
        lines[-1] = f"Every answer is in {journal}."
    if given["by_hand"] and result.stop == "budget":
        quoted = shlex.quote(journal)
        lines.append(
            f"Next: askless ask {quoted} -n 8 -o questions.csv, fill in the answer column, then "
            f"askless tell {quoted} questions.csv. This command then writes the result again."
        )
    facts = result.facts() | {"output": output, "journal": journal}
    console.summarise("\n".join(lines), facts, as_json, output)


def _write_report(journal: str, path: str | None, result: Labels | Region | None) -> None:
    if path is not None:
        from askless.report import write_report

        write_report(journal, path, result=result)


@contextmanager
def _progress_bar(budget: int | None) -> Iterator[Callable[[Session], None]]:
    from tqdm import tqdm

    due = time.monotonic() + 0.5

    def watch(session: Session) -> None:
        nonlocal due
        bar.update(session.calls - bar.n)
        if (start := time.monotonic()) >= due:
            bar.set_postfix_str(session.job.progress())
            due = start + max(0.5, 20 * (time.monotonic() - start))  # at most 5% of the time

    with tqdm(total=budget, unit=" calls", leave=False, dynamic_ncols=True) as bar:
        yield watch
