"""The two papers, executable. This namespace holds the measures of a finite class."""

from askless.theory.measures import *  # noqa: F403
from askless.theory.measures import __all__ as __all__
