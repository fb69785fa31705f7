"""Making one call to an oracle, and where that call runs."""

from askless.oracles.cluster import dask_executor
from askless.oracles.command import Command
from askless.oracles.endpoint import Http
from askless.oracles.functions import PerWorker, Vectorized, as_oracle
from askless.oracles.loading import load_function
from askless.oracles.models import Classifier
from askless.oracles.person import Person, Undo
from askless.oracles.protocol import Oracle
from askless.oracles.server import Server
from askless.oracles.workers import Workers, open_workers

__all__ = [
    "Classifier",
    "Command",
    "Http",
    "Oracle",
    "PerWorker",
    "Person",
    "Server",
    "Undo",
    "Vectorized",
    "Workers",
    "as_oracle",
    "dask_executor",
    "load_function",
    "open_workers",
]
