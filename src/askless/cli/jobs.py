"""`askless label` and `askless region`."""

from __future__ import annotations

import re
import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from askless import api, oracles, tables
from askless.cli import console, oracle_flags, parsing, table_flags
from askless.cli.parsing import Flags
from askless.columns import Columns
from askless.errors import AssumptionViolated, InputError, OracleFailed
from askless.journal import Journal
from askless.oracles.credentials import MASK, masked, masked_url
from askless.results import Labels, Region, Result
from askless.results.wording import listed
from askless.runner import Progress
from askless.study import Study, opening
from askless.study.options import RunOptions

Opener = Callable[..., Any]


def label(given: Flags) -> None:
    path = given.pop("rows")
    output = given.pop("output") or ("-" if path == "-" else f"{Path(path).stem}.labels.csv")
    table = _read(path, given)
    check_files(given, path, output, rows=table.row_count)

    def write(labels: Labels) -> None:
        tables.write_labelled(table, output, *labels.marks())

    _run_job(opening.for_labels, table, table.columns, given, output, write)


def region(given: Flags) -> None:
    path, output = given.pop("examples"), given.pop("output")
    if path is None:
        table_flags.take_read_options(given)
        given |= table_flags.take_column_options(given)
        table, columns = None, given["columns"] or ()
    else:
        table = _read(path, given)
        columns = table.columns
    check_files(given, path, output, rows=None)
    _run_job(opening.for_region, table, columns, given, output, lambda r: Region.save(r, output))


def run(
    open_session: Opener,
    data: Any,
    oracle: oracles.Oracle,
    given: Flags,
    shown: Columns | None = None,
) -> Result:
    """Run the oracle under the flags that are left, with a progress bar on a terminal."""
    options, watch = dict(given), None
    with ExitStack() as stack:
        if address := options.pop("dask"):
            options["executor"] = stack.enter_context(oracles.dask_executor(address))
        if oracle.automatic and sys.stderr.isatty() and not console.is_quiet():
            watch = stack.enter_context(_progress_bar(options["budget"]))
        if hasattr(signal, "siginterrupt"):  # polars makes a read at the prompt sit out Ctrl-C
            signal.siginterrupt(signal.SIGINT, True)
        stack.enter_context(console.oracle_prints_to_stderr())
        return api.run(open_session, data, oracle, RunOptions.of(options), watch, shown)


def _read(path: str, given: Flags) -> tables.Table:
    if path == "-" and given["prompt"]:
        raise InputError(
            "--prompt reads your answers from standard input: give the table as a file"
        )
    options = table_flags.take_read_options(given)
    table = tables.read_table(path, **table_flags.take_column_options(given), options=options)
    for note in table.notes:
        console.note(note)
    return table


def check_files(given: Flags, path: str | None, output: str, rows: int | None) -> None:
    """Before any paid call: each file can be written, and none replaces another."""
    if "-" in (given["journal"], given["report"]) or (output == "-" and given["as_json"]):
        raise InputError("only one of the output and the --json summary can go to standard output")
    if given["journal"] is None:
        on_disk = output != "-" and not output.startswith("/dev/")
        given["journal"] = f"{output}.journal" if on_disk else "askless.journal"
    script = (given["python"] or "").rpartition(":")[0]
    others = [path, given["known"], script if script.endswith(".py") else None]
    if Path(given["journal"]).is_file():
        with (
            suppress(InputError),
            closing(Journal.existing(given["journal"], only_read=True)) as old,
        ):
            others += map(str, old.inputs())  # a journal that cannot be read is refused later
    tables.check_output(output, [*others, given["journal"]], rows=rows)
    if given["report"]:
        tables.check_output(given["report"], [*others, given["journal"], output])


def _run_job(
    open_session: Opener,
    data: Any,
    columns: Sequence[str],
    flags: Flags,
    output: str,
    write: Callable[[Any], None],
) -> None:
    given = dict(flags)
    report, by_hand, _ = given.pop("report"), given.pop("by_hand"), given.pop("as_json")
    given["bounds"] = parsing.by_column(given["bounds"], "--bounds", columns, parsing.interval)
    columns = columns or [*(given["bounds"] or ()), *(given.get("levels") or ())]
    for name in ("steps", "margin"):
        given[name] = parsing.by_column(given[name], f"--{name}", columns, float)
    given["assume"] = parsing.take_assumption(given, columns)
    with console.oracle_prints_to_stderr():
        oracle = oracle_flags.take_oracle(given, "--by-hand", needed=not by_hand)
    opened = False

    def open_and_announce(*arguments: Any, **options: Any) -> Any:
        nonlocal opened
        session, opened = open_session(*arguments, **options), True
        session.history.journal.set_command(_command_line())
        console.note(f"The oracle gets: {listed(session.history.task.columns.names)}.")
        return session

    try:
        if oracle is not None:
            result = run(open_and_announce, data, oracle, given)
        elif given.pop("budget") is not None:
            raise InputError("--budget limits one run of an oracle: by hand, ask -n sets the pace")
        else:
            del given["dask"]
            with Study(open_and_announce(data, RunOptions.of(given))) as study:
                result = study.result()
    except (AssumptionViolated, OracleFailed):
        if opened:
            _write_report(given["journal"], report, None)
        raise
    except KeyboardInterrupt as interrupt:
        if (so_far := getattr(interrupt, "result", None)) is not None:
            write(so_far)
            close(so_far, output, flags)
        raise
    write(result)
    close(result, output, flags)


def _command_line() -> list[str]:
    """As it was typed, but with no credential: a header is kept only if it names a variable."""
    words, kept = click.get_current_context().obj, []
    for before, word in zip(["", *words], words, strict=False):
        is_header = before == "--header" or word.startswith("--header=")
        name, _, value = word.partition(":")
        names_variable = re.fullmatch(r"\s*([A-Za-z]+ )?\$\{?\w+\}?\s*", value)
        if is_header:
            kept.append(word if names_variable else f"{name}: {MASK}")
        elif before == "--url" or word.startswith("--url="):
            address = word.removeprefix("--url=")
            kept.append(word.removesuffix(address) + masked_url(address))
        else:
            kept.append(masked(word))
    return kept


def close(result: Result, output: str, given: Flags) -> None:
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
    console.summarise("\n".join(lines), facts, given["as_json"], output)


def _write_report(journal: str, path: str | None, result: Any) -> None:
    if path is not None:
        from askless.report import write_report

        write_report(journal, path, result=result)


@contextmanager
def _progress_bar(budget: int | None) -> Iterator[Callable[[Progress], None]]:
    from tqdm import tqdm

    due = time.monotonic() + 0.5

    def watch(progress: Progress) -> None:
        nonlocal due
        bar.update(progress.calls - bar.n)
        if (start := time.monotonic()) >= due:
            bar.set_postfix_str(progress.describe())
            due = start + max(0.5, 20 * (time.monotonic() - start))  # at most 5% of the time

    with tqdm(total=budget, unit=" calls", leave=False, dynamic_ncols=True) as bar:
        yield watch
