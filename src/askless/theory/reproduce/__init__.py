"""Each claim of the two papers as a named check, and the key figures."""

# Importing a module registers its checks, so this is the order in which they run.
from askless.theory.reproduce import valiant_schemes, valiant_classes  # noqa: F401, I001
from askless.theory.reproduce import synthesis_geometry, synthesis_finite  # noqa: F401
from askless.theory.reproduce.figures import draw_figures
from askless.theory.reproduce.registry import CHECKS, Record, run

__all__ = ["CHECKS", "Record", "draw_figures", "run"]
