"""The jobs: check the input, then join a study to a runner."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from askless.columns import Columns
from askless.journal.format_1 import OracleId
from askless.minimizing.result import MinimalSets
from askless.oracles import as_oracle, open_workers
from askless.oracles.error_exits import drop_doubtful_noes
from askless.results import Labels, Region, Result
from askless.runner import Progress, Runner
from askless.study import opening
from askless.study.minimizing import without_shape
from askless.study.options import RunOptions
from askless.study.session import Session

Fields = ParamSpec("Fields")
Returned = TypeVar("Returned")


def _taking(
    options: Callable[Fields, RunOptions],
) -> Callable[
    [Callable[[Any, Any, RunOptions], Returned]], Callable[Concatenate[Any, Any, Fields], Returned]
]:
    """Turn a job's last parameter into one keyword for each option, for `help` and editors too."""

    def decorate(job: Callable[[Any, Any, RunOptions], Returned]) -> Any:
        *data, _ = inspect.signature(job).parameters.values()
        keywords = inspect.signature(options).parameters.values()

        @wraps(job)
        def with_keywords(*arguments: Any, **given: Any) -> Returned:
            named = {p.name: given.pop(p.name) for p in data if p.name in given}
            bound = inspect.Signature(data).bind(*arguments, **named)
            return job(*bound.args, RunOptions.of(given))  # type: ignore[call-arg]

        signature = inspect.signature(job).replace(parameters=[*data, *keywords])
        with_keywords.__signature__ = signature  # type: ignore[attr-defined]
        return with_keywords

    return decorate


@_taking(RunOptions)
def label(rows: Any, oracle: Any, options: RunOptions) -> Labels:
    """Give every row a yes or a no, with as few calls to the oracle as possible.

    Args:
        rows: A 2-D array; a pandas, polars or Arrow table; or the path of a table.
        oracle: A function of one point (a 1-D array, or a dict for a table with names) that
            returns True, False, `SKIP`, a number or a dict; or a `Command`, `Server`, `Http` or
            fitted model.
        assume: "halfspace", "convex", "monotone(a up, b down)" or their objects, joined by `&` or
            `|`; a dict of those by criterion; or "none", for estimated labels.
        passes: The test that a number must pass, such as "<= 4", or a dict of tests by name.
        columns: The columns that the oracle reads. Default: all but identifiers and notes.
        levels: For each ordered column of text, its values in rising order.
        log: The columns in whose logarithms the assumption holds.
        bounds: Where the oracle may be asked: (lower, upper) or {column: (low, high)}.
            Default: the box of the data.
        steps: The grid of made-up points, by column; 0 for none. Default: the last decimal place
            that each column uses.
        margin: By how much, in each column's units, the oracle may misread a value. Default:
            single-precision rounding.
        budget: The most calls in this run. Up to a fifth is kept for the audit.
        max_error: The `error_bound` to aim for. Default: 0.01, as far as a tenth of the calls
            saved will go.
        delta: The chance that a stated bound does not hold.
        audit: A fixed number of calls for the audit, in place of those that `max_error` takes.
        synthesize: False asks only about rows of the table.
        journal: A file that keeps every answer and resumes the run. By default a private one is
            started once calls have taken 10 seconds. False writes nothing.
        oracle_id: The name that ties a journal to its oracle. It vouches that this is unchanged.
        known: Earlier results: (point, answer) pairs, (points, answers), or a table or file with
            an `answer` column or the measurements.
        workers: Calls in flight at once. They run in threads, in `processes` or on `executor`.
        timeout: Seconds after which a call is ended and counts as failed.
        retries: How often a failed call is tried again.
        timeout_means_no, crash_means_no: Count such a failure as a no.
        noise: The share of answers that the oracle flips at random. Each question is then repeated
            until all answers are right with probability 1 - `delta`.
        seed: The same seed gives the same questions.

    Raises:
        InputError, AssumptionViolated, OracleFailed: Each carries the `answers` so far. So does
            a KeyboardInterrupt, and also the `result` if only the audit remained.

    >>> rows = np.random.default_rng(0).normal(size=(10_000, 3))
    >>> labels = label(rows, lambda x: x.sum() > 1, assume="halfspace")
    >>> bool((labels.yes == (rows.sum(axis=1) > 1)).all()), labels.error_bound <= 0.01
    (True, True)
    """
    return cast(Labels, run(opening.for_labels, rows, oracle, options))


