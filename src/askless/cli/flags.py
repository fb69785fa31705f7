"""The flags that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click
from click import option

from askless.cli import console

Decorator = Callable[[Any], Any]
FILE = click.Path(allow_dash=True, readable=False)  # for completion; the reader names any trouble


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def output(help: str, default: str | None = None) -> Decorator:
    return option("-o", "--output", type=FILE, default=default, show_default=True, help=help)


quiet = option(
    "-q",
    "--quiet",
    is_flag=True,
    expose_value=False,
    callback=lambda _context, _flag, value: console.set_quiet(value),
    help="Print nothing but results and errors.",
)
summary = together(
    option("--json", "as_json", is_flag=True, help="Print the summary as JSON, alone."), quiet
)

reading = together(
    option("--separator", metavar="SIGN", help="Between cells, such as ';' or tab."),
    option("--decimal", metavar="MARK", help="The decimal mark: '.' or ','."),
    option("--header-row", type=int, metavar="N", help="The header's line; 0 if there is none."),
    option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    option("--encoding", metavar="NAME", help="Of a text file, if not UTF-8."),
)

assumption = together(
    option(
        "--assume",
        required=True,
        metavar="A",
        help="halfspace, convex or monotone; join them with & (both hold) or | (one holds).",
    ),
    option("--up", multiple=True, metavar="A,B", help="Monotone: more of these never hurts."),
    option("--down", multiple=True, metavar="A,B", help="Monotone: more of these never helps."),
)

space = together(
    option("--columns", multiple=True, metavar="A,B", help="What the oracle reads [all numbers]."),
    option(
        "--bounds",
        multiple=True,
        metavar="A=LOW:HIGH",
        help="Where the oracle may be asked; LOW:HIGH for all columns [the box of the data].",
    ),
    option("--steps", multiple=True, metavar="A=STEP", help="The grid of made-up points."),
    option("--margin", multiple=True, metavar="A=SIZE", help="How far a value may be misread."),
)

oracle = together(
    option("--python", metavar="FILE.py:FUNCTION", help="Oracle: a function of a dict."),
    option("--command", metavar="TEMPLATE", help="Oracle: a command with {column} placeholders."),
    option("--server", metavar="COMMAND", help="Oracle: a program that answers line by line."),
    option("--url", metavar="URL", help="Oracle: an HTTP endpoint that takes JSON."),
    option("--prompt", is_flag=True, help="Oracle: you, at the terminal."),
    option("--no-code", type=int, metavar="N", help="With --command: exit 0 is yes, N is no."),
    option(
        "--header", multiple=True, metavar="'NAME: VALUE'", help="With --url; reads $VARIABLES."
    ),
    option("--vectorized", is_flag=True, help="With --python: it takes --workers points at once."),
    option("--workers", type=int, default=1, metavar="N", help="Calls in flight at once."),
    option("--processes", is_flag=True, help="Run a Python oracle in processes, not threads."),
    option("--dask", metavar="ADDRESS", help="Run calls on this Dask scheduler."),
    option("--timeout", type=float, metavar="SECONDS", help="End a call that takes longer."),
    option("--retries", type=int, metavar="N", help="Try a failed call again [0]."),
    option("--timeout-means-no", is_flag=True, help="Count a time-out as a no."),
    option("--crash-means-no", is_flag=True, help="Count a crash as a no."),
    option("--noise", type=float, metavar="P", help="The share of answers flipped at random."),
)

study = together(
    option("--budget", type=int, metavar="N", help="The most calls in this run."),
    option("--audit", type=int, metavar="N", help="Calls that test the assumption [30]."),
    option("--delta", type=float, metavar="P", help="The allowed chance of error [0.05]."),
    option("--journal", type=FILE, help="Keeps every answer, and resumes [OUTPUT.journal]."),
    option("--oracle-id", metavar="NAME", help="Ties the journal to its oracle."),
    option("--known", type=FILE, help="A table of earlier results, with an answer column."),
    option("--seed", type=int, metavar="N", help="The same seed gives the same questions [0]."),
)

job = together(
    assumption,
    oracle,
    option("--by-hand", is_flag=True, help="No oracle: set up the journal for ask and tell."),
    space,
    study,
    option("--report", type=FILE, help="Also write an HTML report."),
    reading,
    summary,
)
