"""`askless minimize`. Its work is imported when it runs, so that help is instant."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import argument, option

from askless.cli import flags, oracle_flags
from askless.cli.flags import FILE
from askless.errors import InputError

if TYPE_CHECKING:
    from askless.oracles import Oracle


@click.command()
@argument("items", type=FILE)
@flags.output("Each set, one item on a line, with a blank line between sets [ITEMS.minimal.txt].")
@option("--all", "--all-sets", "all_sets", is_flag=True, help="Find every minimal set.")
@option(
    "--keep",
    type=click.Choice(["yes", "no"]),
    default="yes",
    help="The answer that a set must keep: no, for a test that fails [yes].",
)
@oracle_flags.oracle
@option(
    "--exit-code", is_flag=True, help="With --command: 0 is yes, 125 is skip, any other end is no."
)
@option("--passes", metavar="TEST", help="For an oracle that gives a number, such as '>4'.")
@option("--budget", type=int, metavar="N", help="The most calls in this run.")
@option("--audit", type=int, metavar="N", help="Calls that test whether it is monotone [4].")
@option("--delta", type=float, metavar="P", help="With --noise: the chance of an error [0.05].")
@option("--journal", type=FILE, help="Keeps every answer, and resumes [OUTPUT.journal].")
@option("--oracle-id", metavar="NAME", help="Names the oracle, and vouches it is unchanged.")
@option("--known", type=FILE, help="Earlier results, as askless answers writes them.")
@option("--seed", type=int, metavar="N", help="The same seed gives the same audit [0].")
@option("--report", type=FILE, help="Also write an HTML report.")
@flags.summary
def minimize(**given: Any) -> None:
    """Find which few of many items a test needs.

    ITEMS is a file with one on each line, or - for standard input. A Python function gets a list of
    the chosen ones. A command gets them as arguments in {items}, or in a file named by {file}.

    \b
    Examples:
      askless minimize grants.txt --command './job.sh {items}' --exit-code
      askless minimize flags.txt --command './build-and-test.sh {items}' --exit-code --keep no --all
    """
    from askless.cli import console, jobs
    from askless.minimizing.items import Items
    from askless.minimizing.result import MinimalSets
    from askless.study import opening

    path = given.pop("items")
    output = given.pop("output") or ("-" if path == "-" else f"{Path(path).stem}.minimal.txt")
    if path == "-" and given["prompt"]:
        raise InputError("--prompt reads your answers from standard input: give ITEMS as a file")
    items = Items.of(path)
    given["by_hand"] = False
    jobs.check_files(given, path, output, rows=None)
    options = {name: given[name] for name in given.keys() - {"report", "by_hand", "as_json"}}
    goal = {name: options.pop(name) for name in ("all_sets", "keep")}
    with console.oracle_prints_to_stderr():
        oracle = _take_oracle(options)

    def finish(result: Any) -> None:
        assert isinstance(result, MinimalSets)
        if not result.sets:
            console.summarise(result.summary(), result.facts(), given["as_json"], output)
            raise click.exceptions.Exit(1)
        result.save(output)
        jobs.close(result, output, given)

    try:
        opener = partial(opening.for_minimize, **goal)
        finish(jobs.run(opener, items, oracle, options | {"assume": "none"}))
    except KeyboardInterrupt as interrupt:
        if (so_far := getattr(interrupt, "result", None)) is not None:
            finish(so_far)
        raise


def _take_oracle(options: dict[str, Any]) -> Oracle:
    if sum(bool(options[name]) for name in oracle_flags.ORACLES) != 1:
        raise InputError(f"give exactly one of --{', --'.join(oracle_flags.ORACLES)}")
    if options.pop("exit_code"):
        if not options["command"] or options["no_code"] is not None or options["passes"]:
            raise InputError("--exit-code goes with --command, and not with --no-code or --passes")
        options["no_code"] = "any"
    oracle = oracle_flags.take_oracle(options, "no other")
    assert oracle is not None
    return oracle
