"""The headline: calls on simulators and tables that no chooser was tuned on."""

import time

import numpy as np

import askless
from benchmarks.estimating import best_peers, estimated
from benchmarks.measure import QUIET, geometric_mean, random_order_calls, run_parts
from benchmarks.workloads.unseen import UNSEEN


def proofs():
    """Calls to prove every row, and those that the default audit adds"""
    yield (
        *("Oracle", "Rows", "Assumption", "Yes or no", "Measured", "Random order"),
        *("Audit", "Wrong", "ms a call"),
    )
    for work in (work for work in UNSEEN if work.assume != "none"):
        labels = askless.label(work.rows, work.oracle, assume=work.assume, journal=False)
        start = time.process_time()
        measured = askless.label(
            work.rows, work.measure, assume=work.assume, passes=work.passes, **QUIET
        )
        pace = 1000 * (time.process_time() - start) / measured.calls
        wrong = sum(
            int(np.sum(np.where(work.truth, ~run.yes, ~run.no))) for run in (labels, measured)
        )
        yield (
            *(work.name, len(labels), work.assume.partition("(")[0]),
            *(labels.calls - labels.audit_calls, measured.calls),
            *(random_order_calls(labels), labels.audit_calls, wrong, pace),
        )


def estimates():
    """Calls to reach 1% with no assumption, test included"""
    yield "Oracle", "Rows", "Yes or no", "Measured", "Wrong", "Best peer, in hindsight", "÷ peer"
    ratios = []
    for work in UNSEEN:
        plain, measured, peer = estimated(work), estimated(work, True), min(best_peers(work))
        wrong = max(np.mean(run.yes != work.truth) for run in (plain, measured))
        ratios.append(plain.calls / peer)
        yield work.name, len(plain), plain.calls, measured.calls, f"{wrong:.2%}", peer, ratios[-1]
    yield "Geometric mean", "", "", "", "", "", geometric_mean(ratios)


if __name__ == "__main__":
    run_parts(proofs, estimates)