@_taking(RunOptions)
def learn_region(examples: Any, oracle: Any, options: RunOptions) -> Region:
    """Learn a region with no false positives that covers nearly all good points to come.

    Args:
        examples: Good points: a table; a function `draw(count)` or `draw(rng, count)` that gives
            more; or None, to search the bounds.
        epsilon: Stop once the region covers 1 - epsilon with probability 1 - `delta`.
        check_examples: Ask the oracle about every example that the region leans on.

    The other arguments and the errors are those of `label`.

    >>> examples = np.random.default_rng(0).uniform(-0.5, 0.5, size=(200, 2))
    >>> in_disc = lambda x: x @ x < 1
    >>> region = learn_region(examples, in_disc, assume="convex", bounds=(-2, 2), budget=60)
    >>> region.contains([[0.5, 0.1], [0.8, 0.8]]).tolist()
    [True, False]
    """
    return cast(Region, run(opening.for_region, examples, oracle, options))


def minimize(
    items: Any, oracle: Any, *, all_sets: bool = False, keep: str | bool = "yes", **options: Any
) -> MinimalSets:
    """Find a set of items that passes a test, and from which none can be left out.

    Args:
        items: A list of anything, or the path of a file with one item on each line.
        oracle: A function of a list of chosen items, in their order, that returns True, False or
            `SKIP`; or a `Command` with `{items}` or `{file}`, a `Server` or an `Http`.
        all_sets: Find every minimal set, and prove that there is no other.
        keep: The answer that a set must keep. "no" minimizes a test that fails.
        options: Those of `label` about calls: passes, budget, audit (default 4), journal,
            oracle_id, known, workers, processes, executor, timeout, retries, timeout_means_no,
            crash_means_no, noise, delta and seed.

    >>> found = minimize(range(1000), lambda chosen: 17 in chosen and 404 in chosen)
    >>> found.sets, found.calls < 35
    ([[17, 404]], True)
    """
    open_session = partial(opening.for_minimize, all_sets=all_sets, keep=keep)
    return cast(
        MinimalSets, run(open_session, items, oracle, RunOptions.of(without_shape(options)))
    )


def run(
    open_session: Callable[..., Session],
    data: Any,
    oracle: Any,
    options: RunOptions,
    watch: Callable[[Progress], None] | None = None,
    shown: Columns | None = None,
) -> Result:
    """Run a job to its end. `watch` is called after every answer.

    `shown` says what the oracle gets of a point, if that is not the task's own columns.
    """
    oracle, vouched_for = as_oracle(oracle), options.oracle_id is not None
    version = "" if vouched_for else oracle.version()
    if options.timeout_means_no:  # the length of the time-out is then part of what the oracle is
        version += f" within {options.timeout}"
    own_id = OracleId(oracle.oracle_id, oracle.format_1_id)
    options = options if vouched_for else replace(options, oracle_id=own_id)
    recovery_id = None if options.journal is False else options.oracle_id
    with closing(open_session(data, options, exclusive=True)) as session, session.guard():
        task = session.history.task
        try:
            with open_workers(
                oracle,
                shown or task.columns,
                criteria=task.criteria,
                workers=options.workers,
                processes=options.processes,
                executor=options.executor,
                timeout=options.timeout,
            ) as workers:
                # Minimizing may well start with a no, and its summary shows the error output.
                doubtful = oracle.noes_may_be_errors and task.job != "minimize"
                if doubtful and drop_doubtful_noes(session.history):
                    session.restart()
                session.take_over(oracle.automatic, version, vouched_for)
                Runner(session, workers, recovery_id, watch, doubtful).run()
        except KeyboardInterrupt as interrupt:
            interrupt.result = session.result_if_only_audit_remains()  # type: ignore[attr-defined]
            raise
        return session.result()
