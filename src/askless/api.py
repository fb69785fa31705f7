"""The two jobs: check the input, then join a study to a runner."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from typing import Any, cast

from askless.assumptions.protocol import Assumption
from askless.oracles import as_oracle, open_workers
from askless.results import Labels, Region
from askless.runner import Runner
from askless.space import Bounds, ByColumn
from askless.study import opening
from askless.study.options import JournalOption, Options, require_count
from askless.study.session import Session


def label(
    rows: Any,
    oracle: Any,
    *,
    assume: Assumption | str,
    columns: Sequence[str] | None = None,
    bounds: Bounds | None = None,
    steps: ByColumn | None = None,
    margin: ByColumn | None = None,
    budget: int | None = None,
    audit: int | None = None,
    synthesize: bool = True,
    journal: JournalOption = None,
    oracle_id: str | None = None,
    known: Any = None,
    workers: int = 1,
    processes: bool = False,
    executor: Executor | None = None,
    timeout: float | None = None,
    retries: int = 0,
    timeout_means_no: bool = False,
    crash_means_no: bool = False,
    noise: float | None = None,
    delta: float = 0.05,
    seed: int = 0,
) -> Labels:
    """Prove a yes or a no for every row, with as few calls to the oracle as possible.

    Args:
        rows: A 2-D array; a pandas, polars or Arrow table; or the path of a table.
        oracle: A function of one point (a 1-D array, or a dict for a table with names) that
            returns True, False or `SKIP`; or a `Command`, `Server`, `Http` or fitted classifier.
        assume: "halfspace", "convex", or assumption objects joined by `&` or `|`.
        columns: The columns that the oracle reads. Default: all that hold numbers.
        bounds: Where the oracle may be asked: (lower, upper) or {column: (low, high)}.
            Default: the box of the data.
        steps: The grid of made-up points, by column; 0 for none. Default: the last decimal place
            that each column uses.
        margin: By how much, in each column's units, the oracle may misread a value. Default:
            single-precision rounding.
        budget: The most calls in this run. Up to a fifth is kept for the audit.
        audit: Calls spent on testing the assumption. Default: at most 30.
        synthesize: False asks only about rows of the table.
        journal: A file that keeps every answer and resumes the run. By default a private one is
            started once calls have taken 10 seconds. False writes nothing.
        oracle_id: The name that ties a journal to its oracle.
        known: Earlier results: (point, answer) pairs, (points, answers), or a table or file with
            an `answer` column.
        workers: Calls in flight at once. They run in threads, in `processes` or on `executor`.
        timeout: Seconds after which a call is ended and counts as failed.
        retries: How often a failed call is tried again.
        timeout_means_no, crash_means_no: Count such a failure as a no.
        noise: The share of answers that the oracle flips at random. Each question is then repeated
            until all labels are right with probability 1 - `delta`.
        seed: The same seed gives the same questions.

    Raises:
        InputError, AssumptionViolated, OracleFailed: Each carries the `answers` so far.

    >>> rows = np.random.default_rng(0).normal(size=(10_000, 3))
    >>> labels = label(rows, lambda x: x.sum() > 1, assume="halfspace")
    >>> bool((labels.yes == (rows.sum(axis=1) > 1)).all()), labels.calls < 80
    (True, True)
    """
    options = dict(locals())
    return cast(Labels, run(opening.for_labels, options.pop("rows"), **options))


def learn_region(
    examples: Any,
    oracle: Any,
    *,
    assume: Assumption | str,
    columns: Sequence[str] | None = None,
    bounds: Bounds | None = None,
    steps: ByColumn | None = None,
    margin: ByColumn | None = None,
    budget: int | None = None,
    audit: int | None = None,
    epsilon: float = 0.01,
    delta: float = 0.05,
    check_examples: bool = False,
    synthesize: bool = True,
    journal: JournalOption = None,
    oracle_id: str | None = None,
    known: Any = None,
    workers: int = 1,
    processes: bool = False,
    executor: Executor | None = None,
    timeout: float | None = None,
    retries: int = 0,
    timeout_means_no: bool = False,
    crash_means_no: bool = False,
    noise: float | None = None,
    seed: int = 0,
) -> Region:
    """Learn a region with no false positives that covers nearly all good points to come.

    Args:
        examples: Good points, as independent draws: a table; a function `draw(count)` or
            `draw(rng, count)` that gives more; or None, to search the bounds.
        epsilon, delta: Stop once the region covers 1 - epsilon with probability 1 - delta.
        check_examples: Ask the oracle about every example that the region leans on.

    The other arguments and the errors are those of `label`.

    >>> examples = np.random.default_rng(0).uniform(-0.5, 0.5, size=(200, 2))
    >>> in_disc = lambda x: x @ x < 1
    >>> region = learn_region(examples, in_disc, assume="convex", bounds=(-2, 2), budget=60)
    >>> region.contains([[0.5, 0.1], [0.8, 0.8]]).tolist()
    [True, False]
    """
    options = dict(locals())
    return cast(Region, run(opening.for_region, options.pop("examples"), **options))


def run(
    open_session: Callable[..., Session],
    data: Any,
    *,
    oracle: Any,
    workers: int = 1,
    processes: bool = False,
    executor: Executor | None = None,
    timeout: float | None = None,
    watch: Callable[[Session], None] | None = None,
    **study_options: Any,
) -> Labels | Region:
    """Run either job to its end. `watch` is called after every answer."""
    require_count("workers", workers, least=1)
    oracle = as_oracle(oracle)
    version = ""  # whoever names an oracle vouches that it is still the same
    if study_options.get("oracle_id") is None:
        study_options["oracle_id"], version = oracle.oracle_id, oracle.version()
    options = Options.of(study_options)
    recovery_id = None if options.journal is False else options.oracle_id
    with closing(open_session(data, options, exclusive=True)) as session, session.guard():
        with open_workers(
            oracle,
            session.arguments,
            workers=workers,
            processes=processes,
            executor=executor,
            timeout=timeout,
        ) as opened:
            # Under a time-out that means no, its length is part of what the oracle is.
            limit = f" within {timeout}" if options.timeout_means_no else ""
            session.take_over(oracle.automatic, version + limit)
            Runner(session, opened, recovery_id, watch).run()
        return session.result()
