"""Every command, with its help. Each imports its work when it runs, so that help is instant."""

from __future__ import annotations

from typing import Any

import click
from click import argument, option

from askless import __version__
from askless.cli import flags, oracle_flags, table_flags
from askless.cli.flags import FILE, output
from askless.cli.minimize import minimize

_job = flags.together(
    flags.assumption,
    oracle_flags.oracle,
    option("--by-hand", is_flag=True, help="No oracle: set up the journal for ask and tell."),
    table_flags.columns,
    flags.space,
    flags.study,
    option("--report", type=FILE, help="Also write an HTML report."),
    table_flags.reading,
    flags.summary,
)


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def askless() -> None:
    """Label a whole table, or learn a safe region, from very few calls to a yes/no test.

    \b
    Examples:
      askless demo
      askless label rows.csv --assume halfspace --command './test.sh {temp} {load}' -o labels.csv
      askless region good.csv --assume convex --python sim.py:works --budget 500 -o region.json

    \b
    Exit codes: 0 done or budget spent, 1 a check failed, 2 bad input,
    3 assumption violated, 4 oracle failed, 130 interrupted.
    """


@askless.command()
def demo() -> None:
    """Run three jobs on real data, check them against the truth, and leave a report."""
    from askless.cli import demo

    demo.run()


@askless.command()
@argument("rows", type=FILE)
@output("The labelled table: .csv, .tsv, .parquet, .xlsx or - [ROWS.labels.csv].")
@option(
    "--synthesize/--no-synthesize", default=True, help="Ask about made-up points, or rows only."
)
@_job
def label(**given: Any) -> None:
    """Give every row of a table a yes or a no.

    \b
    Examples:
      askless label rows.csv --assume halfspace --python model.py:approves -o labels.csv
      askless label runs.csv --assume monotone --up memory,cores --down load \\
          --command './load-test.sh {memory} {cores} {load}' --workers 8 -o labels.csv
    """
    from askless.cli import jobs

    jobs.label(given)


@askless.command()
@argument("examples", type=FILE, required=False)
@output("The region.", "region.json")
@option("--epsilon", type=float, metavar="P", help="Stop at a coverage of 1 - P [0.01].")
@option("--check-examples", is_flag=True, help="Ask about each example that the region leans on.")
@_job
def region(**given: Any) -> None:
    """Learn a region with no false positives from good examples.

    \b
    Examples:
      askless region good.csv --assume convex --python grid.py:feasible --budget 500
      askless region --bounds temp=20:90,ph=4:9 --assume convex --prompt
    """
    from askless.cli import jobs

    jobs.region(given)


askless.add_command(minimize)


@askless.command()
@argument("region", type=FILE)
@argument("points", type=FILE)
@output("The labelled table.", "-")
@table_flags.reading
@flags.summary
def check(**given: Any) -> None:
    """Label points with a saved region, without any call.

    \b
    Example:
      askless check region.json points.csv -o labels.csv
    """
    from askless.cli import regions

    regions.check(**given)


@askless.command()
@argument("record", metavar="REGION", type=FILE)
@output("A .json, .lp or .txt file; for limits, also .csv or .xlsx.", "-")
@option("--format", type=click.Choice(["text", "json", "lp"]), help="[by the output's suffix]")
@option("--max-rows", type=int, help="The most inequalities or limits [50], or boxes [all].")
@option("--around", multiple=True, metavar="A=VALUE", help="Safe ranges around this point instead.")
@option("--limits", metavar="A", help="A table of how far this monotone column may go instead.")
@option("--where", multiple=True, metavar="A=VALUE", help="Only for these levels or values.")
@flags.quiet
def export(**given: Any) -> None:
    """Write what is proved yes as inequalities, boxes, limits or safe ranges.

    A journal, of labels too, may stand for the region.

    \b
    Examples:
      askless export region.json -o constraints.lp
      askless export region.json --around temp=60,ph=7
      askless export labels.csv.journal --max-rows 5
      askless export labels.csv.journal --limits batch --where dtype=fp16
    """
    from askless.cli import regions

    regions.export(**given)


@askless.command()
@argument("journal", type=FILE)
@option("-n", "count", type=int, default=1, show_default=True, help="The most questions.")
@option("--pending", is_flag=True, help="Write the unanswered questions again, and no new ones.")
@output("The sheet to fill in.", "-")
@flags.quiet
def ask(**given: Any) -> None:
    """Write a sheet of questions to answer by hand.

    \b
    Example:
      askless label rows.csv --assume convex --by-hand --journal lab.journal
      askless ask lab.journal -n 8 -o questions.csv
    """
    from askless.cli import by_hand

    by_hand.ask(**given)


