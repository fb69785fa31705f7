"""Making one call to an oracle, and where that call runs."""

from askless.oracles.arguments import Arguments
from askless.oracles.functions import Classifier, PerWorker, Vectorized, as_oracle
from askless.oracles.person import Person, Undo
from askless.oracles.protocol import Oracle
from askless.oracles.workers import Workers, open_workers

__all__ = [
    "Arguments",
    "Classifier",
    "Oracle",
    "PerWorker",
    "Person",
    "Undo",
    "Vectorized",
    "Workers",
    "as_oracle",
    "open_workers",
]