@askless.command()
@argument("journal", type=FILE)
@argument("sheet_file", metavar="SHEET", type=FILE)
@option("--correct", is_flag=True, help="Let these answers replace opposite ones.")
@table_flags.reading
@flags.summary
def tell(**given: Any) -> None:
    """Record a sheet's answers: yes, no, skip, or empty for later.

    \b
    Example:
      askless tell lab.journal questions.csv
    """
    from askless.cli import by_hand

    by_hand.tell(**given)


@askless.command()
@argument("journal", type=FILE)
@flags.summary
def status(**given: Any) -> None:
    """Say what a journal has proved so far, and what is pending.

    \b
    Example:
      askless status labels.csv.journal
    """
    from askless.cli import records

    records.status(**given)


@askless.command()
@argument("journal", type=FILE)
@output("The table of answers.", "-")
@flags.quiet
def answers(**given: Any) -> None:
    """List a journal's answers, as a table that --known reads.

    \b
    Example:
      askless answers labels.csv.journal -o answers.csv
    """
    from askless.cli import by_hand

    by_hand.answers(**given)


@askless.command()
@argument("record", metavar="JOURNAL", type=FILE)
@option("--row", type=int, metavar="N", help="A row of the table, counting from 0.")
@option("--at", multiple=True, metavar="A=VALUE", help="Any point.")
@flags.summary
def why(**given: Any) -> None:
    """Show a label, and the answers behind it. A region may stand for the journal.

    \b
    Examples:
      askless why labels.csv.journal --row 17
      askless why region.json --at temp=60,ph=7
    """
    from askless.cli import records

    records.why(**given)


@askless.command()
@argument("journal", type=FILE)
@argument("labels", type=FILE)
@table_flags.reading
@flags.summary
def verify(**given: Any) -> None:
    """Check every label, or a region, against the answers. No oracle is needed.

    \b
    Examples:
      askless verify labels.csv.journal labels.csv
      askless verify region.json.journal region.json
      askless verify region.json checked-points.csv
    """
    from askless.cli import records

    records.verify(**given)


@askless.command()
@argument("journal", type=FILE)
@output("The page.", "report.html")
@option("--columns", multiple=True, metavar="A,B", help="Those to offer [the 32 that matter most].")
@option("--through", multiple=True, metavar="A=VALUE", help="Where slices pass [a typical yes].")
@option("--seconds", type=float, metavar="S", help="The most time for areas [about 1].")
@flags.quiet
def report(**given: Any) -> None:
    """Draw a journal as one HTML page that works offline.

    \b
    Example:
      askless report labels.csv.journal -o report.html
    """
    from askless.cli import records

    records.report(**given)


@askless.command()
@argument("table", type=FILE)
@option("--tree", is_flag=True, help="Print the whole decision tree. Needs no oracle.")
@oracle_flags.oracle
@flags.study
@table_flags.reading
@flags.summary
def identify(**given: Any) -> None:
    """Find which candidate in a 0/1 table is the truth.

    Rows are candidates and columns are tests.
    The oracle gets `test`, the position of a test's column counting from 0, and its `name`.

    \b
    Examples:
      askless identify faults.csv --command './run-test.sh {name}'
      askless identify faults.csv --tree
    """
    from askless.cli import finite

    finite.identify(given)


@askless.command()
@argument("table", type=FILE)
@option("--time-limit", type=float, default=10.0, show_default=True, help="Seconds for all.")
@table_flags.reading
@flags.summary
def measure(**given: Any) -> None:
    """Compute the papers' measures of a 0/1 table of concepts.

    \b
    Example:
      askless measure faults.csv
    """
    from askless.cli import finite

    finite.measure(**given)


@askless.command()
@argument("name", required=False)
@option("--figures", type=click.Path(), metavar="FOLDER", help="Where to draw [askless-figures].")
@flags.summary
def reproduce(**given: Any) -> int:
    """Check the claims of both papers, or the one that is named.

    \b
    Example:
      askless reproduce --figures figures
    """
    from askless.cli import papers

    return papers.reproduce(**given)


@askless.command()
@argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a completion script for your shell.

    \b
    Example:
      eval "$(askless completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(askless, {}, "askless", "_ASKLESS_COMPLETE", f"{shell}_source")
